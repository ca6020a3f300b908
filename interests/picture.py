"""Lays the graph out for drawing: each community is a disc, with its heaviest concept in the middle."""

import cmath
import math
from dataclasses import dataclass

import networkx as nx
import numpy as np

from engines.text.cleaning import clip
from interests.models import Concept
from interests.structure import communities

GOLDEN_ANGLE = math.pi * (3 - math.sqrt(5))
WIDTH, HEIGHT, MARGIN, LARGEST = 900, 600, 24, 32
SMALLEST = 0.2  # As a share of the largest radius.
COLOURS, MAX_LINES, MAX_LABELS, CROWD = 8, 300, 40, 300
LETTER_WIDTH, LINE_HEIGHT = 8, 17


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
    def label_x(self) -> int:
        half = LETTER_WIDTH * len(self.label) // 2
        return min(max(self.x, half), WIDTH - half)

    @property
    def label_y(self) -> int:
        return self.y + self.radius + LINE_HEIGHT - 2


@dataclass(frozen=True)
class Picture:
    dots: list[Dot]
    lines: list[tuple[Dot, Dot]]
    width: int = WIDTH
    height: int = HEIGHT


def coloured_groups(graph: nx.Graph) -> list[tuple[int, list[Concept]]]:
    """Interests with no links share one grey group, or they would take all the room."""
    groups = communities(graph)
    loose = [group[0] for group in groups if len(group) == 1]
    linked = [(number % COLOURS, group) for number, group in enumerate(each for each in groups if len(each) > 1)]
    return linked + [(COLOURS, loose)] * bool(loose)


def draw(graph: nx.Graph, groups: list[tuple[int, list[Concept]]]) -> Picture:
    weights = {concept: graph.nodes[concept]["weight"] for _, group in groups for concept in group}
    if not weights:
        return Picture([], [])
    heaviest = max(weights.values()) or 1
    sizes = {concept: max(math.sqrt(weight / heaviest), SMALLEST) for concept, weight in weights.items()}
    places = _places([group for _, group in groups], sizes)
    xs, ys = (
        [getattr(places[each], axis) + side * sizes[each] for each in places for side in (-1, 1)]
        for axis in ("real", "imag")
    )
    across = min((WIDTH - 4 * MARGIN) / (max(xs) - min(xs)), 3 * LARGEST)
    down = min((HEIGHT - 2 * MARGIN) / (max(ys) - min(ys)), 1.5 * LARGEST)
    dots = {
        concept: Dot(
            concept,
            x=round(WIDTH / 2 + across * (places[concept].real - (min(xs) + max(xs)) / 2)),
            y=round(HEIGHT / 2 + down * (places[concept].imag - (min(ys) + max(ys)) / 2)),
            radius=max(round(min(across, down, LARGEST) * sizes[concept]), 1),
            colour=colour,
            weight=weights[concept],
        )
        for colour, group in groups
        for concept in group
    }
    # In a crowd, a name is plainly its dot's only at the middle of a disc.
    others = sorted(dots.values(), key=lambda dot: -dot.weight) if len(dots) < CROWD or len(groups) == 1 else []
    _label([dots[group[0]] for _, group in groups] + others)
    edges = sorted(graph.subgraph(dots).edges(data="weight"), key=lambda edge: -edge[2])[:MAX_LINES]
    return Picture(list(dots.values()), [(dots[one], dots[other]) for one, other, _ in edges])


def _places(groups: list[list[Concept]], sizes: dict[Concept, float]) -> dict[Concept, complex]:
    gap = 2.5 / math.sqrt(len(sizes))  # With few dots there is room for every name.
    discs = [{concept: sizes[concept] + gap for concept in group} for group in sorted(groups, key=len, reverse=True)]
    spots = [dict(zip(disc, _pack(list(disc.values()), 1), strict=True)) for disc in discs]
    radii = [max(abs(spot[each]) + disc[each] for each in disc) for disc, spot in zip(discs, spots, strict=True)]
    centres = _pack(radii, math.sqrt(WIDTH / HEIGHT))
    return {concept: centre + at for centre, spot in zip(centres, spots, strict=True) for concept, at in spot.items()}


def _pack(radii: list[float], stretch: float) -> list[complex]:
    """Centres for circles, each pushed out along its ray of a sunflower until it is clear of those before it."""
    centres, sizes = np.zeros(len(radii), complex), np.array(radii)
    for place in range(1, len(radii)):
        ray = cmath.rect(1, math.pi + place * GOLDEN_ANGLE)
        ray = complex(ray.real * stretch, ray.imag / stretch)
        distance = math.sqrt(np.square(sizes[:place]).sum())
        while (abs(centres[:place] - ray * distance) < sizes[:place] + sizes[place]).any():
            distance += sizes[place] / 2
        centres[place] = ray * distance
    return [complex(centre) for centre in centres]


def _label(dots: list[Dot]) -> None:
    """In order of importance, wherever a name and its dot leave the named ones clear."""
    named: list[Dot] = []
    for dot in dots:
        if len(named) < MAX_LABELS and not dot.label:
            dot.label = clip(dot.concept.label, 24)
            if any(_hides(dot, other) or _hides(other, dot) for other in named):
                dot.label = ""
            else:
                named.append(dot)


def _hides(dot: Dot, other: Dot) -> bool:
    """Whether the first one's name would touch the other's name or dot."""
    half, other_half = (LETTER_WIDTH * (len(each.label) + 1) / 2 for each in (dot, other))
    on_name = abs(dot.label_x - other.label_x) < half + other_half and abs(dot.label_y - other.label_y) <= LINE_HEIGHT
    on_dot = abs(dot.label_x - other.x) < half + other.radius and abs(dot.label_y - 5 - other.y) < other.radius + 7
    return on_name or on_dot
