"""The reminder that Kith offers when it learns of an appointment."""

from datetime import datetime, time, timedelta

from django.utils import timezone

from core import reading
from core.errors import InvalidError
from engines.reader import Tag
from engines.text.times import moment_of
from reminders import scheduling
from reminders.models import Reminder
from ucm.models import UserFact

NOTICE = timedelta(hours=1)
MORNING = time(9)


def is_ahead(fact: UserFact) -> bool:
    """It names one day, which has not passed."""
    if fact.current_status != UserFact.Status.ACTIVE or fact.happened_on is None or fact.happened_by:
        return False
    was_told_ahead = fact.happened_on > fact.day_of(fact.said_at) or fact.expires_at is not None
    return was_told_ahead and fact.happened_on >= fact.day_of(timezone.now())


def remind_of(fact: UserFact) -> Reminder:
    """An hour before it or, if only its day is known, on that morning."""
    if not is_ahead(fact) or fact.happened_on is None:
        raise InvalidError("That is no longer ahead, so there is nothing to be reminded of.")
    start = time_of(fact)
    at = start - NOTICE if start else datetime.combine(fact.happened_on, MORNING, fact.user.profile.zone)
    return scheduling.add(fact.user, fact.text, max(at, timezone.now()), source=fact)


def time_of(fact: UserFact) -> datetime | None:
    """When it begins, if its words give a time of day."""
    read, said_at = reading.read(fact.text), fact.said_at.astimezone(fact.user.profile.zone)
    for part in reversed(read.tagged(Tag.AHEAD)):
        start = moment_of(part.text, read.language, said_at)
        if start and start.date() == fact.happened_on:
            return start
    return None
