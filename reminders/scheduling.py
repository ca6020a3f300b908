"""Setting, changing, snoozing and cancelling reminders."""

from datetime import datetime, timedelta

from django.utils import timezone

from core import audit
from core.errors import InvalidError
from core.memory_lock import changes_memory
from core.models import Owned, User
from core.talk.languages import language_among
from engines.text.cleaning import storable
from reminders import recurrence
from reminders.models import MAX_LENGTH, Reminder

MAX_PENDING = 1000
SNOOZE = timedelta(minutes=10)
# For this long, a reminder that has arrived can still be put off.
JUST_ARRIVED = timedelta(hours=12)
# “Now”, typed to the minute, is a little past by the time that it is sent.
STILL_NOW = timedelta(minutes=1)


@changes_memory
def add(
    user: User,
    text: str,
    at: datetime,
    repeats: str = "",
    *,
    is_request: bool = False,
    source: Owned | None = None,
    language: str = "",
) -> Reminder:
    """A time with no zone is the person's. Asking twice for the same reminder sets it once."""
    reminder = Reminder(user=user, text=checked_text(text), is_request=is_request, by_hand=source is None)
    reminder.language = language or language_among([reminder.text])
    _set_time(reminder, at, repeats)
    pending = Reminder.objects.filter(user=user).pending()
    if same := pending.filter(text__iexact=reminder.text, at=reminder.at, repeats=repeats).first():
        reminder = same
    elif pending.count() >= MAX_PENDING:
        raise InvalidError(f"There are {MAX_PENDING:,} reminders already, so cancel some first.")
    else:
        reminder.save()
        audit.record("reminder_set", user, actor="person", reminderId=reminder.pk)
    if source:
        reminder.cite(source, reminder.text)
    return reminder


@changes_memory
def change(
    reminder: Reminder,
    *,
    text: str | None = None,
    at: datetime | None = None,
    repeats: str | None = None,
    is_request: bool | None = None,
) -> None:
    """What is not given stays. A new time brings back one that has arrived or was cancelled."""
    if text is not None and checked_text(text) != reminder.text:
        reminder.text, reminder.by_hand = checked_text(text), True
    if is_request is not None:
        reminder.is_request = is_request
    if at is not None or repeats not in (None, reminder.repeats):
        _set_time(reminder, at or reminder.at, reminder.repeats if repeats is None else repeats)
    reminder.save()


@changes_memory
def snooze(reminder: Reminder, until: datetime | None = None) -> None:
    """Have it come once more, without shifting the repeats after that."""
    if reminder.status == Reminder.Status.CANCELLED:
        raise InvalidError("That reminder was cancelled, so set it again.")
    reminder.at = _checked_time(reminder.user, until or snoozes_from(reminder) + SNOOZE)
    reminder.status = Reminder.Status.PENDING
    reminder.save()


def snoozes_from(reminder: Reminder) -> datetime:
    """Now for one that has just arrived. One that is still to come is put off from its own time."""
    now = timezone.now()
    has_arrived = reminder.arrivals.filter(message__at__gt=now - JUST_ARRIVED).exists()
    return now if has_arrived else max(now, reminder.at)


@changes_memory
def cancel(reminder: Reminder) -> None:
    reminder.status = Reminder.Status.CANCELLED
    reminder.save(update_fields=["status"])
    audit.record("reminder_cancelled", reminder.user, actor="person", reminderId=reminder.pk)


@changes_memory
def restore(reminder: Reminder) -> None:
    """Take back a cancellation. One whose time has passed meanwhile arrives at once."""
    if reminder.status == Reminder.Status.CANCELLED:
        reminder.status = Reminder.Status.PENDING
        reminder.save(update_fields=["status"])


def next_repeat(reminder: Reminder, after: datetime) -> datetime:
    start = datetime.combine(reminder.begins_on, reminder.time_of_day)
    return recurrence.next_after(after, reminder.repeats, start, reminder.user.profile.zone)


def checked_text(text: str) -> str:
    text = " ".join(storable(text).split())
    if not 0 < len(text) <= MAX_LENGTH:
        raise InvalidError(f"A reminder has 1 to {MAX_LENGTH} characters.")
    return text


def _set_time(reminder: Reminder, at: datetime, repeats: str) -> None:
    if repeats and repeats not in Reminder.Repeats.values:
        raise InvalidError(f"A reminder repeats {', '.join(Reminder.Repeats.values)} or not at all.")
    local = _in_their_zone(reminder.user, at).replace(microsecond=0)
    reminder.repeats, reminder.begins_on, reminder.time_of_day = repeats, local.date(), local.time()
    reminder.status = Reminder.Status.PENDING
    if repeats:  # It may begin in the past, as a birthday does.
        reminder.at = next_repeat(reminder, timezone.now() - STILL_NOW)
    else:
        reminder.at = _checked_time(reminder.user, at)


def _checked_time(user: User, at: datetime) -> datetime:
    local = _in_their_zone(user, at)
    if local < timezone.now() - STILL_NOW:
        raise InvalidError(f"{local:%-d %B %Y, %H:%M %Z} has passed, so give a time that is still ahead.")
    return local


def _in_their_zone(user: User, at: datetime) -> datetime:
    if not 1900 <= at.year <= 2200:
        raise InvalidError("A reminder's year must be between 1900 and 2200.")
    zone = user.profile.zone
    return at.astimezone(zone) if timezone.is_aware(at) else at.replace(tzinfo=zone)
