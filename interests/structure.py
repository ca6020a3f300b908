"""The graph's shape: communities, and bridges between interests that never met."""

from dataclasses import dataclass

import networkx as nx
from django.db.models import Q
from django.utils import timezone

from core.models import User
from core.scoring.decay import fading
from interests.graph import SUGGESTED_FROM
from interests.models import Broader, Concept, Edge, Related, half_life

# Bridges are looked for among this many of the strongest interests.
BRIDGED = 80
RELATION_WEIGHT = 0.5


@dataclass(frozen=True)
class Bridge:
    one: Concept
    other: Concept
    through: Concept
    # Both links come from conversations, and not from a list or a category.
    was_discussed: bool = False

    @property
    def reason(self) -> str:
        if not self.was_discussed:
            return f"Both are linked to {self.through}, but not to each other."
        return f"Both came up with {self.through}, but never with each other."


def network(user: User, most: int | None = None) -> nx.Graph:
    """The nodes are concepts, or the `most` strongest. They and the edges carry today's `weight`."""
    now, days = timezone.now(), half_life(user)
    current = Concept.objects.filter(user=user).current()
    weights = {}
    for pk, weight, weighed_at in current.values_list("pk", "weight", "weighed_at"):
        weights[pk] = weight * fading(weighed_at, now, days)
    concepts = current.in_bulk(sorted(weights, key=lambda pk: (-weights[pk], pk))[:most])
    graph = nx.Graph()
    for _, concept in sorted(concepts.items()):
        graph.add_node(concept, weight=concept.weight_at(now, days))
    for relation in (Broader, Related):
        for one, other in relation.objects.filter(from_concept__user=user).values_list("from_concept", "to_concept"):
            if one in concepts and other in concepts and one != other:
                graph.add_edge(concepts[one], concepts[other], weight=RELATION_WEIGHT, was_discussed=False)
    for edge in Edge.objects.filter(user=user, source__in=concepts, target__in=concepts):
        weight, was_discussed = max(edge.weight_at(now, days), 1e-6), edge.session_count > 0
        graph.add_edge(concepts[edge.source_id], concepts[edge.target_id], weight=weight, was_discussed=was_discussed)
    return graph


def neighbours(concept: Concept) -> list[Concept]:
    """What it comes up with, most strongly first."""
    now, days = timezone.now(), half_life(concept.user)
    edges = Edge.objects.filter(Q(source=concept) | Q(target=concept)).select_related("source", "target")
    ranked = sorted(edges, key=lambda edge: -edge.weight_at(now, days))
    found = []
    for edge in ranked:
        for end in (edge.source, edge.target):
            if end != concept and not end.expired:
                found.append(end)
    return found


def communities(graph: nx.Graph) -> list[list[Concept]]:
    """The heaviest community first, and in each the heaviest concept first."""
    weights = dict(graph.nodes(data="weight"))
    concepts, numbered = list(graph), nx.convert_node_labels_to_integers(graph)  # Models are slow to hash.
    groups = []
    for numbers in nx.community.louvain_communities(numbered, seed=0):
        members = [concepts[number] for number in numbers]
        groups.append(sorted(members, key=lambda concept: (-weights[concept], concept.pk)))
    return sorted(groups, key=lambda group: -sum(weights[concept] for concept in group))


def bridges(graph: nx.Graph, n: int = 5) -> list[Bridge]:
    """Pairs that share neighbours, best first. A neighbour that is linked to everything says little."""
    weights = dict(graph.nodes(data="weight"))
    live = []
    for concept in graph:
        if weights[concept] >= SUGGESTED_FROM and not concept.muted:
            live.append(concept)
    strong = graph.subgraph(sorted(live, key=lambda concept: -weights[concept])[:BRIDGED]).copy()
    ranked = sorted(nx.adamic_adar_index(strong), key=lambda found: (-found[2], found[0].pk, found[1].pk))
    found = []
    for one, other, score in ranked[:n]:
        if score:
            through = max(nx.common_neighbors(strong, one, other), key=weights.__getitem__)
            was_discussed = all(strong.edges[end, through].get("was_discussed") for end in (one, other))
            found.append(Bridge(one, other, through, was_discussed))
    return found
