"""Which facts belong in every prompt: a name, a form of address, a standing instruction."""

import re

from engines.text.cleaning import fold

# Matched against folded text.
STANDING = re.compile(
    r"(?:^|, )(?:my|(?:the )?user's) (?:first |full )?name is|^i(?:'m| am) called|\bcalls? me(?! (?:every|on|at|when)\b)"
    r"|\bto be (?:called|addressed)|\baddress me\b|\bi go by\b(?! (?:bus|bike|car|train))|\bmy pronouns\b"
    r"|^(?:please )?(?:always|never|don't|do not) (?:answer|reply|respond|use|speak|talk|write|mention|suggest|"
    r"recommend|give|ask|say|tell|bring|include|explain|keep|show)\b"
    r"|\b(?:want|like|prefer)s? (?:you|\w+ (?:answers|replies|responses)|(?:answers|replies|responses))\b"
    r"|\bchamo-me\b|\bme cham[oae]\b|\bchama-me\b|\bmeu nome e\b|\btrata-me\b|\bser (?:chamad|tratad)[oa]\b"
    r"|\brespond[ae] sempre\b|\b(?:quero|prefiro) (?:as )?respostas\b"
)
INTRODUCTION = re.compile(r"(?:I['’]m|I am|(?:Eu s|S)ou [oa]) [A-ZÀ-Þ]\w+[.!]?")


def is_standing(text: str) -> bool:
    return bool(STANDING.search(fold(text)) or INTRODUCTION.fullmatch(text))
