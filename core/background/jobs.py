"""Pending work, kept as rows. django-q2 drains them, and so does the `work` command.

A handler takes an object's id and does the slow part. It returns a function that stores the result, which
runs under the person's lock in one transaction with the job's completion, or None when there is nothing to store.
"""

import logging
import time
import traceback
from collections.abc import Callable, Iterable, Iterator
from datetime import datetime, timedelta
from functools import partial

from django.db import connection, transaction
from django.db.models import F, QuerySet
from django.utils import timezone
from django.utils.module_loading import autodiscover_modules
from django_q.models import OrmQ
from django_q.tasks import async_task

from core import errors
from core.background import lanes
from core.db.locks import advisory_lock
from core.inference import runtime
from core.memory_lock import change_memory, keeping_slow_answers
from core.models import Job, User
from engines.errors import KithError, NotReadyError
from engines.llm.errors import GaveWayError, ModelError, UnavailableError

Store = Callable[[], object]
Handler = Callable[[int], Store | None]

MAX_ATTEMPTS = 3
# A worker or a database that dies under a job is seldom the job's doing, so that is given more tries.
MAX_INTERRUPTIONS = 12
RETRY_DELAY = timedelta(seconds=30)
DRAIN_SECONDS = 120
MAX_WAKE_UPS = 4

DRAIN = "core.background.jobs.drain"

logger = logging.getLogger(__name__)
_handlers: dict[str, Handler] = {}
_kinds_without_model: set[str] = set()


def handles(kind: str, *, uses_model: bool = True) -> Callable[[Handler], Handler]:
    """Register a handler. Each app keeps its own in `tasks.py`."""

    def register(handler: Handler) -> Handler:
        _handlers[kind] = handler
        if not uses_model:
            _kinds_without_model.add(kind)
        return handler

    return register


@transaction.atomic(savepoint=False)
def enqueue(
    kind: str, user: User, ids: Iterable[int], priority: int = Job.Priority.NORMAL, at: datetime | None = None
) -> None:
    """Ask for work. Asking again for the same object starts its job afresh."""
    run_at = at or timezone.now()
    rows = [Job(user=user, kind=kind, object_id=pk, priority=priority, run_at=run_at) for pk in sorted(set(ids))]
    Job.objects.bulk_create(
        rows,
        update_conflicts=True,
        unique_fields=["kind", "object_id"],
        update_fields=["priority", "run_at", "attempts", "interruptions", "parked", "error", "ticket"],
    )
    if rows and at is None:
        wake_workers()


def retry(jobs: QuerySet[Job]) -> int:
    count = jobs.update(parked=False, attempts=0, interruptions=0, run_at=timezone.now())
    if count:
        wake_workers()
    return count


def resume(user: User | None = None) -> None:
    """Bring forward the jobs that were put off, one person's or all, now that what stopped them may have gone."""
    put_off = Job.objects.filter(parked=False).exclude(error="")
    retry(put_off.filter(user=user) if user else put_off)


@transaction.atomic  # Outside a transaction django-q2 may close the connection, and our locks with it.
def wake_workers() -> None:
    # While Kith is stopped nothing takes these, and a few do as well as many.
    if OrmQ.objects.filter(lock__lte=timezone.now()).count() < MAX_WAKE_UPS:
        async_task(DRAIN)


def drain() -> None:
    """Run what is due. It hands over after a while, so that agents get a turn and no task times out."""
    deadline = time.monotonic() + DRAIN_SECONDS
    while _run_next_due():
        if time.monotonic() > deadline:
            wake_workers()
            return
    runtime.close_judge_when_idle()


def _run_next_due() -> Job | None:
    autodiscover_modules("tasks")
    due = Job.objects.filter(run_at__lte=timezone.now(), parked=False)
    without_model = due.filter(kind__in=_kinds_without_model)
    if due.values_list("kind", flat=True).first() in _kinds_without_model and (job := run_next(without_model)):
        return job
    with lanes.try_lane(lanes.MODEL_JOBS) as is_free:
        job = run_next(due.exclude(kind__in=_kinds_without_model)) if is_free else None
    return job or run_next(without_model)


