"""What is coming up: the appointments, trips and birthdays among a person's facts."""

from dataclasses import dataclass
from datetime import date

from dateutil.relativedelta import relativedelta
from django.db.models import Q, QuerySet
from django.utils import timezone

from core.models import User
from engines.text.times import Days
from ucm.models import UserFact


@dataclass(frozen=True)
class Event:
    fact: UserFact
    first: date
    last: date


def coming_up(user: User, facts: QuerySet[UserFact], days: Days | None = None) -> list[Event]:
    """Among these of their facts, soonest first. Without `days`, all from today on."""
    if not user.profile.learns_facts:
        return []
    today = timezone.localdate(timezone=user.profile.zone)
    first, last = days or (today, date.max)
    is_ahead = Q(happened_on__gte=first) | Q(happened_by__gte=first) | Q(yearly_on__isnull=False)
    dated = facts.filter(is_ahead, user=user, status=UserFact.Status.ACTIVE).exclude(expires_at__lte=timezone.now())
    # One that may have been moved stands at its new time until the person says otherwise.
    dated = dated.exclude(challengers__happened_on__isnull=False).select_related("user__profile", "project")
    coming = []
    for fact in dated:
        event = _event(fact, first)
        if event.first <= last and not _had_happened(fact):
            coming.append(event)
    return sorted(coming, key=lambda event: (event.first, event.fact.pk))


def next_time(yearly_on: date, after: date) -> date:
    """On that day or later. 29 February falls on the 28th in other years."""
    this_year: date = yearly_on + relativedelta(year=after.year)
    next_year: date = yearly_on + relativedelta(year=after.year + 1)
    return this_year if this_year >= after else next_year


def _event(fact: UserFact, after: date) -> Event:
    if fact.yearly_on:
        day = next_time(fact.yearly_on, after)
        return Event(fact, day, day)
    assert fact.happened_on
    return Event(fact, fact.happened_on, fact.happened_by or fact.happened_on)


def _had_happened(fact: UserFact) -> bool:
    """“I moved house this year” names days that are not over, and is no plan."""
    if fact.yearly_on or fact.expires_at or not fact.happened_on:
        return False
    return fact.happened_on <= fact.day_of(fact.said_at)
