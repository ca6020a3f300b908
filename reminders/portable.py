"""Reminders in an archive."""

from collections.abc import Iterator

from core.models import User
from core.transfer.tables import Part, Table
from reminders import wording
from reminders.models import Arrival, Reminder


def _pages(user: User) -> Iterator[tuple[str, str]]:
    lines = ["# Reminders", ""]
    for reminder in Reminder.objects.filter(user=user).select_related("user__profile"):
        lines.append(f"- {wording.line_for(reminder)}, {reminder.status}")
    yield "reminders.md", "\n".join(lines)


PART = Part(
    [
        Table("reminders", Reminder, lambda row: (row.text, row.begins_on, row.time_of_day)),
        Table("arrivals", Arrival, lambda row: row.message_id),
    ],
    _pages,
)
