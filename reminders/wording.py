"""How Kith words a reminder and its time, in the active language."""

from datetime import datetime

from django.utils.formats import date_format
from django.utils.translation import gettext, gettext_noop

from reminders.models import Reminder

RHYTHMS = {
    "daily": gettext_noop("every day"),
    "weekdays": gettext_noop("every weekday"),
    "weekly": gettext_noop("every week"),
    "monthly": gettext_noop("every month"),
    "yearly": gettext_noop("every year"),
}


def exact_time(at: datetime) -> str:
    return f"{date_format(at, 'l')} {date_format(at, 'DATE_FORMAT')}, {at:%H:%M %Z}"


def time_of(reminder: Reminder) -> str:
    first = exact_time(reminder.local_at)
    if not reminder.repeats:
        return first
    return gettext("{time}, and then {rhythm}").format(time=first, rhythm=gettext(RHYTHMS[reminder.repeats]))


def line_for(reminder: Reminder) -> str:
    return f"{reminder.text} ({time_of(reminder)})"


def on_arrival(reminder: Reminder, *, is_late: bool) -> list[str]:
    """Its messages. A request stands alone, or the model would apologise for the delay instead of answering."""
    late = (
        [gettext("This is late: it was due on {time}.").format(time=exact_time(reminder.local_at))] if is_late else []
    )
    if reminder.is_request:
        return [*late, reminder.text]
    return ["\n\n".join([gettext("Reminder: {text}").format(text=reminder.text), *late])]
