"""Facts: in an archive, and as rows of a spreadsheet."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime

from django.db import transaction
from django.utils import timezone

from core import jobs
from core.errors import InvalidError, NotFoundError
from core.ledger import Ledger
from core.models import Job, Project, User
from core.projects import create_project, find_project
from core.tables import Part, Table
from ucm import facts
from ucm.mending import MAY_BE_GARBLED
from ucm.models import UserFact
from ucm.timing import dates_of


@dataclass(frozen=True)
class Listed:
    """`place` says where in its file it stood."""

    place: str
    text: str
    project: str = ""
    at: datetime | None = None


def add_listed(ledger: Ledger, row: Listed) -> None:
    """Decided as for any fact, except that a repeat leaves the known one untouched."""
    facts.require_enabled(ledger.user)
    try:
        text, project = facts.checked_text(row.text), _project(ledger, row.project)
    except InvalidError as refusal:
        ledger.report.skip(row.place, str(refusal))
        return
    # History counts too, or a second run would bring back what a later row replaced.
    same = UserFact.objects.filter(user=ledger.user, project=project, text__iexact=text)
    if (same.exclude(ended_at__lt=row.at) if row.at else same).exists():
        ledger.found(UserFact)
        return
    with transaction.atomic():
        fact, outcome = facts.remember(ledger.user, facts.Statement(text, project, row.at or timezone.now()))
        if outcome == facts.Outcome.REINFORCED:
            transaction.set_rollback(True)
            ledger.found(UserFact)
        else:
            ledger.added([fact])
            if outcome == facts.Outcome.REPLACED:
                ledger.report.changed["facts replaced by newer ones"] += len(fact.replaced)


def _project(ledger: Ledger, name: str) -> Project | None:
    try:
        return find_project(ledger.user, name)
    except NotFoundError:
        ledger.added([project := create_project(ledger.user, name)])
        return project


def _pages(user: User) -> Iterator[tuple[str, str]]:
    own = UserFact.objects.filter(user=user).select_related("project", "user__profile").prefetch_related("sources")
    lines = ["# Facts"]
    for heading, rows in (("True now", own.active()), ("History", own.exclude(pk__in=own.active()))):
        lines += ["", f"## {heading}", ""]
        for fact in rows:
            notes = [dates_of(fact), fact.ended_at and f"ended {fact.day_of(fact.ended_at)}", fact.project]
            lines.append(f"- {fact} ({', '.join(str(note) for note in notes if note)})")
            lines += [f"  - “{' '.join(source.quote.split())}”" for source in fact.sources.all() if source.quote]
    yield "facts.md", "\n".join(lines)


def _queue_mending(ledger: Ledger) -> None:
    """The archive may be from a release that wrote dates into facts."""
    arrived = UserFact.objects.filter(pk__in=ledger.made_earlier(UserFact), text__regex=MAY_BE_GARBLED)
    jobs.enqueue("mend", ledger.user, arrived.values_list("pk", flat=True), Job.Priority.BULK)


PART = Part([Table("facts", UserFact, lambda row: (row.project_id, row.text))], _pages, _queue_mending)
