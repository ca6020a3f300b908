"""The graph, as each of the two files holds it."""

from collections.abc import Iterable
from datetime import datetime
from typing import Any

from django.utils import timezone

from core.models import User
from interests import suggestions
from interests.formats import Category, Listing, write_listing
from interests.models import Broader, Concept, Edge, Graph, half_life, total_sessions
from interests.names import slug_of

UNCATEGORISED = "Other"


def listing_of(user: User) -> str:
    concepts = Concept.objects.filter(user=user).order_by("pk").in_bulk()
    placed = Broader.objects.filter(from_concept__user=user).order_by("pk").values_list("from_concept", "to_concept")
    pairs, has_place = [], set()
    for child, parent in placed:
        pairs.append((concepts[child], concepts[parent].label))
        has_place.add(child)
    groups: dict[str, Category] = {}
    described: dict[str, str] = {}
    order: dict[str, int] = {}
    for place, concept in enumerate(concepts.values()):
        described[concept.slug] = concept.description
        order[concept.slug] = place
        if concept.is_heading and concept.description:
            groups[concept.slug] = Category(concept.label, description=concept.description)
        if concept.pk not in has_place or slug_of(concept.category) == concept.slug:
            pairs.append((concept, concept.category or UNCATEGORISED))
    for concept, name in pairs:
        if not concept.expired:
            category = Category(name, description=described.get(slug_of(name), ""))
            groups.setdefault(slug_of(name), category).keywords.append(concept.label)
    slugs = sorted(groups, key=lambda slug: order.get(slug, len(order)))
    categories = [groups[slug] for slug in slugs]
    history = Graph.objects.filter(user=user).values_list("file_history", flat=True).first() or ""
    directions = [f"{suggestion.concept.label} ({suggestion.reason})" for suggestion in suggestions.suggest(user)]
    return write_listing(Listing(categories, total_sessions(user), history), directions)


def graph_of(user: User) -> dict[str, Any]:
    rows = Concept.objects.filter(user=user).order_by("pk").prefetch_related("broader", "narrower", "related")
    concepts = [concept for concept in rows if not concept.is_heading]
    edges = list(Edge.objects.filter(user=user))
    ids = {concept.pk: _id(concept) for concept in rows}
    weighings = [item.weighed_at for item in [*concepts, *edges]]
    as_of = max(weighings, default=timezone.now())
    days = half_life(user)

    def day(moment: datetime) -> str:
        return timezone.localdate(moment, user.profile.zone).isoformat()

    def ids_of(others: Iterable[Concept]) -> list[str]:
        pks = sorted(other.pk for other in others)
        return [ids[pk] for pk in pks]

    def node(concept: Concept) -> dict[str, Any]:
        fields: dict[str, Any] = {
            "labels": {"en": concept.label, **concept.translations},
            "category": concept.category,
            "weight": concept.weight_at(as_of, days),
            "lastSeen": day(concept.last_seen),
            "sessionCount": concept.session_count,
            "broader": ids_of(concept.broader.all()),
            "narrower": ids_of(concept.narrower.all()),
            "related": ids_of(concept.related.all()),
            "bandit": {"alpha": concept.alpha, "beta": concept.beta},
        }
        for name in ("description", "muted", "expired"):
            if value := getattr(concept, name):
                fields[name] = value
        aliases = [alias for alias in concept.aliases if alias != ids[concept.pk]]
        if aliases:
            fields["aliases"] = aliases
        return fields

    def link(edge: Edge) -> dict[str, Any]:
        return {
            "src": ids[edge.source_id],
            "tgt": ids[edge.target_id],
            "w": edge.weight_at(as_of, days),
            "lastSeen": day(edge.last_seen),
        }

    return {
        "version": 1,
        "meta": {"totalSessions": total_sessions(user), "lastUpdated": day(as_of), "halfLifeDays": round(days)},
        "concepts": {ids[concept.pk]: node(concept) for concept in concepts},
        "edges": [link(edge) for edge in edges],
    }


def _id(concept: Concept) -> str:
    for alias in concept.aliases:
        if slug_of(alias) == concept.slug:
            return str(alias)
    return concept.slug
