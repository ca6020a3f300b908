"""Learning from an import: ordinary jobs, behind all others, newest first."""

from itertools import islice

from django.db import transaction
from django.db.models import Count, Exists, OuterRef, Q, QuerySet, Sum
from django.utils import timezone

from archive.models import Import, Lesson
from core import jobs
from core.db.locks import lock_until_commit
from core.models import Job, Message
from core.schemas import Shape

# Behind embedding too, which takes minutes where this can take days.
PRIORITY = Job.Priority.BULK + 10


class Progress(Shape):
    """In jobs: one for each of the person's messages, and one for each conversation."""

    total: int
    held: int
    queued: int
    failed: int
    model_calls: int

    @property
    def done(self) -> int:
        return self.total - self.held - self.queued - self.failed


def progress(batch: Import) -> Progress:
    """`model_calls` estimates what is left. It errs high, since a message with no fact in it needs no call."""
    own = Job.objects.filter(kind=OuterRef("kind"), object_id=OuterRef("object_id"))
    held, queued = Q(held=True), Q(Exists(own.filter(parked=False)), held=False)
    counts = _wanted(batch).aggregate(
        total=Count("pk"),
        waiting=Count("pk", filter=held),
        queued=Count("pk", filter=queued),
        failed=Count("pk", filter=Q(Exists(own.filter(parked=True)), held=False)),
        model_calls=Sum("calls", filter=held | queued, default=0),
    )
    return Progress(held=counts.pop("waiting"), **counts)


@transaction.atomic
def start(batch: Import) -> None:
    """Start or resume. What the person has switched off stays held, for when they switch it on."""
    lock_until_commit(f"learning:{batch.pk}")
    held = _wanted(batch).filter(held=True)
    if not Import.objects.filter(pk=batch.pk, status=Import.Status.DONE).exists() or not held.exists():
        return
    Message.objects.filter(pk__in=batch.lessons.filter(kind="facts").values("object_id"), learn=False).update(
        learn=True
    )
    # Jobs of one priority run in the order of their ids.
    due, user = timezone.now(), batch.user
    rows = held.order_by("-at", "pk").values_list("kind", "object_id").iterator(2000)
    while chunk := [
        Job(user=user, kind=kind, object_id=pk, priority=PRIORITY, run_at=due) for kind, pk in islice(rows, 2000)
    ]:
        Job.objects.bulk_create(chunk, ignore_conflicts=True)
    held.update(held=False)
    jobs.wake_workers()


@transaction.atomic
def pause(batch: Import) -> None:
    lock_until_commit(f"learning:{batch.pk}")
    for kind in ("facts", "interests"):
        lessons = batch.lessons.filter(kind=kind)
        # A job that the chat has since asked for is no longer the import's.
        queued = Job.objects.filter(
            kind=kind, object_id__in=lessons.values("object_id"), priority__gte=Job.Priority.BULK
        )
        lessons.filter(object_id__in=queued.values("object_id")).update(held=True)
        queued.delete()


def _wanted(batch: Import) -> QuerySet[Lesson]:
    profile = batch.user.profile
    switches = {"facts": profile.learns_facts, "interests": profile.interests}
    return batch.lessons.filter(kind__in=[kind for kind, on in switches.items() if on])
