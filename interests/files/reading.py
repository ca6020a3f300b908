"""What a file says about interests goes into the graph."""

import hashlib
from collections.abc import Container
from datetime import date, datetime, time
from itertools import pairwise
from typing import Any

from django.utils import timezone

from core.memory_lock import changes_memory
from core.models import User
from core.transfer.ledger import Ledger, Report
from engines.files import fingerprint
from interests.files.merger import Merger
from interests.formats import GraphFile, Listing, read_listing
from interests.models import MAX_LABEL, Concept, Graph, half_life, total_sessions
from interests.names import slug_of, usual_name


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
            # Kith writes a list in its own order, which must not link what was here already.
            if one in merger.new or other in merger.new:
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


@changes_memory
def sync_listing(user: User, text: str) -> Report | None:
    """Follow the edits to a file that was read before. None if there are none."""
    graph, digest = Graph.objects.get_or_create(user=user)[0], hashlib.sha256(text.encode()).hexdigest()
    if graph.file_digest == digest:
        return None
    ledger, listing = Ledger(user), read_listing(text)
    before = set(graph.file_keywords)
    after = set()
    for category in listing.categories:
        for keyword in category.keywords:
            after.add(_mark(keyword))
    for concept in Concept.objects.filter(user=user):
        marks = set(map(_mark, [concept.slug, *concept.aliases]))
        if marks & (after - before) and concept.expired and not concept.is_heading:
            ledger.change(concept, expired=False)
        elif marks & before and not marks & after and not concept.sources.exists():  # Only the file spoke for it.
            ledger.change(concept, expired=True)
    add_listing(ledger, listing, before)
    Graph.objects.filter(user=user).update(file_digest=digest, file_keywords=sorted(after))
    return ledger.report


def _spelling(key: str) -> list[str]:
    """An id that is not a slug, such as `node.js`, is kept as an alias and written back."""
    return [key] if key != slug_of(key) else []


def _mark(name: str) -> str:
    return fingerprint(slug_of(name))


def _note(ledger: Ledger, sessions: int, **settings: Any) -> None:
    graph, _ = Graph.objects.get_or_create(user=ledger.user)
    missing = max(sessions - total_sessions(ledger.user), 0)
    ledger.change(graph, counted=False, imported_sessions=graph.imported_sessions + missing, **settings)
