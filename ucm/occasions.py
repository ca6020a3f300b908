"""Birthdays, anniversaries, and that someone has died or left."""

from datetime import date

from core.inference import runtime
from core.memory_lock import slow
from engines.judge.tasks import Task, plain
from engines.text.dates import find_period
from ucm import thresholds
from ucm.models import UserFact

Occasion = UserFact.Occasion


def put_on(fact: UserFact) -> None:
    """After its other dates have been set."""
    fact.occasion, fact.yearly_on = occasion_of(fact.text), None
    if fact.occasion in (Occasion.BIRTHDAY, Occasion.ANNIVERSARY):
        fact.yearly_on = _day_of(fact)
    if fact.yearly_on and fact.status == UserFact.Status.ACTIVE:  # It comes round again, so it does not pass.
        fact.expires_at = None


@slow
def occasion_of(text: str) -> str:
    probabilities = runtime.judge().ask(Task.OCCASION, plain(text))
    for occasion in Occasion.values:
        if probabilities[occasion] >= thresholds.OCCASION:
            return occasion
    return ""


def _day_of(fact: UserFact) -> date | None:
    if fact.happened_on and not fact.happened_by:
        return fact.happened_on
    period = find_period(fact.text, fact.day_of(fact.said_at))
    return period.first if period and period.first == period.last and not period.relative else None
