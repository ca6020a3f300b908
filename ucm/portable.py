"""Facts and people in an archive, and facts as rows of a spreadsheet."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, datetime

from django.db import transaction
from django.utils import timezone
from pydantic import StrictStr, TypeAdapter

from core.background import jobs
from core.errors import InvalidError, NotFoundError
from core.models import Job, Message, Project, User
from core.search.indexing import index, think_ahead_about
from core.talk.projects import create_project, find_project
from core.transfer.ledger import Ledger
from core.transfer.tables import Part, Table
from engines.text.cleaning import clip, storable
from engines.text.secret_shapes import hide_secrets
from ucm import facts
from ucm.mending import MAY_BE_GARBLED
from ucm.models import MAX_LENGTH, Mention, Person, UserFact
from ucm.people import entries, timeline
from ucm.timing import GRACE, Timing, dates_of


@dataclass(frozen=True)
class Listed:
    """`place` says where in its file it stood."""

    place: str
    text: str
    project: str = ""
    at: datetime | None = None
    origin: str = ""


@dataclass(frozen=True)
class Planned:
    """An event of a calendar."""

    text: str
    first: date
    last: date
    origin: str
    is_yearly: bool = False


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
    if known := (same.exclude(ended_at__lt=row.at) if row.at else same).first():
        ledger.found(UserFact)
        ledger.lean_on(UserFact, [known.pk])
        return
    statement = facts.Statement(text, project, row.at or timezone.now(), origin=row.origin)
    with transaction.atomic():
        fact, outcome = facts.remember(ledger.user, statement)
        if outcome == facts.Outcome.REINFORCED:
            transaction.set_rollback(True)
            ledger.found(UserFact)
        else:
            ledger.added([fact])
            if outcome == facts.Outcome.REPLACED:
                ledger.report.changed["facts replaced by newer ones"] += len(fact.replaced)


def add_planned(ledger: Ledger, event: Planned) -> None:
    """A calendar knows its dates, and two visits to the dentist are both true, so the judge is not asked."""
    facts.require_enabled(ledger.user)
    text = clip(hide_secrets(storable(event.text)), MAX_LENGTH)
    if known := UserFact.objects.filter(user=ledger.user, text=text).first():
        ledger.found(UserFact)
        ledger.lean_on(UserFact, [known.pk])
        return
    think_ahead_about([text])
    fact = UserFact(user=ledger.user, text=text, origin=event.origin[:300], by_hand=True)
    if event.is_yearly:
        fact.yearly_on = event.first
    else:
        Timing((event.first, event.last), event.last + GRACE).put_on(fact, ledger.user.profile.zone)
    fact.save()
    index(ledger.user, [fact])
    ledger.added([fact])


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
            lines += _lines_for(fact)
    yield "facts.md", "\n".join(lines)
    yield "people.md", "\n".join(_people_page(user))


def _lines_for(fact: UserFact) -> list[str]:
    notes = [dates_of(fact)]
    if fact.ended_at:
        notes.append(f"ended {fact.day_of(fact.ended_at)}")
    if fact.project:
        notes.append(str(fact.project))
    lines = [f"- {fact} ({', '.join(notes)})"]
    for source in fact.sources.all():
        if source.quote:
            quote = " ".join(source.quote.split())
            lines.append(f"  - “{quote}”")
    return lines


def _people_page(user: User) -> Iterator[str]:
    yield "# People, pets and places"
    for person in Person.objects.filter(user=user):
        yield f"\n## {person}\n"
        for line in timeline.lines_of(person):
            said = f"“{line.quote}”" if line.quote else ""
            yield f"- {line.mention.at:%Y-%m-%d} {line.fact or ''} {said}".rstrip()


def _bring_up_to_date(ledger: Ledger) -> None:
    """The archive may be from a release that wrote dates into facts, and knew nothing of people."""
    user, arrived = ledger.user, UserFact.objects.filter(pk__in=ledger.made_earlier(UserFact))
    garbled = arrived.filter(text__regex=MAY_BE_GARBLED)
    jobs.enqueue("mend", user, garbled.values_list("pk", flat=True), Job.Priority.BULK)
    if ledger.made_earlier(Mention):
        entries.refresh(Person.objects.filter(user=user).values_list("pk", flat=True))
        return
    said = Message.objects.learnable().by_person().filter(pk__in=ledger.made_earlier(Message))
    jobs.enqueue("people-in-message", user, said.values_list("pk", flat=True), Job.Priority.IMPORT)
    jobs.enqueue("people-in-fact", user, arrived.values_list("pk", flat=True), Job.Priority.IMPORT)


def _check_words(*lists: object) -> None:
    TypeAdapter(tuple[list[StrictStr], ...]).validate_python(lists)


PART = Part(
    [
        Table("facts", UserFact, lambda row: (row.project_id, row.text)),
        Table(
            "people",
            Person,
            lambda row: (row.kind, row.name, row.role),
            adjust=lambda row: _check_words(row.heard_names, row.heard_relations),
        ),
        Table(
            "mentions",
            Mention,
            lambda row: (row.message_id, row.fact_id, row.names, row.relation),
            adjust=lambda row: _check_words(row.names),
        ),
    ],
    _pages,
    _bring_up_to_date,
)
