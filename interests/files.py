"""`user-interests.md` and `interest-graph.json`, in and out."""

import hashlib
from collections.abc import Container
from datetime import date, datetime, time
from itertools import pairwise
from typing import Any

from django.db import transaction
from django.utils import timezone

from core.forgetting import hold_memory
from core.ledger import Ledger, Report
from core.models import User
from engines.files import fingerprint
from interests import suggestions
from interests.formats import Category, GraphFile, Listing, read_listing, write_listing
from interests.merging import Broader, Merger, is_heading
from interests.models import MAX_LABEL, Bookmark, Concept, Edge, Graph, half_life
from interests.names import slug_of, usual_name

UNCATEGORISED = "Other"


def add_listing(ledger: Ledger, listing: Listing, seen_before: Container[str] = ()) -> None:
    """A keyword whose fingerprint was `seen_before` is not made again: it has since been forgotten or has faded."""
    merger, now = Merger(ledger), timezone.now()
    for category in listing.categories:
        concepts = []
        for keyword in category.keywords:
            usual = slug_of(usual_name(keyword))
            if _mark(keyword) not in seen_before or merger.find(keyword, usual):
                aliases = [usual] if usual != slug_of(keyword) else []
                values = {"label": keyword, "aliases": aliases, "weight": 1, "session_count": 1}
                values |= {"category": category.name[:MAX_LABEL], "weighed_at": now, "last_seen": now}
                concepts.append(merger.concept(keyword, usual, **values))
        if (heading := merger.heading(category.name)) and category.description:
            ledger.change(heading, counted=False, description=category.description)
        for concept in concepts:
            merger.place(concept, heading)
        for one, other in pairwise(concepts):
            merger.link(one, other, 1, now, now)
    merger.save_links()
    for number in listing.unread:
        ledger.report.skip(f"line {number}", "It is neither a keyword nor a description under a “## Category”.")
    _note(ledger, listing.sessions, **({"file_history": listing.history} if listing.history else {}))


def add_graph(ledger: Ledger, file: GraphFile) -> None:
    merger, zone = Merger(ledger), ledger.user.profile.zone

    def moment(day: date | None, otherwise: datetime) -> datetime:
        return datetime.combine(day, time(12), zone) if day else otherwise

    def named(key: str) -> Concept | None:
        return merger.heading(key, _spelling(key))

    weighed_at = moment(file.meta.last_updated, timezone.now())
    for key, node in file.concepts.items():
        labels = {language.lower(): label for language, label in node.labels.items()}
        merger.concept(
            key,
            label=labels.pop("en", "") or next(iter(labels.values()), key),
            translations=labels,
            aliases=[*_spelling(key), *node.aliases],
            weighed_at=weighed_at,
            last_seen=moment(node.last_seen, weighed_at),
            **node.model_dump(include={"category", "weight", "session_count", "description", "muted", "expired"}),
            **node.bandit.model_dump(),
        )
    for key, node in file.concepts.items():
        concept = merger.find(key)
        for other in node.broader:
            merger.place(concept, named(other))
        for other in node.narrower:
            merger.place(named(other), concept)
        for other in node.related:
            merger.relate(concept, named(other))
    for edge in file.edges:
        merger.link(named(edge.src), named(edge.tgt), edge.w, weighed_at, moment(edge.last_seen, weighed_at))
    merger.save_links()
    days = file.meta.half_life_days
    _note(ledger, file.meta.total_sessions, **({"half_life": days} if days not in (0, half_life(ledger.user)) else {}))


@transaction.atomic
def sync_listing(user: User, text: str) -> Report | None:
    """Follow the edits to a file that was read before. None if there are none."""
    hold_memory(user.pk)
    graph, digest = Graph.objects.get_or_create(user=user)[0], hashlib.sha256(text.encode()).hexdigest()
    if graph.file_digest == digest:
        return None
    ledger, listing = Ledger(user), read_listing(text)
    before = set(graph.file_keywords)
    after = {_mark(keyword) for category in listing.categories for keyword in category.keywords}
    for concept in Concept.objects.filter(user=user):
        marks = set(map(_mark, [concept.slug, *concept.aliases]))
        if marks & (after - before) and concept.expired and not is_heading(concept):
            ledger.change(concept, expired=False)
        elif marks & before and not marks & after and not concept.sources.exists():  # Only the file spoke for it.
            ledger.change(concept, expired=True)
    add_listing(ledger, listing, before)
    Graph.objects.filter(user=user).update(file_digest=digest, file_keywords=sorted(after))
    return ledger.report


def listing_of(user: User) -> str:
    concepts = Concept.objects.filter(user=user).order_by("pk").in_bulk()
    groups = {
        each.slug: Category(each.label, description=each.description)
        for each in concepts.values()
        if is_heading(each) and each.description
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
    return write_listing(Listing(categories, _sessions(user), history), directions)


def graph_of(user: User) -> dict[str, Any]:
    rows = Concept.objects.filter(user=user).order_by("pk").prefetch_related("broader", "narrower", "related")
    concepts, edges = [each for each in rows if not is_heading(each)], list(Edge.objects.filter(user=user))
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
        "meta": {"totalSessions": _sessions(user), "lastUpdated": day(as_of), "halfLifeDays": round(days)},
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


def _spelling(key: str) -> list[str]:
    """An id that is not a slug, such as `node.js`, is kept as an alias and written back."""
    return [key] if key != slug_of(key) else []


def _id(concept: Concept) -> str:
    return next((alias for alias in concept.aliases if slug_of(alias) == concept.slug), concept.slug)


def _mark(name: str) -> str:
    return fingerprint(slug_of(name))


def _sessions(user: User) -> int:
    imported = Graph.objects.filter(user=user).values_list("imported_sessions", flat=True).first() or 0
    return imported + Bookmark.objects.filter(user=user).count()


def _note(ledger: Ledger, sessions: int, **settings: Any) -> None:
    graph, _ = Graph.objects.get_or_create(user=ledger.user)
    missing = max(sessions - _sessions(ledger.user), 0)
    ledger.change(graph, counted=False, imported_sessions=graph.imported_sessions + missing, **settings)
