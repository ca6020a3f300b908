"""Second thoughts about a turn. Text that is discarded teaches nothing."""

from dataclasses import replace

from django.db import transaction

from abm import echo
from chat import replies, turn
from core.conversations import checked_text
from core.errors import InvalidError
from core.forgetting import forget, hold_memory
from core.models import Message
from curiosity import questions


@transaction.atomic
def rate(reply: Message, rating: int) -> None:
    echo.react(reply, echo.THUMB * reply.rating, undo=True)
    echo.react(reply, echo.THUMB * rating)
    reply.rating = rating
    reply.save(update_fields=["rating"])


@transaction.atomic
def write_again(reply: Message) -> Message:
    """Retry a reply that failed, or regenerate the last one."""
    hold_memory(reply.user_id)
    message = reply.reply_to
    if message is None or reply.role != Message.Role.ASSISTANT:
        raise InvalidError("Only a reply that Kith wrote can be written again.")
    if reply.status in (Message.Status.DONE, Message.Status.STOPPED):
        _require_last(message)
        echo.react(reply, -echo.REGENERATED)
        forget(reply.user, [reply])
    return replies.reply_for(message)


@transaction.atomic
def edit(message: Message, text: str) -> Message:
    """Put other words in the place of the last message, and return the reply that is to be written."""
    said = turn.Utterance(
        checked_text(text), message.conversation.session_id, message.project, reply_to=message.reply_to
    )
    hold_memory(message.user_id)
    _require_last(message)
    is_first = not message.conversation.messages.filter(pk__lt=message.pk).exists()
    delete(message)
    if is_first:  # The title was made of the discarded words.
        message.conversation.title = ""
        message.conversation.save(update_fields=["title"])
    still_there = Message.objects.filter(pk=message.reply_to_id or 0).first()
    return turn.accept(message.user, replace(said, reply_to=still_there))


@transaction.atomic
def delete(message: Message) -> None:
    """With its reply, and whatever rested on the two alone."""
    for question in message.answered.all():
        questions.reopen(question)
    forget(message.user, [message, *message.replies.filter(role=Message.Role.ASSISTANT)])


def _require_last(message: Message) -> None:
    if message != message.conversation.messages.by_person().last():
        raise InvalidError("Only the last turn of a conversation can be changed.")
