"""The line of replies that wait for the model. It is read from their rows, so all processes share it.

A conversation has one reply written at a time. Between people, whoever has the fewest being written goes first, and then
whoever was served longest ago.
"""

import time
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime

from django.db.models import OuterRef, Subquery

from chat import replies
from core.db.locks import advisory_lock, taken_by_anyone
from core.errors import TooManyError
from core.inference import llm
from core.models import Message, User
from engines.llm.errors import CancelledError

# Each unfinished reply holds a thread and a connection to the database.
MAX_UNFINISHED, MAX_UNFINISHED_EACH = 60, 20
# Those further back look less often, or a long line would spend the server's time on looking.
LOOK_EVERY, LOOK_AT_LEAST_EVERY = 0.2, 4.0
# The reply before this one may have been accepted a moment ago, and have no writer yet.
WAIT_FOR_WRITER = 1.0
_BEGUN = Message.objects.filter(user=OuterRef("user"), role=Message.Role.ASSISTANT, is_waiting=False)
LAST_SERVED = Subquery(_BEGUN.order_by("-at").values("at")[:1])


@dataclass(frozen=True)
class Unfinished:
    id: int
    user_id: int
    conversation_id: int
    is_waiting: bool
    last_served: datetime | None = None


def require_room(user: User) -> None:
    if not _is_full(user):
        return
    replies.settle_abandoned(Message.objects.filter(user=user))
    if _is_full(user):
        raise TooManyError("Too many replies are waiting to be written, so send this again in a moment.")


@contextmanager
def seat(writer: replies.Writer) -> Iterator[None]:
    """Wait for this reply's turn, and keep it. Raises CancelledError if it is stopped meanwhile."""
    seats, since = llm.profile().replies_at_once, time.monotonic()
    while True:
        unfinished = _unfinished(writer.reply, is_patient=time.monotonic() - since < WAIT_FOR_WRITER)
        if not any(reply.id == writer.reply.pk for reply in unfinished):
            raise CancelledError
        line = [reply.id for reply in order(unfinished, seats)]
        place = line.index(writer.reply.pk) if writer.reply.pk in line else None
        being_written = [reply for reply in unfinished if not reply.is_waiting]
        free = seats - len(being_written)
        if place is not None and place < free:
            for number in range(seats):
                with advisory_lock(f"seat:{number}") as taken:
                    if taken:
                        writer.begin()
                        yield
                        return
        writer.show_waiting()
        time.sleep(min(LOOK_EVERY * (1 + (2 if place is None else place)), LOOK_AT_LEAST_EVERY))


def order(unfinished: Sequence[Unfinished], seats: int) -> list[Unfinished]:
    """The replies that could begin, first to last. Nobody gets more than half the seats."""
    busy_conversations: set[int] = set()
    seats_of: Counter[int] = Counter()
    for reply in unfinished:
        if not reply.is_waiting:
            busy_conversations.add(reply.conversation_id)
            seats_of[reply.user_id] += 1
    ranks: dict[Unfinished, tuple[int, float, int]] = {}
    for reply in sorted(unfinished, key=lambda reply: reply.id):
        if reply.conversation_id not in busy_conversations and seats_of[reply.user_id] < max(seats // 2, 1):
            served = reply.last_served.timestamp() if reply.last_served else 0
            ranks[reply] = (seats_of[reply.user_id], served, reply.id)
            busy_conversations.add(reply.conversation_id)
            seats_of[reply.user_id] += 1
    return sorted(ranks, key=ranks.__getitem__)


def _is_full(user: User) -> bool:
    owners = list(Message.objects.filter(status=Message.Status.WRITING).order_by().values_list("user", flat=True))
    return len(owners) >= MAX_UNFINISHED or owners.count(user.pk) >= MAX_UNFINISHED_EACH


def _unfinished(reply: Message, *, is_patient: bool) -> list[Unfinished]:
    """Without those whose writer has died, which would hold up the line."""
    rows = Message.objects.filter(status=Message.Status.WRITING).order_by()
    columns = ("pk", "user", "conversation", "is_waiting")
    found = [Unfinished(*row) for row in rows.values_list(*columns)]
    if len(found) < 2:  # Nearly always, and who was served last takes a while to work out.
        return found
    found = [Unfinished(*row) for row in rows.values_list(*columns, LAST_SERVED)]
    written = taken_by_anyone(replies.lock_name(other.id) for other in found)
    alive = []
    for other in found:
        has_writer = replies.lock_name(other.id) in written
        if has_writer or (is_patient and other.conversation_id == reply.conversation_id):
            alive.append(other)
    return alive
