"""When one item of a list changes, the others are still true."""

from core.inference import runtime
from engines.text.terms import adds_details, overlap
from ucm import extraction, thresholds
from ucm.comparison import Effect, effect_of
from ucm.facts import Statement
from ucm.models import UserFact


def still_true(replaced: UserFact, successor: UserFact) -> list[Statement]:
    """What a replaced fact said besides that which has changed, from the same source."""
    items = []
    for text in extraction.split(replaced.user, replaced.text):
        if _is_part_of(text, replaced.text):
            items.append(text)
    untouched = [text for text in items if effect_of(successor.text, text) == Effect.NONE]
    if len(untouched) == len(items):  # Then the model did not find what has changed.
        return []
    source = replaced.sources.exclude(message=None).first()
    message, quote = (source.message, source.quote) if source else (None, "")
    statements = []
    for text in untouched:
        statements.append(Statement(text, replaced.project, replaced.said_at, replaced.confidence, message, quote))
    return statements


def _is_part_of(item: str, whole: str) -> bool:
    if not overlap(item, whole) or overlap(whole, item) == 1 or adds_details(item, whole):
        return False
    needed = thresholds.IMPLIES_IN_OWN_WORDS if overlap(item, whole) == 1 else thresholds.IMPLIES
    return runtime.judge().implies(whole, item) >= needed
