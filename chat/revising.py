"""Second thoughts about a turn. Text that is discarded teaches nothing."""

from dataclasses import replace

from abm import claims, echo
from chat import queue, replies, turn
from core.errors import InvalidError
from core.forgetting import forget
from core.memory_lock import changes_memory
from core.models import Message
from core.search.indexing import think_ahead_about
from core.talk.conversations import checked_text
from curiosity import questions


@changes_memory
def rate(reply: Message, rating: int) -> None:
    echo.react(reply, echo.THUMB * reply.rating, undo=True)
    echo.react(reply, echo.THUMB * rating)
    reply.rating = rating
    reply.save(update_fields=["rating"])


@changes_memory
def write_again(reply: Message) -> Message:
    """Retry a reply that failed, or regenerate the last one. That one stays until the new one is whole."""
    message = reply.reply_to
    if message is None or reply.role != Message.Role.ASSISTANT:
        raise InvalidError("Only a reply that Kith wrote can be written again.")
    if reply.status in (Message.Status.DONE, Message.Status.STOPPED):
        _require_last(message)
        echo.react(reply, -echo.REGENERATED)
        claims.set_aside(reply)
    queue.require_room(reply.user)
    return replies.another_reply(message)


@changes_memory
def answer_again(message: Message) -> Message:
    """The same for a client, which names the message and not the reply, and may have gone back to any."""
    turn.turn_limit().spend(message.user_id)
    for reply in replies.replies_to(message):
        replies.stop(reply)
        claims.set_aside(reply)
    queue.require_room(message.user)
    return replies.another_reply(message)


@changes_memory
def edit(message: Message, text: str) -> Message:
    """Put other words in the place of the last message, and return the reply that is to be written."""
    said = turn.Utterance(
        checked_text(text), message.conversation.session_id, message.project, reply_to=message.reply_to
    )
    _require_last(message)
    think_ahead_about([said.text])
    delete(message)
    still_there = Message.objects.filter(pk=message.reply_to_id or 0).first()
    return turn.accept(message.user, replace(said, reply_to=still_there))


@changes_memory
def delete(message: Message) -> None:
    """With its reply, and whatever rested on the two alone."""
    for question in message.answered.all():
        questions.reopen(question)
    forget(message.user, [message, *replies.replies_to(message)])


def _require_last(message: Message) -> None:
    if message != message.conversation.messages.by_person().last():
        raise InvalidError("Only the last turn of a conversation can be changed.")
