"""What a later fact does to an earlier one."""

import re
from enum import Enum, auto

from core.inference import runtime
from core.memory_lock import slow
from engines.text.terms import adds_details
from ucm import thresholds

NUMBER = re.compile(r"\d+(?:[:.]\d+)?")


class Effect(Enum):
    REPEATS = auto()  # The earlier one says all that it says.
    EXTENDS = auto()
    REPLACES = auto()
    MAY_REPLACE = auto()
    NONE = auto()


@slow
def effect_of(later: str, earlier: str, said: str = "") -> Effect:
    """`said` is where the later one was said. No name or number is lost to a repeat or a fuller wording."""
    relation = runtime.judge().relate(earlier, later)
    adds, drops = _has_own_detail(later, earlier), _has_own_detail(earlier, later)
    if relation.same >= thresholds.SAME and not adds:
        return Effect.REPEATS
    if relation.extends >= thresholds.EXTENDS and not drops:
        return Effect.EXTENDS
    if relation.replaces >= thresholds.SURELY_REPLACES:
        return Effect.REPLACES
    if relation.replaces >= thresholds.REPLACES and _is_borne_out(later, earlier, said):
        return Effect.REPLACES
    # All but the same, with another name or number: one of the two may be a slip.
    doubt = relation.replaces + relation.same if adds and drops else relation.replaces
    if doubt < thresholds.MAY_REPLACE:
        return Effect.NONE
    if said and said != later and relation.replaces >= thresholds.MAY_REPLACE:
        return _as_the_message_has_it(said, earlier)
    return Effect.MAY_REPLACE


def _is_borne_out(later: str, earlier: str, said: str) -> bool:
    """Two facts that cannot both be true mostly read so in the other order too, and in the message's own words."""
    if runtime.judge().relate(later, earlier).coexists >= thresholds.APART:
        return False
    return not said or runtime.judge().relate(earlier, said).replaces >= thresholds.MAY_REPLACE


def _as_the_message_has_it(said: str, earlier: str) -> Effect:
    """It may show that something has changed, or that nothing has, where the fact's wording does not."""
    probability = runtime.judge().relate(earlier, said).replaces
    if probability >= thresholds.SAID_SO:
        return Effect.REPLACES
    return Effect.NONE if probability < thresholds.SAID_NO_SUCH_THING else Effect.MAY_REPLACE


def _has_own_detail(text: str, other: str) -> bool:
    numbers, known = set(NUMBER.findall(text)), set(NUMBER.findall(other))
    return bool(known and numbers - known) or adds_details(text, other)
