from datetime import datetime
from typing import Self

from django.utils import timezone

from core.models import User
from core.schemas import Shape
from interests.models import Concept, Edge, half_life
from interests.suggestions import Suggestion


class ConceptOut(Shape):
    id: str
    label: str
    weight: float
    last_seen: datetime
    category: str
    session_count: int
    muted: bool
    alpha: float
    beta: float


class EdgeOut(Shape):
    src: str
    tgt: str
    w: float
    last_seen: datetime


class Interests(Shape):
    concepts: list[ConceptOut]
    edges: list[EdgeOut]

    @classmethod
    def of(cls, user: User, rows: slice = slice(None)) -> Self:
        """Heaviest first. An edge comes with the page that holds its `src`."""
        now, days = timezone.now(), half_life(user)
        concepts = Concept.objects.filter(user=user).current().in_bulk()
        page = sorted(concepts.values(), key=lambda concept: (-concept.weight_at(now, days), concept.pk))[rows]
        shown = []
        for concept in page:
            weight = round(concept.weight_at(now, days), 5)
            shown.append(ConceptOut.model_validate(vars(concept) | {"id": concept.slug, "weight": weight}))
        edges = []
        for edge in Edge.objects.filter(source__in=page):
            if edge.target_id in concepts:
                source, target = concepts[edge.source_id], concepts[edge.target_id]
                weight = round(edge.weight_at(now, days), 5)
                edges.append(EdgeOut(src=source.slug, tgt=target.slug, w=weight, last_seen=edge.last_seen))
        return cls(concepts=shown, edges=edges)


class SuggestionOut(Shape):
    id: str
    label: str
    reason: str


class Suggestions(Shape):
    suggestions: list[SuggestionOut]

    @classmethod
    def of(cls, found: list[Suggestion]) -> Self:
        shown = []
        for suggestion in found:
            concept = suggestion.concept
            shown.append(SuggestionOut(id=concept.slug, label=concept.label, reason=suggestion.reason))
        return cls(suggestions=shown)
