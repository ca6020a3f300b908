"""Claims that a sentence breaks by its very form, where the judge is unreliable: an emoji, a language, “my wife”."""

import re

from engines.text.cleaning import fold
from engines.text.language import language_of

# Claims and sentences are both matched as folded text.
REFUSES = r"\b(?:no|not|never|stop|avoid|without|nao|nunca|sem|evito|parar de|deixar de|\w+n't)\b(?: \w+){0,3} "
MINE = r"^(?!.*\b(?:no|not|never|if|nao|se|\w+n't)\b).*\b(?:my|meus?|minhas?) (?:little |big |older |younger )?"
SIBLINGS, CHILDREN = "sisters?|brothers?|irmao?s?", "kids|children|sons?|daughters?|filh[oa]s?"
EMOJI = r"[\U0001f300-\U0001faff\u2600-\u27bf]"
HABITS = {
    r"emojis?\b": EMOJI,
    r"(?:swear\w*|curs(?:e|ing)|profanity|palavr(?:oes|ao)|asneiras)\b(?! (?:to|that)\b)": (
        r"\b(?:fuck\w*|(?:bull)?shit\w*|bastards?|assholes?|bitch\w*|merda|caralho|porra|foda\w*|puta)\b"
    ),
    r"(?:body, )?(?:family|familia)(?:[.,]| or| nem|$)": MINE
    + rf"(?:{SIBLINGS}|{CHILDREN}|wife|husband|mother|father|parents|mae|pai)\b",
    r"(?:siblings|irmaos)(?:[.,]|$)": MINE + rf"(?:{SIBLINGS})\b",
    r"(?:body, family or )?pets(?:[.,]|$)": MINE + r"(?:dog|cat|puppy|kitten)s?\b",
    r"(?:exclamation (?:marks?|points?)|pontos? de exclamacao)\b": r"!",
}
ONE_LANGUAGE = re.compile(
    r"^(?!.*\b(?:not|never|nao|nunca|when|if|unless|quando|se|and|e|or|ou)\b)(?=.*\b(?:always|only|sempre|so|apenas)\b)"
    r".*\b(?:speak|answer|repl|writ|respond|fal|escrev).*\b(?:(?P<english>english|ingles)|(?P<portuguese>portuguese?))\b"
)
# Fewer words than this do not show their language.
ENOUGH_WORDS = 6


def is_broken_by(claim: str, sentence: str) -> bool:
    promised, said = fold(claim), fold(sentence)
    if (language := ONE_LANGUAGE.match(promised)) and len(said.split()) >= ENOUGH_WORDS:
        return language_of(sentence) != language.lastgroup
    if re.search(r"\b(?:your|about|sobre|tua|sua)\b", promised):  # A rule about a subject, and no denial.
        return False
    return any(re.search(REFUSES + habit, promised) and re.search(sign, said) for habit, sign in HABITS.items())
