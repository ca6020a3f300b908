"""Takes a client's newest message into the conversation that it belongs to, as a new, a regenerated or an edited turn."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from django.db.models import Q, QuerySet
from django.utils import timezone

from channels.completions import matching
from channels.completions.transcript import Exchange, digest_of
from channels.models import ClientTurn
from chat import replies, revising, turn
from core.memory_lock import changes_memory
from core.models import Conversation, Message, Project, User
from core.search.indexing import index
from core.talk import conversations

# Without a chat's id, the same first message within this time is taken for a regenerated one.
REGENERATED_WITHIN = timedelta(minutes=30)
MOST_OPEN_REPLIES = 20


@dataclass(frozen=True)
class Incoming:
    history: Sequence[Exchange]
    newest: Exchange
    project: Project | None
    off_record: bool
    # Only Open WebUI can be set to send one.
    chat_id: str = ""
    learn: bool = True
    is_streamed: bool = False


@dataclass(frozen=True)
class Joined:
    reply: Message
    # The client's exchanges that Kith does not hold, from before and after those that it does.
    unseen_before: Sequence[Exchange] = ()
    unseen_after: Sequence[Exchange] = ()


@changes_memory
def join(user: User, incoming: Incoming) -> Joined:
    turns = ClientTurn.objects.filter(
        user=user, chat_id=incoming.chat_id, message__conversation__off_record=incoming.off_record
    )
    _bring_back_edited(user, incoming, turns)
    place = matching.place_of(incoming.history, turns)
    if place is None:
        earlier = _earlier_opening(incoming, turns)
        reply = _replace(earlier, incoming) if earlier else _add(user, None, incoming)
        return Joined(reply, _unseen(user, incoming.history, incoming))

    conversation = _settle_reply(place, incoming)
    following = matching.later_than(place.turn).first() if conversation == place.turn.message.conversation else None
    reply = _replace(following, incoming) if following else _add(user, conversation, incoming)
    is_all_compared = place.number - place.first_number < matching.COMPARED
    before = incoming.history[: place.first_number] if is_all_compared else ()
    return Joined(reply, _unseen(user, before, incoming), _unseen(user, incoming.history[place.number + 1 :], incoming))


@changes_memory
def note_reply(reply: Message, text: str) -> None:
    for own in ClientTurn.objects.filter(message=reply.reply_to_id or 0):
        own.open_replies = [*own.open_replies, digest_of(text)][-MOST_OPEN_REPLIES:]
        own.save(update_fields=["open_replies"])


def _bring_back_edited(user: User, incoming: Incoming, turns: QuerySet[ClientTurn]) -> None:
    """A fork of a chat looks like an edit, until the person goes on from the first wording too."""
    exchanges = {exchange.digest: exchange for exchange in incoming.history[-matching.COMPARED :]}
    for edit in turns.filter(edited_from__has_any_keys=list(exchanges)):
        if edit.digest in exchanges:  # Then this is the edit's own chat, which holds those words elsewhere.
            continue
        for digest in set(edit.edited_from) & set(exchanges):
            conversation = conversations.open_conversation(user, None, incoming.project, off_record=incoming.off_record)
            message = _record(conversation, exchanges[digest], timezone.now(), learn=incoming.learn)
            ClientTurn.objects.create(user=user, message=message, digest=digest, chat_id=incoming.chat_id)
            edit.edited_from.remove(digest)
        edit.save(update_fields=["edited_from"])


def _record(conversation: Conversation, exchange: Exchange, at: datetime, *, learn: bool) -> Message:
    """Store the client's copy of an exchange, and return the person's message."""
    said = []
    for spoken in exchange.turns():
        said.append(conversations.Said(spoken["role"], spoken["content"], at, conversation.session_id))
    message, *answers = conversations.record(conversation.user, said, conversation.project, learn=learn)
    Message.objects.filter(pk__in=[answer.pk for answer in answers]).update(reply_to=message)
    return message


def _earlier_opening(incoming: Incoming, turns: QuerySet[ClientTurn]) -> ClientTurn | None:
    """The first turn of a conversation, if the message comes in its place."""
    if incoming.chat_id and not incoming.history:
        return turns.order_by("message").first()
    lately = turns.filter(digest=incoming.newest.digest, message__at__gt=timezone.now() - REGENERATED_WITHIN)
    for candidate in lately.filter(message__project=incoming.project).order_by("-pk")[: matching.CANDIDATES]:
        if candidate.message.conversation.messages.by_person().count() == 1:
            return candidate
    return None


def _settle_reply(place: matching.Place, incoming: Incoming) -> Conversation:
    """The client goes on from one of the replies that it was given. Returns the conversation to go on in."""
    own, exchange = place.turn, incoming.history[place.number]
    if digest_of(exchange.reply) not in own.open_replies:
        return own.message.conversation
    own.open_replies.remove(digest_of(exchange.reply))
    own.save(update_fields=["open_replies"])
    is_opening = not own.message.conversation.messages.by_person().filter(pk__lt=own.message_id).exists()
    if is_opening and not place.is_last and not incoming.chat_id:
        return _second_chat(own, exchange)
    if not matching.is_stored_reply(own, exchange.reply):
        for reply in replies.replies_to(own.message).usable():
            reply.text = exchange.reply
            reply.save(update_fields=["text"])
            index(own.user, [reply])
    return own.message.conversation


def _second_chat(own: ClientTurn, opening: Exchange) -> Conversation:
    """What looked like a regenerated “hi” was another chat, and both go on."""
    first = own.message
    conversation = conversations.open_conversation(
        own.user, None, first.project, off_record=first.conversation.off_record
    )
    if not first.withheld:
        message = _record(conversation, opening, first.at, learn=False)
        ClientTurn.objects.create(user=own.user, message=message, digest=own.digest)
    return conversation


def _add(user: User, conversation: Conversation | None, incoming: Incoming, edited_from: Sequence[str] = ()) -> Message:
    said = turn.Utterance(
        incoming.newest.words,
        conversation.session_id if conversation else None,
        incoming.project,
        off_record=incoming.off_record,
        learn=incoming.learn,
    )
    reply = turn.accept(user, said)
    assert reply.reply_to
    ClientTurn.objects.create(
        user=user,
        message=reply.reply_to,
        digest=incoming.newest.digest,
        chat_id=incoming.chat_id,
        edited_from=list(edited_from),
        was_streamed=incoming.is_streamed,
    )
    return reply


def _replace(own: ClientTurn, incoming: Incoming) -> Message:
    message, conversation = own.message, own.message.conversation
    _branch_off(matching.later_than(own))
    if own.digest == incoming.newest.digest:
        return revising.answer_again(message)
    # What was forgotten must not come back, nor must a wording that is in use again.
    edited_from = {*own.edited_from} if message.withheld else {*own.edited_from, own.digest}
    revising.delete(message)
    return _add(own.user, conversation, incoming, sorted(edited_from - {incoming.newest.digest}))


def _branch_off(later: QuerySet[ClientTurn]) -> None:
    """The turns after a changed one are still the person's, and their client keeps them too."""
    said = later.values("message")
    moved = list(Message.objects.filter(Q(pk__in=said) | Q(reply_to__in=said, role=Message.Role.ASSISTANT)))
    if not moved:
        return
    old = moved[0].conversation
    branch = conversations.open_conversation(old.user, None, old.project, off_record=old.off_record)
    conversations.touch(branch, "" if moved[0].withheld else moved[0].text, moved[-1].at)
    for message in moved:
        message.conversation = branch
    Message.objects.bulk_update(moved, ["conversation"])
    index(old.user, moved)


def _unseen(user: User, exchanges: Sequence[Exchange], incoming: Incoming) -> list[Exchange]:
    """Without what was forgotten, or said off the record."""
    latest = exchanges[-matching.COMPARED :]
    private = Q(message__withheld=True)
    if not incoming.off_record:
        private |= Q(message__conversation__off_record=True)
    digests = [exchange.digest for exchange in latest]
    known = ClientTurn.objects.filter(private, user=user, digest__in=digests)
    barred = set(known.values_list("digest", flat=True))
    return [exchange for exchange in latest if exchange.digest not in barred]
