from datetime import timedelta
from typing import Literal

from ninja import Query, Router
from pydantic import Field

from core.access.api_auth import Caller
from core.http import owned
from core.schemas import Moment, Page, Shape, Success
from reminders import scheduling
from reminders.models import Reminder
from reminders.schemas import OneReminder, Reminders, Repeats, StatusFilter

router = Router(by_alias=True)


class ReminderFilter(Page):
    status: StatusFilter = "pending"


class ReminderIn(Shape):
    text: str
    at: Moment
    repeats: Repeats | Literal[""] | None = None
    is_request: bool = False


class ChangeIn(Shape):
    text: str | None = None
    at: Moment | None = None
    repeats: Repeats | Literal[""] | None = Field(None, description="Empty ends its repeating.")


class SnoozeIn(Shape):
    minutes: int = Field(10, ge=1, le=525_600)


@router.get("/reminders", response=Reminders)
def list_reminders(request: Caller, wanted: Query[ReminderFilter]) -> Reminders:
    """Soonest first."""
    own = Reminder.objects.filter(user=request.auth).select_related("user__profile")
    return Reminders.of(own.with_status(wanted.status)[wanted.rows])


@router.post("/reminders", response=OneReminder)
def set_reminder(request: Caller, body: ReminderIn) -> OneReminder:
    """A time with no offset is in the person's zone. With `isRequest`, the companion answers the text when it is due."""
    reminder = scheduling.add(request.auth, body.text, body.at, body.repeats or "", is_request=body.is_request)
    return OneReminder.of(reminder)


@router.patch("/reminders/{reminder_id}", response=OneReminder)
def change_reminder(request: Caller, reminder_id: str, body: ChangeIn) -> OneReminder:
    """What is left out stays as it is."""
    reminder = owned(Reminder, request.auth, pk=reminder_id)
    scheduling.change(reminder, text=body.text, at=body.at, repeats=body.repeats)
    return OneReminder.of(reminder)


@router.post("/reminders/{reminder_id}/snooze", response=OneReminder)
def snooze_reminder(request: Caller, reminder_id: str, body: SnoozeIn) -> OneReminder:
    """Have it come once more, without shifting the repeats after that."""
    reminder = owned(Reminder, request.auth, pk=reminder_id)
    scheduling.snooze(reminder, scheduling.snoozes_from(reminder) + timedelta(minutes=body.minutes))
    return OneReminder.of(reminder)


@router.delete("/reminders/{reminder_id}", response=Success)
def cancel_reminder(request: Caller, reminder_id: str) -> Success:
    """Cancel it, with all its repeats."""
    uncancelled = Reminder.objects.exclude(status=Reminder.Status.CANCELLED)
    scheduling.cancel(owned(uncancelled, request.auth, pk=reminder_id))
    return Success()
