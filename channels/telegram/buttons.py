"""The buttons under a message in Telegram, and what pressing each does."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import timedelta
from functools import partial

from django.utils import timezone
from django.utils.translation import gettext

from chat import forgetting, tools
from core.errors import NotFoundError
from core.http import owned
from core.models import ForgetChoice, Message, User
from core.talk.languages import speaking_at
from curiosity import questions
from curiosity.models import Question
from reminders import scheduling, wording
from reminders.models import Reminder
from ucm import curation
from ucm.models import UserFact


@dataclass(frozen=True)
class Button:
    name: str
    label: str
    # It returns what the person is then told.
    press: Callable[[], str]


def under(message: Message) -> list[Button]:
    """Those that apply now, in the active language."""
    if question := Question.objects.filter(message=message).pending().first():
        return [Button("dismiss", gettext("Dismiss"), partial(_dismiss, question))]
    arrived = Reminder.objects.filter(arrivals__message__in=[message.pk, message.reply_to_id])
    if reminder := arrived.exclude(status=Reminder.Status.CANCELLED).first():
        return [
            Button("snooze", gettext("Snooze 10 minutes"), partial(_snooze, reminder, 10)),
            Button("snooze-hour", gettext("Snooze an hour"), partial(_snooze, reminder, 60)),
        ]
    if message.forget_choices.filter(state=ForgetChoice.State.TICKED).exists():
        return [
            Button("forget", gettext("Forget"), partial(_forget, message)),
            Button("keep", gettext("Keep it all"), partial(_keep, message)),
        ]
    changes = message.tool_calls.filter(is_change=True)
    if any(map(tools.can_undo, changes)) or (not changes and _facts_saved_for(message)):
        return [Button("undo", gettext("Undo"), partial(_undo, message))]
    return []


def data_of(button: Button, message: Message) -> str:
    return f"{button.name}:{message.pk}"


def press(user: User, data: str) -> str:
    """`data` comes from outside, so it reaches only the person's own message, and only a button that it has."""
    name, _, pk = data.partition(":")
    message = owned(Message, user, pk=pk)
    with speaking_at(message):
        for button in under(message):
            if button.name == name:
                return button.press()
        raise NotFoundError(gettext("That has been dealt with already."))


def _facts_saved_for(reply: Message) -> list[UserFact]:
    if reply.reply_to is None or reply.reply_to.role != Message.Role.USER:
        return []
    return list(UserFact.objects.filter(sources__message=reply.reply_to).active())


def _dismiss(question: Question) -> str:
    questions.dismiss(question)
    return gettext("Dismissed.")


def _snooze(reminder: Reminder, minutes: int) -> str:
    scheduling.snooze(reminder, timezone.now() + timedelta(minutes=minutes))
    return f"{gettext('Next:')} {wording.exact_time(reminder.local_at)}"


def _forget(offer: Message) -> str:
    forgetting.confirm(offer)
    return gettext(forgetting.FORGOTTEN)


def _keep(offer: Message) -> str:
    forgetting.close(offer)
    return gettext(forgetting.KEPT)


def _undo(reply: Message) -> str:
    """A reminder is taken back by itself, though facts may have been learned from its message since."""
    changes = reply.tool_calls.filter(is_change=True)
    if changes:
        for call in changes:
            tools.undo(call)
    else:
        for fact in _facts_saved_for(reply):
            curation.undo(fact, reply.reply_to)
    return gettext("Undone.")
