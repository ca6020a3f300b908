"""Adding a file's concepts and links to a person's graph. What is there already is left as it is."""

from datetime import datetime
from typing import Any

import networkx as nx

from core.transfer.ledger import Ledger
from interests.models import MAX_LABEL, Broader, Concept, Edge, Related
from interests.names import slug_of


class Merger:
    def __init__(self, ledger: Ledger) -> None:
        self.ledger, self.user = ledger, ledger.user
        concepts = list(Concept.objects.filter(user=self.user))
        self._named: dict[str, Concept] = {}
        for concept in concepts:
            for alias in concept.aliases:
                self._named[slug_of(alias)] = concept
        for concept in concepts:  # Last, so that a concept's own name wins over another's alias.
            self._named[concept.slug] = concept
        self._tree = nx.DiGraph(list(self._pairs(Broader)))
        self._related = self._pairs(Related)
        self._edges = set(Edge.objects.filter(user=self.user).values_list("source", "target"))
        self.new: set[Concept] = set()
        self._new_edges: dict[tuple[int, int], Edge] = {}

    def find(self, *names: str) -> Concept | None:
        for name in names:
            if concept := self._named.get(slug_of(name)):
                return concept
        return None

    def concept(self, name: str, *other_names: str, **values: Any) -> Concept | None:
        if not self._fits(name, values["label"], values["category"], *values["aliases"]):
            return None
        if (concept := self.find(name, *other_names)) is None:
            return self._create(name, values, counted=True)
        if concept.is_heading and (values["weight"] or values["session_count"]):
            self.ledger.change(concept, **{"expired": False, **values})
            self.new.add(concept)
        else:
            self.ledger.found(Concept)
        return concept

    def heading(self, name: str, aliases: list[str] | None = None) -> Concept | None:
        values = {"label": name, "aliases": aliases or [], "expired": True}
        return (self.find(name) or self._create(name, values, counted=False)) if self._fits(name) else None

    def place(self, child: Concept | None, parent: Concept | None) -> None:
        if not child or not parent or child == parent or self._tree.has_edge(child.pk, parent.pk):
            return
        self._tree.add_nodes_from([child.pk, parent.pk])
        if nx.has_path(self._tree, parent.pk, child.pk):
            self.ledger.report.skip(f"{child} under {parent}", "An interest cannot be placed under a narrower one.")
            return
        self._tree.add_edge(child.pk, parent.pk)
        self.ledger.added([Broader.objects.create(from_concept=child, to_concept=parent)], counted=False)

    def relate(self, one: Concept | None, other: Concept | None) -> None:
        if one and other and one != other:
            for pair in {(one.pk, other.pk), (other.pk, one.pk)} - self._related:
                self._related.add(pair)
                row = Related.objects.create(from_concept_id=pair[0], to_concept_id=pair[1])
                self.ledger.added([row], counted=False)

    def link(self, one: Concept | None, other: Concept | None, weight: float, at: datetime, seen: datetime) -> None:
        """A link that the file repeats adds up."""
        if not one or not other or one == other:
            return
        pair = min(one.pk, other.pk), max(one.pk, other.pk)
        if pair in self._edges:
            self.ledger.found(Edge)
            return
        new = Edge(user=self.user, source_id=pair[0], target_id=pair[1], weighed_at=at, last_seen=seen, by_hand=True)
        edge = self._new_edges.setdefault(pair, new)
        edge.weight, edge.last_seen = edge.weight + weight, max(edge.last_seen, seen)

    def save_links(self) -> None:
        self.ledger.added(Edge.objects.bulk_create(self._new_edges.values(), batch_size=1000))

    def _fits(self, name: str, *texts: str) -> bool:
        if not (fits := bool(slug_of(name)) and all(len(text) <= MAX_LABEL for text in (name, *texts))):
            self.ledger.report.skip(name, f"A name needs a letter or digit, and has up to {MAX_LABEL} characters.")
        return fits

    def _create(self, name: str, values: dict[str, Any], *, counted: bool) -> Concept:
        concept = Concept.objects.create(user=self.user, slug=slug_of(name), by_hand=True, **values)
        self.new.add(concept)
        self._named[concept.slug] = concept
        for alias in concept.aliases:
            self._named.setdefault(slug_of(alias), concept)
        self.ledger.added([concept], counted=counted)
        return concept

    def _pairs(self, through: Any) -> set[tuple[int, int]]:
        return set(through.objects.filter(from_concept__user=self.user).values_list("from_concept", "to_concept"))
