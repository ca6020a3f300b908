from collections.abc import Iterator
from datetime import timedelta

from django.contrib.admin.models import LogEntry
from django.contrib.sessions.models import Session
from django.db.models import QuerySet
from django.utils import timezone
from django_q.models import Failure

from core.background import agents, jobs
from core.models import AgentRun, Attempt, AuditEvent, ModelCall, SignInLink, User
from core.search.indexing import embed_batch
from core.summaries.keeping import summarise_next

KEEP_AUDIT, KEEP_RUNS = timedelta(days=180), timedelta(days=30)

jobs.handles("embed", uses_model=False)(embed_batch)
jobs.handles("summary")(summarise_next)


@agents.register("housekeeping", minutes=24 * 60)
def prune_records(people: QuerySet[User], force: bool) -> Iterator[agents.Visit]:
    """Deletes old audit events, run records and expired sign-ins."""
    now = timezone.now()
    AuditEvent.objects.filter(at__lt=now - KEEP_AUDIT).delete()
    LogEntry.objects.filter(action_time__lt=now - KEEP_AUDIT).delete()
    ModelCall.objects.filter(at__lt=now - KEEP_RUNS).delete()
    AgentRun.objects.filter(started_at__lt=now - KEEP_RUNS).delete()
    Failure.objects.filter(started__lt=now - KEEP_RUNS).delete()
    Attempt.objects.filter(at__lt=now - timedelta(hours=1)).delete()
    SignInLink.objects.filter(expires_at__lt=now).delete()
    Session.objects.filter(expire_date__lt=now).delete()
    yield from ()
