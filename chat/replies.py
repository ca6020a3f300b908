"""A reply's row while it is being written. Each sentence is saved as it is shown, so a reload loses nothing."""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import timedelta

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from core import jobs
from core.db.locks import advisory_lock
from core.forgetting import hold_memory
from core.models import Message, Passage, Recollection
from core.search.indexing import index
from engines.errors import KithError
from engines.llm.errors import CancelledError

Status = Message.Status

# A new reply has this long to find its writer before it counts as abandoned.
GRACE = timedelta(seconds=10)
STOP_CHECK_SECONDS = 0.25
INTERRUPTED = "Kith was interrupted while writing this, so try again."


class Writer:
    def __init__(self, reply: Message) -> None:
        self.reply = reply
        self._row = Message.objects.filter(pk=reply.pk, status=Status.WRITING)
        self._checked_at = time.monotonic()

    def add(self, sentence: str) -> str:
        if not self._row.update(text=self.reply.text + sentence):
            raise CancelledError
        self.reply.text += sentence
        return sentence

    def is_stopped(self) -> bool:
        if time.monotonic() - self._checked_at < STOP_CHECK_SECONDS:
            return False
        self._checked_at = time.monotonic()
        return not self._row.exists()

    @transaction.atomic
    def remember(self, passages: Sequence[Passage]) -> None:
        """Record what was recalled, and tell the page."""
        if passages:
            hold_memory(self.reply.user_id)
            left = set(Passage.objects.filter(pk__in=[each.pk for each in passages]).values_list("pk", flat=True))
            if self._row.update(note=f"Reading {len(passages)} thing{'s' * (len(passages) > 1)} I remember"):
                Recollection.objects.bulk_create(
                    Recollection(
                        reply=self.reply,
                        content_type_id=each.content_type_id,
                        object_id=each.object_id,
                        passage=each,
                    )
                    for each in passages
                    if each.pk in left
                )

    @transaction.atomic
    def end(self, status: str, note: str = "") -> None:
        hold_memory(self.reply.user_id)
        self._row.update(status=status, note=note, used_documents=self.reply.used_documents)
        if stored := Message.objects.filter(pk=self.reply.pk).first():
            self.reply.status, self.reply.note = stored.status, stored.note
            index(stored.user, [stored])


def reply_for(message: Message) -> Message:
    """The reply to a message. One that failed, or is missing, is begun afresh."""
    replies = message.replies.filter(role=Message.Role.ASSISTANT)
    if reply := replies.exclude(status=Status.FAILED).last():
        return reply
    if failed := replies.last():  # It keeps its place in the conversation.
        failed.recalled.all().delete()
        failed.text, failed.status, failed.note, failed.at = "", Status.WRITING, "Thinking", timezone.now()
        failed.save()
        return failed
    return Message.objects.create(
        user=message.user,
        conversation=message.conversation,
        project=message.project,
        role=Message.Role.ASSISTANT,
        status=Status.WRITING,
        note="Thinking",
        reply_to=message,
    )


@contextmanager
def writing(reply: Message) -> Iterator[Writer | None]:
    """Take the pen, waiting for whoever has it. None if they finished the reply."""
    with advisory_lock(f"reply:{reply.pk}", wait=True):
        stored = Message.objects.filter(pk=reply.pk).values_list("status", "text", "note").first()
        reply.status, reply.text, reply.note = stored or (Status.STOPPED, "", "")
        if reply.status == Status.FAILED:
            raise KithError(reply.note)
        if reply.status != Status.WRITING:
            yield None
            return
        writer, reply.text = Writer(reply), ""
        try:
            yield writer
        except CancelledError:
            writer.end(Status.STOPPED)
        except Exception as error:
            writer.end(Status.FAILED, jobs.explain(error))
            raise
        except BaseException:  # The reader hung up, or the process is ending.
            writer.end(Status.FAILED, INTERRUPTED)
            raise
        else:
            writer.end(Status.DONE)


def stop(reply: Message) -> None:
    Message.objects.filter(pk=reply.pk, status=Status.WRITING).update(status=Status.STOPPED, note="")


def settle_abandoned(messages: QuerySet[Message]) -> None:
    """A reply whose writer has died would otherwise say that it is being written for ever."""
    unfinished = messages.filter(status=Status.WRITING, at__lt=timezone.now() - GRACE)
    for pk in unfinished.values_list("pk", flat=True):
        with advisory_lock(f"reply:{pk}") as taken:
            if taken:
                unfinished.filter(pk=pk).update(status=Status.FAILED, note=INTERRUPTED)
