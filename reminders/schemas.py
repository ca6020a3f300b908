from collections.abc import Iterable
from datetime import datetime
from typing import Literal, Self

from core.schemas import Shape
from reminders.models import Reminder

Repeats = Literal["daily", "weekdays", "weekly", "monthly", "yearly"]
StatusFilter = Literal["pending", "delivered", "cancelled", "all"]


class ReminderOut(Shape):
    """`at` is when it comes next, in the person's time zone."""

    id: int
    text: str
    at: datetime
    repeats: str | None
    status: str
    is_request: bool

    @classmethod
    def of(cls, reminder: Reminder) -> Self:
        return cls(
            id=reminder.pk,
            text=reminder.text,
            at=reminder.local_at,
            repeats=reminder.repeats or None,
            status=reminder.status,
            is_request=reminder.is_request,
        )


class OneReminder(Shape):
    reminder: ReminderOut

    @classmethod
    def of(cls, reminder: Reminder) -> Self:
        return cls(reminder=ReminderOut.of(reminder))


class Reminders(Shape):
    reminders: list[ReminderOut]

    @classmethod
    def of(cls, reminders: Iterable[Reminder]) -> Self:
        return cls(reminders=[ReminderOut.of(reminder) for reminder in reminders])
