"""Lays the graph out for drawing: each community is a disc, with its heaviest concept in the middle."""

import cmath
import math
from dataclasses import dataclass
from itertools import count

import networkx as nx

from engines.text.cleaning import clip
from interests.models import Concept
from interests.structure import communities

GOLDEN_ANGLE = math.pi * (3 - math.sqrt(5))
WIDTH, HEIGHT, MARGIN = 900, 560, 60
COLOURS, MAX_LINES, MAX_LABELS = 8, 300, 60
LETTER_WIDTH, LINE_HEIGHT = 7.5, 16


@dataclass
class Dot:
    concept: Concept
    x: int
    y: int
    radius: int
    colour: int
    weight: float
    label: str = ""

    @property
    def label_y(self) -> int:
        return self.y + self.radius + LINE_HEIGHT - 2


@dataclass(frozen=True)
class Picture:
    dots: list[Dot]
    lines: list[tuple[Dot, Dot]]
    width: int = WIDTH
    height: int = HEIGHT


def draw(graph: nx.Graph) -> Picture:
    if not graph:
        return Picture([], [])
    groups, weights = communities(graph), dict(graph.nodes(data="weight"))
    # Interests with no links are drawn together, or they would take all the room.
    loose = [group[0] for group in groups if len(group) == 1]
    groups = [group for group in groups if len(group) > 1] + [loose] * bool(loose)
    places = _places(groups)
    low, high = (
        complex(*(end(getattr(p, axis) for p in places.values()) for axis in ("real", "imag"))) for end in (min, max)
    )
    across = min((WIDTH - 2 * MARGIN) / max((high - low).real, 1e-9), 170)
    down = min((HEIGHT - 2 * MARGIN) / max((high - low).imag, 1e-9), 110)
    largest, heaviest = min(0.75 * min(across, down), 30), max(weights.values()) or 1
    dots = {
        concept: Dot(
            concept,
            x=round(WIDTH / 2 + across * (places[concept] - (low + high) / 2).real),
            y=round(HEIGHT / 2 + down * (places[concept] - (low + high) / 2).imag),
            radius=max(round(largest * (0.25 + 0.75 * math.sqrt(weights[concept] / heaviest))), 2),
            colour=COLOURS if group is loose else number % COLOURS,
            weight=weights[concept],
        )
        for number, group in enumerate(groups)
        for concept in group
    }
    _label([dots[group[0]] for group in groups] + sorted(dots.values(), key=lambda dot: -dot.weight))
    edges = sorted(graph.edges(data="weight"), key=lambda edge: -edge[2])[:MAX_LINES]
    return Picture(list(dots.values()), [(dots[one], dots[other]) for one, other, _ in edges])


def _places(groups: list[list[Concept]]) -> dict[Concept, complex]:
    discs: list[tuple[complex, float]] = []
    places = {}
    for group in sorted(groups, key=len, reverse=True):
        radius = math.sqrt(len(group)) + 0.2
        spots = (complex(1.6 * spot.real, spot.imag) for spot in map(_sunflower, count()))
        centre = next(spot for spot in spots if all(abs(spot - at) >= radius + size for at, size in discs))
        discs.append((centre, radius))
        places |= {concept: centre + _sunflower(place) for place, concept in enumerate(group)}
    return places


def _sunflower(place: int) -> complex:
    return cmath.rect(math.sqrt(place), place * GOLDEN_ANGLE)


def _label(dots: list[Dot]) -> None:
    """In order of importance, wherever a name fits without covering another."""
    named: list[Dot] = []
    for dot in dots:
        label = clip(dot.concept.label, 24)
        if len(named) < MAX_LABELS and all(
            abs(dot.label_y - other.label_y) > LINE_HEIGHT
            or abs(dot.x - other.x) > LETTER_WIDTH * (len(label) + len(other.label) + 2) / 2
            for other in named
        ):
            dot.label = label
            named.append(dot)
