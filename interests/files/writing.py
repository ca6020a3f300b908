"""The graph, as each of the two files holds it."""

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
    groups = {
        each.slug: Category(each.label, description=each.description)
        for each in concepts.values()
        if each.is_heading and each.description
    }
    placed = Broader.objects.filter(from_concept__user=user).order_by("pk").values_list("from_concept", "to_concept")
    pairs = [(concepts[child], concepts[parent].label) for child, parent in placed]
    has_place = {child.pk for child, _ in pairs}
    pairs += [
        (each, each.category or UNCATEGORISED)
        for each in concepts.values()
        if each.pk not in has_place or slug_of(each.category) == each.slug
    ]
    described = {each.slug: each.description for each in concepts.values()}
    for concept, name in pairs:
        if not concept.expired:
            category = Category(name, description=described.get(slug_of(name), ""))
            groups.setdefault(slug_of(name), category).keywords.append(concept.label)
    order = {each.slug: place for place, each in enumerate(concepts.values())}
    categories = [groups[slug] for slug in sorted(groups, key=lambda slug: order.get(slug, len(order)))]
    history = Graph.objects.filter(user=user).values_list("file_history", flat=True).first() or ""
    directions = [f"{each.concept.label} ({each.reason})" for each in suggestions.suggest(user)]
    return write_listing(Listing(categories, total_sessions(user), history), directions)


def graph_of(user: User) -> dict[str, Any]:
    rows = Concept.objects.filter(user=user).order_by("pk").prefetch_related("broader", "narrower", "related")
    concepts, edges = [each for each in rows if not each.is_heading], list(Edge.objects.filter(user=user))
    ids = {each.pk: _id(each) for each in rows}
    as_of = max((each.weighed_at for each in [*concepts, *edges]), default=timezone.now())
    days = half_life(user)

    def day(moment: datetime) -> str:
        return timezone.localdate(moment, user.profile.zone).isoformat()

    def node(concept: Concept) -> dict[str, Any]:
        own = {name: getattr(concept, name) for name in ("description", "muted", "expired")}
        own["aliases"] = [alias for alias in concept.aliases if alias != ids[concept.pk]]
        return {
            "labels": {"en": concept.label, **concept.translations},
            "category": concept.category,
            "weight": concept.weight_at(as_of, days),
            "lastSeen": day(concept.last_seen),
            "sessionCount": concept.session_count,
            **{
                name: [ids[pk] for pk in sorted(other.pk for other in getattr(concept, name).all())]
                for name in ("broader", "narrower", "related")
            },
            "bandit": {"alpha": concept.alpha, "beta": concept.beta},
            **{name: value for name, value in own.items() if value},
        }

    return {
        "version": 1,
        "meta": {"totalSessions": total_sessions(user), "lastUpdated": day(as_of), "halfLifeDays": round(days)},
        "concepts": {ids[each.pk]: node(each) for each in concepts},
        "edges": [
            {
                "src": ids[each.source_id],
                "tgt": ids[each.target_id],
                "w": each.weight_at(as_of, days),
                "lastSeen": day(each.last_seen),
            }
            for each in edges
        ],
    }


def _id(concept: Concept) -> str:
    return next((alias for alias in concept.aliases if slug_of(alias) == concept.slug), concept.slug)
