"""Whether two names that are spelled differently may be one person's."""

from difflib import SequenceMatcher
from functools import cache

from nicknames import NickNamer

from engines.text.cleaning import fold

# Names that share this much of their spelling may be one, and so may a name and its first few letters.
ALIKE, SHORTEST_NICKNAME = 0.8, 3
# A short form leaves off at least this many letters. Paul is not short for Paula.
LEFT_OFF = 3
# What a pet form adds to the start of a name: Sammy, Davie, Megs, Lottchen, Paulinho, Juanito.
PET_ENDINGS = ("y", "ie", "i", "s", "chen", "inho", "inha", "ito", "ita")


def may_stand_for(name: str, known: str) -> bool:
    """As Cal may for Callum, Davie for David, or Margaret for Peggy."""
    if " " in name:
        return False
    name, known = fold(name), fold(known).partition(" ")[0]
    if min(len(name), len(known)) < SHORTEST_NICKNAME:
        return False
    is_cut_short = known.startswith(name) and len(known) - len(name) >= LEFT_OFF
    return is_cut_short or _is_pet_form(name, known) or _is_pet_form(known, name)


def are_alike(one: str, other: str) -> bool:
    """Enough to offer them for merging."""
    shorter, longer = sorted((fold(one), fold(other)), key=len)
    is_short_form = len(shorter) >= SHORTEST_NICKNAME and longer.startswith(shorter)
    return is_short_form or SequenceMatcher(a=shorter, b=longer).ratio() >= ALIKE


def _is_pet_form(nickname: str, name: str) -> bool:
    if nickname in _known_nicknames().nicknames_of(name):
        return True
    if _known_nicknames().nicknames_of(nickname):  # Mary is a name of its own, and no form of Mark.
        return False
    for ending in PET_ENDINGS:
        if not nickname.endswith(ending):
            continue
        start = nickname.removesuffix(ending)
        if len(start) >= SHORTEST_NICKNAME and name.startswith(start):
            return True
    return False


@cache
def _known_nicknames() -> NickNamer:
    return NickNamer()
