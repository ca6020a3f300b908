"""The interest graph in an archive."""

import json
from collections.abc import Iterator

from django.db.models import Model, Q
from pydantic import TypeAdapter

from core.models import Message, User
from core.transfer.tables import Part, Table, always
from interests import files
from interests.models import Bookmark, Broader, Concept, Edge, Graph, Related

TRANSLATIONS = TypeAdapter(dict[str, str])


def _pages(user: User) -> Iterator[tuple[str, str]]:
    yield "user-interests.md", files.listing_of(user)
    yield "interest-graph.json", json.dumps(files.graph_of(user), ensure_ascii=False, indent=2)


def _order_ends(edge: Edge) -> None:
    edge.source_id, edge.target_id = sorted([edge.source_id, edge.target_id])


def _relation(name: str, through: type[Model], part_of: str = "") -> Table:
    return Table(
        name,
        through,
        lambda row: (row.from_concept_id, row.to_concept_id),
        owned_by=lambda user: Q(from_concept__user=user),
        part_of=part_of,
    )


PART = Part(
    [
        Table("interest-settings", Graph, omit=["file_digest", "file_keywords"], gives_way=always),
        Table(
            "interests",
            Concept,
            lambda row: row.slug,
            adjust=lambda row: TRANSLATIONS.validate_python(row.translations),
        ),
        # Only new interests are placed, so that merging two graphs cannot make a cycle.
        _relation("interests-broader", Broader, part_of="from_concept"),
        _relation("interests-related", Related),
        Table("interest-links", Edge, lambda row: (row.source_id, row.target_id), adjust=_order_ends),
        Table("interest-bookmarks", Bookmark, lambda row: row.conversation_id, marks={"read_to": Message}),
    ],
    _pages,
)
