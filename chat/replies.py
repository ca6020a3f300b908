"""A reply's row while it is being written. Each sentence is saved as it is shown, so a reload loses nothing."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from datetime import timedelta
from functools import partial

from django.db.models import Func, OuterRef, QuerySet, Subquery
from django.utils import timezone
from django.utils.translation import ngettext

from abm import guard as guards
from chat import prompt
from core import summaries
from core.background import jobs
from core.db.locks import advisory_lock
from core.errors import NotFoundError
from core.forgetting import forget, withhold
from core.memory_lock import change_memories, change_memory, changes_memory, keeping_slow_answers
from core.models import Job, Message, Passage, Recollection
from core.models.conversations import MessageQuerySet
from core.search.indexing import index, think_ahead_about
from core.talk import conversations
from engines.errors import KithError
from engines.llm.errors import CancelledError

Status = Message.Status
# A new reply has this long to find its writer before it counts as abandoned.
GRACE = timedelta(seconds=10)
STOP_CHECK_SECONDS = 0.25
THINKING, WAITING = "Thinking", "Waiting for an earlier reply"
INTERRUPTED = "Kith was interrupted while writing this, so try again."
DELETED = "The conversation was deleted while the reply was being written."
_BEFORE_IN_ITEM = Passage.objects.filter(
    content_type=OuterRef("content_type"), object_id=OuterRef("object_id"), pk__lt=OuterRef("pk")
)
PLACE_IN_ITEM = Subquery(_BEFORE_IN_ITEM.values(count=Func("pk", function="COUNT")))


class Writer:
    def __init__(self, reply: Message) -> None:
        self.reply = reply
        self.guard: guards.Guard | None = None
        self.has_left: Callable[[], bool] = lambda: False
        self._row = Message.objects.filter(pk=reply.pk, status=Status.WRITING)
        self._checked_at = time.monotonic()

    def show_waiting(self) -> None:
        if self.reply.note != WAITING:
            self._save(note=WAITING)

    def begin(self) -> None:
        self._save(is_waiting=False, note=THINKING, at=timezone.now())

    def add(self, sentence: str) -> str:
        self._save(text=self.reply.text + sentence)
        return sentence

    def state(self, statement: str) -> str:
        """Add Kith's own words, which are not the companion's."""
        self.teach_nothing()
        return self.add(f"\n\n{statement}" if self.reply.text.strip() else statement)

    def teach_nothing(self) -> None:
        """No claim or turn of phrase is learned from the reply."""
        self._save(learn=False)

    def is_stopped(self) -> bool:
        if time.monotonic() - self._checked_at < STOP_CHECK_SECONDS:
            return False
        self._checked_at = time.monotonic()
        return self.has_left() or not self._row.exists()

    def remember(self, passages: Sequence[Passage]) -> None:
        """Record what was recalled, and tell the page."""
        if passages:
            change_memory(self.reply.user_id, partial(self._remember, passages))

    def end(self, status: str, note: str = "") -> None:
        """The reply and all that follows from it commit together."""
        with keeping_slow_answers():
            if status != Status.FAILED:
                think_ahead_about([self.reply.text])
            change_memory(self.reply.user_id, partial(self._end, status, note))

    def _save(self, **values: object) -> None:
        if not change_memories([self.reply.user_id], partial(self._row.update, **values)):
            raise CancelledError
        vars(self.reply).update(values)

    def _remember(self, passages: Sequence[Passage]) -> None:
        count = len(passages)
        if not Message.objects.filter(pk=self.reply.pk).exists():
            raise CancelledError
        self._row.update(note=ngettext("Reading %d thing I remember", "Reading %d things I remember", count) % count)
        ids = [passage.pk for passage in passages]
        places = dict(Passage.objects.filter(pk__in=ids).values_list("pk", PLACE_IN_ITEM))
        recollections = []
        for passage in passages:
            item = {"content_type_id": passage.content_type_id, "object_id": passage.object_id}
            if passage.pk in places:
                recollections.append(Recollection(reply=self.reply, passage=passage, place=places[passage.pk], **item))
            elif not Passage.objects.filter(**item).exists():  # It was forgotten just after it was recalled.
                self._row.update(withheld=True)
        Recollection.objects.bulk_create(recollections)

    def _end(self, status: str, note: str) -> None:
        details = {"used_documents": self.reply.used_documents, "is_cut": self.reply.is_cut}
        self._row.update(status=status, note=note, is_waiting=False, **details)
        reply = Message.objects.filter(pk=self.reply.pk).first()
        if reply is None:
            raise NotFoundError(DELETED)
        index(reply.user, [reply])
        if self.guard and reply.status != Status.FAILED:
            guards.record(self.guard, reply)
        if reply.reply_to:
            _follow_up(reply.reply_to, reply)
        self.reply.status, self.reply.note = reply.status, reply.note


def _follow_up(message: Message, reply: Message) -> None:
    if reply.status == Status.DONE:  # Only now can the reply that it regenerates be spared.
        forget(reply.user, replies_to(message).filter(pk__lt=reply.pk))
    elif replies_to(message).usable().filter(pk__lt=reply.pk).exists():  # That one stands, and this fragment does not.
        withhold(Message.objects.filter(pk=reply.pk))
    conversations.queue_learning(reply.user, [message], Job.Priority.JUST_SAID)
    learnable = Message.objects.learnable().filter(pk__in=replies_to(message))
    jobs.enqueue("claims", reply.user, learnable.values_list("pk", flat=True), Job.Priority.JUST_SAID)
    if prompt.trim_history(message.conversation):
        jobs.enqueue("warm", reply.user, [reply.user_id], Job.Priority.JUST_SAID)
        summaries.queue(message.conversation)


def replies_to(message: Message) -> MessageQuerySet:
    return Message.objects.filter(reply_to=message, role=Message.Role.ASSISTANT)


@changes_memory
def reply_for(message: Message) -> Message:
    """The reply to a message. One that failed, or is missing, is begun afresh."""
    return replies_to(message).exclude(status=Status.FAILED).last() or another_reply(message)


@changes_memory
def another_reply(message: Message) -> Message:
    """A reply that is yet to be written. One that failed gives it its place in the conversation."""
    latest = replies_to(message).last()
    if latest and latest.status == Status.WRITING:
        return latest
    if latest and latest.status == Status.FAILED:
        latest.recalled.all().delete()
        reply = latest
    else:
        reply = Message(user=message.user, conversation=message.conversation, project=message.project)
        reply.role, reply.reply_to = Message.Role.ASSISTANT, message
    reply.text, reply.note, reply.at = "", THINKING, timezone.now()
    reply.status, reply.is_waiting, reply.withheld = Status.WRITING, True, message.withheld
    reply.save()
    return reply


def lock_name(reply_id: int) -> str:
    return f"reply:{reply_id}"


@contextmanager
def writing(reply: Message) -> Iterator[Writer | None]:
    """Take the pen, waiting for whoever has it. None if they finished the reply."""
    row = Message.objects.filter(pk=reply.pk)
    with advisory_lock(lock_name(reply.pk), wait=True):
        stored = row.values_list("status", "text", "note", "is_cut", "is_waiting").first()
        if stored is None:
            raise NotFoundError(DELETED)
        reply.status, reply.text, reply.note, reply.is_cut, is_waiting = stored
        if reply.status == Status.FAILED:
            raise KithError(reply.note)
        if reply.status != Status.WRITING:
            yield None
            return
        if not is_waiting:  # Its first writer died, so it joins the line again.
            change_memory(reply.user_id, partial(row.update, is_waiting=True))
        writer, reply.text = Writer(reply), ""
        try:
            yield writer
        except CancelledError:
            writer.end(Status.STOPPED)
        except Exception as error:
            if not row.exists():  # Whatever went wrong, this is why.
                raise NotFoundError(DELETED) from None
            writer.end(Status.FAILED, jobs.explain(error))
            raise
        except BaseException:  # The reader hung up, or the process is ending.
            writer.end(Status.FAILED, INTERRUPTED)
            raise
        else:
            writer.end(Status.DONE)


@changes_memory
def stop(reply: Message) -> None:
    Message.objects.filter(pk=reply.pk, status=Status.WRITING).update(status=Status.STOPPED, note="", is_waiting=False)


def settle_abandoned(messages: QuerySet[Message]) -> None:
    """A reply whose writer has died would otherwise say that it is being written for ever."""
    unfinished = messages.filter(status=Status.WRITING, at__lt=timezone.now() - GRACE)
    for pk, user_id in unfinished.values_list("pk", "user"):
        with advisory_lock(lock_name(pk)) as taken:
            if taken:
                fail = partial(
                    unfinished.filter(pk=pk).update, status=Status.FAILED, note=INTERRUPTED, is_waiting=False
                )
                change_memories([user_id], fail)
