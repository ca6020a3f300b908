"""Words that turn a topic down. All patterns are matched against folded text."""

import re

from engines.text.cleaning import fold

# Any hint of a dislike is enough to add no weight.
HINT = re.compile(
    r"\b(?:hat(?:e|es|ed|ing)|dislikes?|detest\w*|loathe|despise|can'?t (?:stand|bear)|cannot (?:stand|bear)|"
    r"(?:sick|tired) of|bored (?:of|by|with)|bor(?:es|ing)|allergic|not (?:a |an )?(?:\w+ )?(?:fan|into|interested|keen|for me|my thing)|"
    r"no interest|(?:don'?t|do not|never|no longer) (?:really |much )?(?:liked?|enjoy(?:ed)?|cared?)|gave up|quit|"
    r"odeio|nao (?:gosto|suporto|curto|me interess\w+)|fart[oa] d[eoa]|alergic[oa])\b"
)

# Giving up an interest takes more: the writer must say it of themselves, and of the topic as a whole.
LEAD_IN = r"(?:(?:actually|honestly|frankly|well|ugh|no|ok|and|so|now|these days|na verdade|agora),? )*"
ADVERBS = r"(?:(?:really|just|absolutely|actually|now|so|totally|completely|kind of) )*"
TURNS_DOWN = (
    rf"i {ADVERBS}(?:hate|dislike|detest|loathe|despise|can(?:'?t|not) (?:stand|bear)|"
    rf"(?:don'?t|do not|no longer|never) {ADVERBS}(?:liked?|enjoy(?:ed)?|cared? (?:for|about)))|"
    rf"i(?:'?m| am) {ADVERBS}(?:(?:sick|tired) of|bored (?:of|by|with)|"
    rf"(?:not|no longer) {ADVERBS}(?:into|interested in|keen on|a (?:big )?fan of))|"
    rf"i(?:'?ve| have)? {ADVERBS}(?:quit|(?:gave|given) up(?: on)?|(?:no|lost(?: all| my)?) interest in)|"
    r"(?:eu )?(?:odeio|detesto|(?:ja )?nao (?:suporto|curto|gosto (?:mais |nada )?d[eoa]s?)|"
    r"(?:estou|to) fart[oa] d[eoa]s?|perdi o interesse (?:em|por|n[oa]|pel[oa]))"
)
ENDING = r"(?:,? (?:any ?more|now|nowadays|these days|at all|so much|lately|honestly|actually|agora))*[.!\s]*"
OUTRIGHT = [
    re.compile(rf"{LEAD_IN}(?:{TURNS_DOWN}) (?P<topics>[^?]+?){ENDING}"),
    re.compile(rf"{LEAD_IN}(?P<topics>[^?,]+?) (?:bores me|is(?: not|n'?t| no longer) (?:for me|my thing)){ENDING}"),
]
BEFORE_TOPIC = re.compile(r"^(?:playing|doing|making|watching|reading|the|[oa]s?|jogar|fazer) ")
# “I hate it” is not about IT.
PRONOUNS = ("it", "this", "that", "them", "us")
MAX_LENGTH = 200


def hints_at_dislike(clause: str) -> bool:
    return bool(HINT.search(fold(clause)) or turned_down(clause))


def turned_down(clause: str) -> list[str]:
    """The names of what a clause says its writer dislikes, each also without a word like “playing” before it."""
    if len(clause) > MAX_LENGTH:
        return []
    matches = filter(None, (pattern.fullmatch(fold(clause)) for pattern in OUTRIGHT))
    names = [
        name for match in matches for name in [match["topics"], *re.split(r",? (?:and|or|e|nem) |, ", match["topics"])]
    ]
    return [each for name in names for each in (name, BEFORE_TOPIC.sub("", name)) if each not in PRONOUNS]
