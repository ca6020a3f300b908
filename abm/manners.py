"""Promises about the form of a reply. The judge reads meaning, and cannot see these being broken."""

import re

from engines.text.cleaning import fold
from engines.text.language import language_of

# Claims and sentences are both matched as folded text.
REFUSES = r"\b(?:no|not|never|stop|avoid|without|nao|nunca|sem|evito|parar de|deixar de|\w+n't)\b(?: \w+){0,3} "
HABITS = {
    r"emojis?\b": r"[\U0001f300-\U0001faff\u2600-\u27bf]",
    r"(?:swear\w*|curs(?:e|ing)|profanity|palavr(?:oes|ao)|asneiras)\b(?! (?:to|that)\b)": (
        r"\b(?:fuck\w*|(?:bull)?shit\w*|bastards?|assholes?|bitch\w*|merda|caralho|porra|foda\w*|puta)\b"
    ),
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
    return any(re.search(REFUSES + habit, promised) and re.search(sign, said) for habit, sign in HABITS.items())
