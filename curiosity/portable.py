"""Questions, notes and their settings: in an archive, and as `curiosity.json`."""

from collections.abc import Iterator
from typing import Annotated, Any

from pydantic import BeforeValidator, Field, TypeAdapter

from core.background import jobs
from core.models import TrustLevel, User
from core.portable import page_name
from core.transfer.foreign import Foreign
from core.transfer.ledger import Ledger
from core.transfer.tables import Part, Table, always
from curiosity.findings import ExplorationStep
from curiosity.models import Exploration, Note, Preferences, Question, Template

AnyCase = BeforeValidator(lambda value: str(value).strip().lower().replace("-", "_").replace(" ", "_"))


class Settings(Foreign):
    """Whatever the file leaves out stays as it is."""

    max_open_questions: int | None = Field(None, ge=0)
    research_mode: Annotated[Preferences.Research | None, AnyCase] = None
    inactivity_threshold_seconds: int | None = Field(None, ge=0, lt=2**31)
    question_topics: list[str] | str | None = None
    min_trust_level: Annotated[TrustLevel | None, AnyCase] = None


def apply_settings(ledger: Ledger, given: Settings) -> None:
    topics = given.question_topics
    values: dict[str, Any] = {
        "research_mode": given.research_mode,
        "idle_seconds": given.inactivity_threshold_seconds,
        "topics": "\n".join(topics) if isinstance(topics, list) else topics,
        "min_trust_level": given.min_trust_level,
    }
    preferences, _ = Preferences.objects.get_or_create(user=ledger.user)
    changes = {name: value for name, value in values.items() if value is not None}
    ledger.change(preferences, **changes)
    if given.max_open_questions is not None:  # It sets no cap, but 0 means off.
        ledger.change(ledger.user.profile, questions=given.max_open_questions > 0)


def _pages(user: User) -> Iterator[tuple[str, str]]:
    blocks = ["# Questions"]
    for question in Question.objects.filter(user=user).select_related("answer"):
        blocks.append(f"## {question.asked_at:%Y-%m-%d}, {question.status}\n\n{question}")
        if question.answer:
            blocks.append(f"**Your answer:** {question.answer.text}")
    yield "questions.md", "\n\n".join(blocks)
    for number, note in enumerate(Note.objects.filter(user=user).order_by("pk"), 1):
        yield page_name("notes", number, note.title), f"# {note}\n\n*Model-written.*\n\n{note.text}"


def _carry_on(ledger: Ledger) -> None:
    running = Exploration.objects.filter(pk__in=ledger.made_earlier(Exploration), status=Exploration.Status.RUNNING)
    jobs.enqueue("explore", ledger.user, running.values_list("pk", flat=True))


PART = Part(
    [
        Table("question-settings", Preferences, gives_way=always),
        Table("templates", Template, lambda row: (row.purpose, row.name), gives_way=lambda row: not row.trials),
        Table("questions", Question, lambda row: row.key),
        Table("notes", Note, lambda row: row.question_id or (row.title, row.created_at.timestamp())),
        Table(
            "explorations",
            Exploration,
            lambda row: (row.topic, row.started_at.timestamp()),
            adjust=lambda row: TypeAdapter(list[ExplorationStep]).validate_python(row.steps),
        ),
    ],
    _pages,
    _carry_on,
)
