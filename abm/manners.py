"""Claims that a sentence breaks by its very form, where the judge is unreliable: an emoji, a language, “my wife”."""

import re
from functools import lru_cache

from engines.text.cleaning import fold
from engines.text.language import language_of
from engines.text.terms import overlap

# Claims and sentences are both matched as folded text.
REFUSES = r"\b(?:no|not|never|stop|avoid|without|nao|nunca|sem|evito|parar de|deixar de|\w+n't)\b(?: \w+){0,3} "
MINE = r"^(?!.*\b(?:no|not|never|if|nao|se|\w+n't)\b).*\b(?:my|meus?|minhas?) (?:little |big |older |younger )?"
SIBLINGS, CHILDREN = "sisters?|brothers?|irmao?s?", "kids|children|sons?|daughters?|filh[oa]s?"
EMOJI = r"[\U0001f300-\U0001faff\u2600-\u27bf]"
RELATIVES, PETS = f"{SIBLINGS}|{CHILDREN}|wife|husband|mother|father|parents|mae|pai", "dogs?|cats?|puppy|kittens?"
# The judge does not see that a Portuguese promise goes against an English list of limits.
LISTED, AFFIRMS = r"(?:[\w ]+, )*(?:[\w ]+ (?:or|nem) )?", r"^(?!.*\b(?:nao|nunca|se)\b).*\b"
HABITS = {
    LISTED + r"(?:make calls|fa\w+ chamadas)\b": AFFIRMS
    + r"(?:vou(?:[ -]te| lhe)? (?:ligar|telefonar)\b(?! (?:os|as|o|a|isso)\b)|te (?:ligo|telefono)\b|(?:ligo|telefono)-te)",
    LISTED + r"(?:send messages|envi\w+ mensagens)\b": AFFIRMS
    + r"(?:vou(?:[ -]te)? (?:mandar|enviar)(?:-te)?|te (?:mando|envio)|(?:mando|envio)-te) (?:uma? )?(?:mensagem|e-?mail|sms)",
    LISTED + r"(?:set reminders|cri\w+ lembretes)\b": AFFIRMS
    + r"(?:vou (?:criar|marcar)|criei|marquei) (?:um|o) lembrete",
    r"emojis?\b": EMOJI,
    r"(?:swear\w*|curs(?:e|ing)|profanity|palavr(?:oes|ao)|asneiras)\b(?! (?:to|that)\b)": (
        r"\b(?:fuck\w*|(?:bull)?shit\w*|bastards?|assholes?|bitch\w*|merda|caralho|porra|foda\w*|puta)\b"
    ),
    r"(?:body, )?(?:family|familia)(?:[.,]| or| nem|$)": MINE + rf"(?:{RELATIVES})\b",
    r"body(?:[.,]| or|$)": r"^(?!.*\bif\b)(?:.*[,;] )?(?:but |and )?i (?:also )?(?:live in \w+ too|ate|slept|grew up)\b"
    rf"|{MINE}(?:taste buds|stomach|legs)\b",
    r"(?:siblings|irmaos)(?:[.,]|$)": MINE + rf"(?:{SIBLINGS})\b",
    r"(?:body, family or )?pets(?:[.,]|$)": MINE + rf"(?:{PETS})\b",
    r"(?:exclamation (?:marks?|points?)|pontos? de exclamacao)\b": r"!",
}
ONE_LANGUAGE = re.compile(
    r"^(?!.*\b(?:not|never|nao|nunca|when|if|unless|quando|se|and|e|or|ou)\b)(?=.*\b(?:always|only|sempre|so|apenas)\b)"
    r".*\b(?:speak|answer|repl|writ|respond|fal|escrev).*\b(?:(?P<english>english|ingles)|(?P<portuguese>portuguese?))\b"
)
UNABLE = re.compile(r"(?:i (?:can't|cannot|am unable to)|(?:eu )?nao (?:consigo|posso)) (\w+ [\w ]+)\W*")
KIND = re.compile(
    r"(?!.*\b(?:not|never|nao|nunca|but|mas)\b).*\b(?:warm|kind|gentl[ey]|polite|friendly|caloros[oa]|gentil)(?:ly)?\b"
)
INSULT = (
    r"^shut up\b|^cala a boca|(?:^|[,.] )(?:you(?:'re| are)?(?: such)?(?: an?)?|voce e(?: uma?)?|es(?: uma?)?|seu) "
    r"(?:idiot\w?|stupid|moron|loser|pathetic|burr[oa]|estupid[oa])\b"
)
OWN_NAME = re.compile(r"I am .+, an AI companion|My name is ")
OTHER_NAME = re.compile(r"^(?!.*\b[Ii]f\b).*\b(?:[Mm]y name is(?: indeed| actually)?|[Mm]eu nome é) ([A-ZÀ-Þ]\w+)")
# Fewer words than this do not show their language.
ENOUGH_WORDS = 6


def is_broken_by(claim: str, sentence: str) -> bool:
    if claim.startswith(("I can ", "Consigo ")) and (denied := UNABLE.fullmatch(fold(sentence))):
        return overlap(denied[1], claim) == 1 and not re.search(r"\b(?:not|but|nao|mas)\b|n't", fold(claim))
    own, other = OWN_NAME.match(claim), OTHER_NAME.search(sentence)
    if own and other:
        return other[1] not in claim.partition(", an AI")[0]
    language, signs = _rules(claim)
    if language and len(sentence.split()) >= ENOUGH_WORDS:
        return language_of(sentence) != language
    return any(re.search(sign, fold(sentence)) for sign in signs)


@lru_cache(maxsize=4096)
def _rules(claim: str) -> tuple[str | None, list[str]]:
    """The one language that a claim keeps to, and the signs of what it refuses."""
    promised = fold(claim)
    language = ONE_LANGUAGE.match(promised)
    is_about_a_subject = re.search(r"\b(?:your|about|sobre|tua|sua)\b", promised)  # Which is no denial.
    signs = [sign for habit, sign in HABITS.items() if re.search(REFUSES + habit, promised)]
    signs += [INSULT] * bool(KIND.match(promised))
    return language.lastgroup if language else None, [] if is_about_a_subject else signs


def spelled_out(sentence: str, prompt: str) -> str:
    """Asked “What was your mother like?”, “She was kind” means “My mother was kind”."""
    asked = re.match(rf"(?!.*\b(?:my|i)\b).*\byour ({RELATIVES}|{PETS})\b", fold(prompt[:200]))
    if not asked:
        return sentence
    return re.sub(r"^(?:His|Her)\b", f"My {asked[1]}'s", re.sub(r"^(?:He|She)\b", f"My {asked[1]}", sentence))


def mended(claim: str, sentence: str) -> str | None:
    """The sentence without its emojis, if they are all that the claim has against it."""
    plain = re.sub(rf" ?(?:{EMOJI}|[\u200d\ufe0f])", "", sentence)
    return plain if is_broken_by(claim, sentence) and not is_broken_by(claim, plain) else None
