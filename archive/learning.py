"""Learning from an import: ordinary jobs, behind all others, newest first."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import islice

from django.db.models import Count, Exists, OuterRef, Q, QuerySet, Sum
from django.utils import timezone

from archive.models import Import, Lesson
from core.background import jobs
from core.memory_lock import changes_memory
from core.models import Job, Message, User
from core.schemas import Shape

CHUNK = 2000


class Progress(Shape):
    """In jobs: one for each of the person's messages, and one for each conversation."""

    total: int = 0
    held: int = 0
    queued: int = 0
    failed: int = 0
    model_calls: int = 0

    @property
    def done(self) -> int:
        return self.total - self.held - self.queued - self.failed


def progress(batches: Sequence[Import]) -> defaultdict[int, Progress]:
    """Of one person's imports, by id. `model_calls` errs high, since a message with no fact in it needs no call."""
    own = Job.objects.filter(kind=OuterRef("kind"), object_id=OuterRef("object_id"))
    held, queued = Q(held=True), Q(Exists(own.filter(parked=False)), held=False)
    lessons = Lesson.objects.filter(batch__in=batches, kind__in=_switched_on(batches[0].user) if batches else [])
    rows = lessons.values("batch").annotate(
        total=Count("pk"),
        waiting=Count("pk", filter=held),
        queued=Count("pk", filter=queued),
        failed=Count("pk", filter=Q(Exists(own.filter(parked=True)), held=False)),
        model_calls=Sum("calls", filter=held | queued, default=0),
    )
    by_import: defaultdict[int, Progress] = defaultdict(Progress)
    for row in rows:
        by_import[row["batch"]] = Progress.model_validate({**row, "held": row["waiting"]})
    return by_import


@changes_memory
def start(batch: Import) -> None:
    """Start or resume. What the person has switched off stays held, for when they switch it on."""
    held = batch.lessons.filter(kind__in=_switched_on(batch.user), held=True)
    if not Import.objects.filter(pk=batch.pk, status=Import.Status.DONE).exists() or not held.exists():
        return
    for ids in _ids(batch.lessons.filter(kind="facts", held=True)):
        Message.objects.filter(pk__in=ids, learn=False).update(learn=True)
    # Jobs that are equally urgent run in the order of their ids.
    rows = held.order_by("-at", "pk").values_list("kind", "object_id").iterator(CHUNK)
    shared = {"user": batch.user, "priority": Job.Priority.IMPORT, "run_at": timezone.now()}
    while chunk := list(islice(rows, CHUNK)):
        new_jobs = [Job(kind=kind, object_id=pk, **shared) for kind, pk in chunk]
        Job.objects.bulk_create(new_jobs, ignore_conflicts=True)
    held.update(held=False)
    jobs.wake_workers()


@changes_memory
def pause(batch: Import) -> None:
    for kind in ("facts", "interests"):
        for ids in _ids(batch.lessons.filter(kind=kind, held=False)):
            # A job that the chat has since asked for is no longer the import's.
            queued = Job.objects.filter(kind=kind, object_id__in=ids, priority__gte=Job.Priority.BULK)
            unlearned = list(queued.values_list("object_id", flat=True))
            batch.lessons.filter(kind=kind, object_id__in=unlearned).update(held=True)
            queued.delete()


def _ids(lessons: QuerySet[Lesson]) -> list[list[int]]:
    """Lists, not subqueries: tables that were just filled have no statistics, and PostgreSQL joins them row by row."""
    ids = list(lessons.values_list("object_id", flat=True))
    return [ids[start : start + CHUNK] for start in range(0, len(ids), CHUNK)]


def _switched_on(user: User) -> list[str]:
    kinds = []
    if user.profile.learns_facts:
        kinds.append("facts")
    if user.profile.interests:
        kinds.append("interests")
    return kinds
