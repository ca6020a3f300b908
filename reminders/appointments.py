"""The reminder that Kith offers when it learns of an appointment."""

from collections.abc import Sequence
from datetime import datetime, time, timedelta

from django.contrib.contenttypes.models import ContentType
from django.db.models import F, Q
from django.utils import timezone

from core.errors import InvalidError
from core.memory_lock import changes_memory
from core.talk import reading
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
    if not is_ahead(fact):
        raise InvalidError("That is no longer ahead, so there is nothing to be reminded of.")
    return scheduling.add(fact.user, fact.text, _time_to_remind(fact), source=fact)


def reminders_of(facts: Sequence[UserFact]) -> dict[int, Reminder]:
    """Those that are still to come, by their fact's id."""
    kind = ContentType.objects.get_for_model(UserFact)
    of_these = Q(sources__origin_type=kind, sources__origin_id__in=[fact.pk for fact in facts])
    found = Reminder.objects.pending().filter(of_these).annotate(fact_id=F("sources__origin_id"))
    return {reminder.fact_id: reminder for reminder in found}  # type: ignore[attr-defined,unused-ignore]


@changes_memory
def follow(reminder: Reminder, fact: UserFact) -> None:
    """Give it the words and time of the fact that now tells of its appointment. One that was reworded stays."""
    if is_ahead(fact) and not reminder.by_hand:
        reminder.text = fact.text
        reminder.save(update_fields=["text"])
        scheduling.change(reminder, at=_time_to_remind(fact))
        reminder.cite(fact, fact.text)


def _time_to_remind(fact: UserFact) -> datetime:
    assert fact.happened_on
    start = time_of(fact)
    at = start - NOTICE if start else datetime.combine(fact.happened_on, MORNING, fact.user.profile.zone)
    return max(at, timezone.now())


def time_of(fact: UserFact) -> datetime | None:
    """When it begins, if its words give a time of day."""
    read, said_at = reading.read(fact.text), fact.said_at.astimezone(fact.user.profile.zone)
    for part in reversed(read.tagged(Tag.AHEAD)):
        start = moment_of(part.text, read.language, said_at)
        if start and start.date() == fact.happened_on:
            return start
    return None
