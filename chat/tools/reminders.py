from datetime import datetime

from django.utils.translation import gettext, gettext_noop
from pydantic import BaseModel, Field

from chat.tools.registry import ToolResult, register
from core.errors import InvalidError
from core.http import owned
from core.models import Message, ToolCall
from core.talk.languages import language_at
from engines.reader import Request
from reminders import scheduling, wording
from reminders.models import Reminder
from reminders.schemas import Repeats

MOST_LISTED = 30
OFF_THE_RECORD = gettext_noop("This conversation is off the record, so I cannot keep a reminder from it.")
LOCAL_TIME = "Their local time, such as 2027-03-10T18:00."


class Nothing(BaseModel):
    pass


class NewReminder(BaseModel):
    text: str = Field(description="What to remind them of, in their words.")
    at: datetime = Field(description=LOCAL_TIME)
    repeats: Repeats | None = None
    is_request: bool = Field(False, description="True if you are to answer the text then, as in 'ask me how it went'.")


class NewTime(BaseModel):
    id: int
    at: datetime = Field(description=LOCAL_TIME)


class Move(NewTime):
    repeats: Repeats | None = Field(None, description="Only if that changes too.")


class Chosen(BaseModel):
    ids: list[int] = Field(min_length=1)


def reminders_of(call: ToolCall) -> list[Reminder]:
    reminders = []
    for source in call.sources.all():
        if isinstance(source.origin, Reminder):
            reminders.append(source.origin)
    return reminders


def _cancel_again(call: ToolCall) -> None:
    for reminder in reminders_of(call):
        scheduling.cancel(reminder)


def _restore(call: ToolCall) -> None:
    for reminder in reminders_of(call):
        scheduling.restore(reminder)


@register(Nothing)
def list_reminders(message: Message) -> ToolResult:
    """List the reminders that are set, with their ids."""
    pending = list(Reminder.objects.filter(user=message.user).pending().select_related("user__profile")[:MOST_LISTED])
    lines = [f"{reminder.pk}: {wording.line_for(reminder)}" for reminder in pending]
    return ToolResult("\n".join(lines) or gettext("You have no reminders."), pending)


@register(NewReminder, asked_by=[Request.REMIND, Request.YES], undo=_cancel_again)
def set_reminder(
    message: Message, text: str, at: datetime, repeats: str | None = None, is_request: bool = False
) -> ToolResult:
    """Set a reminder that they ask for. If its time is unclear or has passed, ask them, and never guess."""
    if message.conversation.off_record:
        raise InvalidError(gettext(OFF_THE_RECORD))
    reminder = scheduling.add(
        message.user, text, at, repeats or "", is_request=is_request, source=message, language=language_at(message)
    )
    statement = gettext("Reminder set for {time}: {text}")
    if repeats:  # They may have named an end, which Kith cannot keep.
        statement += "\n\n" + gettext("It repeats until you cancel it.")
    return _stated(statement, reminder)


@register(Move, asked_by=[Request.REMINDERS])
def move_reminder(message: Message, id: int, at: datetime, repeats: str | None = None) -> ToolResult:
    """Give a reminder another time."""
    reminder = owned(Reminder, message.user, pk=id)
    scheduling.change(reminder, at=at, repeats=repeats)
    return _stated(gettext("Reminder moved to {time}: {text}"), reminder)


@register(NewTime, asked_by=[Request.REMINDERS, Request.REMIND])
def snooze_reminder(message: Message, id: int, at: datetime) -> ToolResult:
    """Have a reminder come once more, without shifting its repeats."""
    reminder = owned(Reminder, message.user, pk=id)
    scheduling.snooze(reminder, at)
    statement = gettext("Reminder snoozed until {time}: {text}")
    return ToolResult(statement.format(time=wording.exact_time(reminder.local_at), text=reminder.text), [reminder])


@register(Chosen, asked_by=[Request.REMINDERS], undo=_restore)
def cancel_reminders(message: Message, ids: list[int]) -> ToolResult:
    """Cancel reminders."""
    chosen = [owned(Reminder.objects.pending(), message.user, pk=pk) for pk in dict.fromkeys(ids)]
    lines = []
    for reminder in chosen:
        scheduling.cancel(reminder)
        lines.append(gettext("Reminder cancelled: {text}").format(text=reminder.text))
    return ToolResult("\n".join(lines), chosen)


def _stated(statement: str, reminder: Reminder) -> ToolResult:
    return ToolResult(statement.format(time=wording.time_of(reminder), text=reminder.text), [reminder])
