"""Reminders and the agenda as a calendar that a phone can subscribe to, at a secret address."""

import secrets
from datetime import datetime, timedelta

from django.urls import reverse
from django.utils import timezone
from icalendar import Calendar, Event, vRecur

from core import audit
from core.access import accounts
from core.errors import NotFoundError
from core.memory_lock import changes_memory
from core.models import User
from engines.text.cleaning import printable
from reminders import recurrence, scheduling
from reminders.models import CalendarLink, Reminder
from ucm import agenda
from ucm.models import UserFact

SHOWN_FOR = timedelta(minutes=15)
# A daily reminder can be snoozed for a century.
MAX_SKIPPED = 366


@changes_memory
def make_address(user: User) -> str:
    """It cannot be had again, and the one before it stops working."""
    secret = secrets.token_urlsafe(24)
    values = {"digest": accounts.digest_of(secret), "created_at": timezone.now()}
    CalendarLink.objects.update_or_create(user=user, defaults=values)
    audit.record("calendar_address_made", user, actor="person")
    return accounts.site_address() + reverse("reminders:feed", args=[secret])


@changes_memory
def revoke_address(user: User) -> None:
    CalendarLink.objects.filter(user=user).delete()
    audit.record("calendar_address_revoked", user, actor="person")


def owner_of(secret: str) -> User:
    link = CalendarLink.objects.filter(digest=accounts.digest_of(secret), user__is_active=True).first()
    if link is None:
        raise NotFoundError("There is no calendar at this address. It may have been revoked.")
    return link.user


def calendar_of(user: User) -> bytes:
    calendar = Calendar(prodid="-//Kith//Reminders//EN", version="2.0")
    calendar.add("x-wr-calname", "Kith")
    for reminder in Reminder.objects.filter(user=user).pending().select_related("user__profile"):
        calendar.add_component(_for_reminder(reminder))
    for event in agenda.coming_up(user, UserFact.objects.all()):
        calendar.add_component(_for_agenda(event))
    calendar.add_missing_timezones()
    return bytes(calendar.to_ical())


def _for_reminder(reminder: Reminder) -> Event:
    event = _event(f"reminder-{reminder.pk}", reminder.text)
    if reminder.repeats:
        event.start = datetime.combine(reminder.begins_on, reminder.time_of_day, reminder.user.profile.zone)
        event.add("rrule", vRecur.from_ical(recurrence.rule_for(reminder.repeats, reminder.begins_on)))
        _put_off(event, reminder)
    else:
        event.start = reminder.local_at
    event.duration = SHOWN_FOR
    return event


def _put_off(event: Event, reminder: Reminder) -> None:
    """Leave out the repeats that were skipped, and add the time that it was snoozed to."""
    now = timezone.now()
    if reminder.at <= now:
        return
    repeat = scheduling.next_repeat(reminder, now)
    for _ in range(MAX_SKIPPED):
        if repeat >= reminder.at:
            break
        event.add("exdate", repeat.astimezone(reminder.user.profile.zone))
        repeat = scheduling.next_repeat(reminder, repeat)
    if repeat != reminder.at:
        event.add("rdate", reminder.local_at)


def _for_agenda(planned: agenda.Event) -> Event:
    event = _event(f"fact-{planned.fact.pk}", planned.fact.text)
    event.start, event.end = planned.first, planned.last + timedelta(days=1)
    if planned.fact.yearly_on:
        event.add("rrule", vRecur.from_ical(recurrence.rule_for("yearly", planned.fact.yearly_on)))
    return event


def _event(name: str, text: str) -> Event:
    event = Event()
    event.add("uid", f"{name}@kith")
    event.add("dtstamp", timezone.now())
    event.add("summary", printable(text))
    return event
