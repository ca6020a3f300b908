"""The shapes that the API and the commands' --json share."""

from datetime import datetime
from typing import Annotated, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, Field
from pydantic.alias_generators import to_camel

from core.models import Kind, Message, Source
from core.search.query import Hit
from engines.text.cleaning import storable


def _plausible(moment: datetime) -> datetime:
    if not 1900 <= moment.year <= 2200:
        raise ValueError("the year must be between 1900 and 2200")
    return moment


Text = Annotated[str, AfterValidator(storable)]
Moment = Annotated[datetime, AfterValidator(_plausible)]


class Shape(BaseModel):
    model_config = ConfigDict(
        alias_generator=to_camel, populate_by_name=True, from_attributes=True, coerce_numbers_to_str=True
    )


class Success(Shape):
    success: bool = True


class Failure(Shape):
    success: bool = False
    error: str


class Page(Shape):
    limit: int = Field(100, ge=1, le=1000)
    offset: int = Field(0, ge=0, le=2**31)

    @property
    def rows(self) -> slice:
        return slice(self.offset, self.offset + self.limit)


class SourceOut(Shape):
    message_id: int | None
    external_id: str | None
    quote: str

    @classmethod
    def of(cls, source: Source) -> Self:
        external_id = source.message.external_id if source.message else None
        return cls(message_id=source.message_id, external_id=external_id or None, quote=source.quote)


class ProjectOut(Shape):
    id: int
    name: str


class Projects(Shape):
    projects: list[ProjectOut]


class OneProject(Shape):
    project: ProjectOut


class ResultOut(Shape):
    id: int
    kind: str
    text: str
    at: datetime
    score: float
    external_id: str | None
    title: str
    outdated: bool


class Results(Shape):
    results: list[ResultOut]

    @classmethod
    def of(cls, hits: list[Hit]) -> Self:
        ids = [hit.passage.object_id for hit in hits if hit.passage.kind == Kind.MESSAGE]
        rows = Message.objects.filter(pk__in=ids).order_by().values_list("pk", "external_id", "outdated")
        details = {}
        for pk, external_id, outdated in rows:
            details[Kind.MESSAGE.value, pk] = (external_id, outdated)
        results = []
        for hit in hits:
            external_id, outdated = details.get((hit.passage.kind, hit.passage.object_id), ("", False))
            results.append(cls._result(hit, external_id, outdated))
        return cls(results=results)

    @staticmethod
    def _result(hit: Hit, external_id: str, outdated: bool) -> ResultOut:
        passage = hit.passage
        return ResultOut(
            id=passage.object_id,
            kind=passage.kind,
            text=passage.text,
            at=passage.at,
            score=round(hit.score, 4),
            external_id=external_id or None,
            title=passage.title,
            outdated=outdated,
        )
