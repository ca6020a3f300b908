from collections.abc import Iterable
from datetime import date, datetime
from typing import Literal, Self

from django.db.models import Prefetch, prefetch_related_objects

from core.models import User
from core.schemas import Shape, SourceOut
from ucm.facts import Outcome
from ucm.models import Mention, Person, UserFact

StatusFilter = Literal["active", "replaced", "expired", "review", "all"]


class FactOut(Shape):
    id: int
    text: str
    project: str | None
    status: str
    sources: list[SourceOut]
    confidence: float
    pinned: bool
    review: str | None
    said_at: datetime
    happened_on: date | None
    ended_at: datetime | None
    replaced_by: int | None
    happened_by: date | None = None
    expires_at: datetime | None = None
    standing: bool = False
    conflicts_with: int | None = None
    origin: str | None = None

    @classmethod
    def of(cls, fact: UserFact) -> Self:
        sources = []
        for source in fact.sources.all():
            if source.message_id:
                sources.append(SourceOut.of(source))
        return cls(
            id=fact.pk,
            text=fact.text,
            project=fact.project.name if fact.project else None,
            status=fact.current_status,
            sources=sources,
            confidence=round(fact.confidence, 3),
            pinned=fact.pinned,
            review=fact.review or None,
            said_at=fact.said_at,
            happened_on=fact.happened_on,
            ended_at=fact.ended_at,
            replaced_by=fact.replaced_by_id,
            happened_by=fact.happened_by,
            expires_at=fact.expires_at,
            standing=fact.standing,
            conflicts_with=fact.conflicts_with_id,
            origin=fact.origin or None,
        )


class Facts(Shape):
    facts: list[FactOut]

    @classmethod
    def of(cls, facts: Iterable[UserFact]) -> Self:
        facts = list(facts)
        prefetch_related_objects(facts, "project", "sources__message")
        return cls(facts=[FactOut.of(fact) for fact in facts])


class Remembered(Shape):
    fact: FactOut
    outcome: Outcome


class KnownOut(Shape):
    id: int
    text: str


class PersonOut(Shape):
    id: int
    name: str
    aliases: list[str]
    kind: str
    relation: str | None
    facts: list[KnownOut]
    may_be: int | None

    @classmethod
    def of(cls, person: Person) -> Self:
        known = {}
        for mention in person.mentions.all():
            if fact := mention.fact:
                known[fact.pk] = KnownOut(id=fact.pk, text=fact.text)
        return cls(
            id=person.pk,
            name=person.called,
            aliases=person.aliases,
            kind=person.kind,
            relation=person.relation or None,
            facts=list(known.values()),
            may_be=person.may_be_id,
        )


class People(Shape):
    people: list[PersonOut]

    @classmethod
    def of(cls, user: User) -> Self:
        in_facts = Mention.objects.filter(fact__in=UserFact.objects.filter(user=user).active()).select_related("fact")
        people = Person.objects.filter(user=user).prefetch_related(Prefetch("mentions", in_facts))
        return cls(people=[PersonOut.of(person) for person in people])