def finish(jobs: QuerySet[Job]) -> Iterator[Job]:
    """Run all of `jobs` now, due or not, and wait for those that others are running. Yields each try."""
    put_off: list[int] = []
    while (remaining := jobs.filter(parked=False).exclude(pk__in=put_off)).exists():
        if (job := run_next(remaining)) is None:
            time.sleep(0.2)
            continue
        if job.error and job.attempts == 0:
            put_off += [job.pk, *_alike(job).filter(error=job.error).values_list("pk", flat=True)]
        yield job


def run_next(jobs: QuerySet[Job]) -> Job | None:
    """Run the most urgent of `jobs` that nobody else is running, and return it with any error."""
    waiting = jobs.filter(parked=False)
    for pk in waiting.values_list("pk", flat=True)[:20]:
        with advisory_lock(f"job:{pk}") as taken:
            if taken and (job := waiting.filter(pk=pk).first()):
                _run(job)
                return job
    return None


def explain(error: Exception) -> str:
    """A sentence to store and show. An unexpected error's own text may quote a person, so it stays out."""
    if isinstance(error, KithError):
        return str(error)
    if errors.is_disk_full(error):
        return errors.DISK_FULL
    logger.error("%s\n%s", type(error).__name__, "".join(traceback.format_tb(error.__traceback__)))
    return f"Kith ran into an unexpected {type(error).__name__}; its log says where."


def _cause(error: Exception, explanation: str) -> str:
    """For someone other than the job's person. A refusal may quote the name of a file or a project."""
    is_refusal = isinstance(error, KithError) and not isinstance(error, ModelError | NotReadyError)
    return "Kith refused what it was given." if is_refusal else explanation


def _alike(job: Job) -> QuerySet[Job]:
    return Job.objects.filter(user=job.user_id, kind=job.kind, parked=False)


def _run(job: Job) -> None:
    autodiscover_modules("tasks")
    row = Job.objects.filter(pk=job.pk, ticket=job.ticket)
    if job.interruptions >= MAX_INTERRUPTIONS:
        job.error = "This job stopped its worker each time it ran."
        row.update(parked=True, error=job.error, cause=job.error)
        return
    # Counted first and taken back afterwards, so that a job that kills its worker cannot loop.
    job.error = ""
    row.update(interruptions=F("interruptions") + 1)
    link = connection.connection
    try:
        with keeping_slow_answers():
            store = _handlers[job.kind](job.object_id)
            change_memory(job.user_id, partial(_complete, row, store))
    except (UnavailableError, NotReadyError) as error:
        # Not the job's fault, so it waits for as long as it takes.
        seconds = getattr(error, "retry_after", None)
        job.attempts, job.error = 0, str(error)
        run_at = timezone.now() + (timedelta(seconds=seconds) if seconds else RETRY_DELAY)
        failure = "" if isinstance(error, GaveWayError) else job.error
        row.update(interruptions=0, error=failure, cause=failure, run_at=run_at)
        if seconds:  # The rest would only be told the same.
            _alike(job).filter(run_at__lt=run_at).update(error=failure, cause=failure, run_at=run_at)
    except Exception as error:  # One job's failure must not stop the queue.
        if connection.connection is not link or link.closed:  # The job's lock has gone with it.
            raise
        job.attempts, job.error = job.attempts + 1, explain(error)
        run_at = timezone.now() + RETRY_DELAY * 4 ** (job.attempts - 1)
        parked = job.attempts >= MAX_ATTEMPTS
        cause = _cause(error, job.error)
        row.update(attempts=job.attempts, interruptions=0, error=job.error, cause=cause, run_at=run_at, parked=parked)
    except BaseException:  # Nor is being shut down its fault.
        row.update(interruptions=0)
        raise


def _complete(row: QuerySet[Job], store: Store | None) -> None:
    if store:
        store()
    row.delete()
