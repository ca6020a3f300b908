"""Finds where in Kith's conversations a client's history ends. Clients send all of it each time, and name no chat."""

from collections.abc import Sequence
from dataclasses import dataclass

from django.db.models import QuerySet

from channels.completions.transcript import Exchange, digest_of
from channels.models import ClientTurn
from chat.replies import replies_to
from core.models import Message

# How many of the client's exchanges are compared, and how many places with the same words are tried.
COMPARED, CANDIDATES = 30, 20
# Its latest exchanges may have gone to another model, or have been deleted in Kith.
MOST_UNSEEN = 10
# Words that are this long tell one chat from another by themselves.
DISTINCTIVE = 20


@dataclass(frozen=True)
class Place:
    turn: ClientTurn
    # The client's exchange that this turn is, and the first of the run of them that agree with Kith's.
    number: int
    first_number: int
    has_same_reply: bool
    is_last: bool
    # No exchange before the run is at odds with the turn that Kith holds there.
    is_consistent: bool

    @property
    def rank(self) -> tuple[bool | int, ...]:
        return self.has_same_reply, self.number - self.first_number, self.is_consistent, self.is_last, self.turn.pk


def place_of(history: Sequence[Exchange], turns: QuerySet[ClientTurn]) -> Place | None:
    """`turns` are all that it may be among."""
    for number in reversed(range(max(len(history) - MOST_UNSEEN, 0), len(history))):
        same_words = turns.filter(digest=history[number].digest).select_related("message").order_by("-pk")
        likely = []
        for turn in same_words[:CANDIDATES]:
            candidate = _compare(turn, history, number)
            if _is_likely(candidate, history):
                likely.append(candidate)
        if likely:
            return max(likely, key=lambda place: place.rank)
    return None


def later_than(turn: ClientTurn) -> QuerySet[ClientTurn]:
    return _beside(turn).filter(message__gt=turn.message_id).order_by("message")


def is_stored_reply(turn: ClientTurn, text: str) -> bool:
    """A client that hung up holds less than Kith wrote, and a listing or its own additions make it more."""
    reply = replies_to(turn.message).exclude(status=Message.Status.FAILED).last()
    theirs, ours = "".join(text.split()), "".join(reply.text.split()) if reply else ""
    if reply is None or reply.status != Message.Status.DONE:
        return ours.startswith(theirs) or theirs.startswith(ours)
    return theirs == ours or (reply.withheld and theirs.startswith(ours))


def _compare(turn: ClientTurn, history: Sequence[Exchange], number: int) -> Place:
    earlier = _beside(turn).filter(message__lt=turn.message_id).order_by("-message")
    first_number, is_consistent = number, True
    for digest in earlier.values_list("digest", flat=True)[: min(number, COMPARED)]:
        if digest != history[first_number - 1].digest:
            is_consistent = False
            break
        first_number -= 1
    reply = history[number].reply
    has_same_reply = digest_of(reply) in turn.open_replies or is_stored_reply(turn, reply)
    return Place(turn, number, first_number, has_same_reply, not later_than(turn).exists(), is_consistent)


def _is_likely(place: Place, history: Sequence[Exchange]) -> bool:
    """To take a turn for edited deletes it, so that needs more than to add one does."""
    has_more_in_common = place.first_number < place.number
    if place.is_last:
        is_distinctive = len(history[place.number].words) >= DISTINCTIVE and place.is_consistent
        return place.has_same_reply or has_more_in_common or is_distinctive
    is_latest = place.number == len(history) - 1
    return is_latest and (has_more_in_common or (place.has_same_reply and place.is_consistent))


def _beside(turn: ClientTurn) -> QuerySet[ClientTurn]:
    return ClientTurn.objects.filter(message__conversation=turn.message.conversation_id)
