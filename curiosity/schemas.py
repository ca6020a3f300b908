from datetime import datetime
from typing import Literal, Self

from django.db.models import QuerySet

from core.schemas import Shape, Success
from curiosity.models import Exploration, Question

StatusFilter = Literal["pending", "answered", "expired", "dismissed", "all"]


class QuestionOut(Shape):
    id: str
    question: str
    asked_at: datetime
    status: str
    seed_memories: list[int]
    seeds: list[str]
    trust_level: str
    autonomy_mode: str
    priority: int
    about: str
    message_id: int
    answer_id: int | None
    notes: str | None

    @classmethod
    def of(cls, question: Question) -> Self:
        memory_ids, quotes = [], []
        for source in question.sources.all():
            memory_ids.append(source.message_id or source.origin_id)
            quotes.append(source.quote)
        own = {
            "id": question.key,
            "question": question.text,
            "seed_memories": memory_ids,
            "seeds": quotes,
            "notes": question.note.text if hasattr(question, "note") else None,
        }
        return cls.model_validate(vars(question) | own)


class Questions(Success):
    questions: list[QuestionOut]

    @classmethod
    def of(cls, questions: QuerySet[Question]) -> Self:
        rows = questions.select_related("note").prefetch_related("sources")
        return cls(questions=[QuestionOut.of(each) for each in rows])


class ExplorationOut(Shape):
    id: int
    topic: str
    status: str
    budget: int
    completion_type: str
    iterations_vs_budget: float | None
    output_density: float | None
    note: str | None

    @classmethod
    def of(cls, run: Exploration) -> Self:
        return cls.model_validate(vars(run) | {"note": run.note.text if run.note else None})
