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
COLOURS, MAX_LINES, MAX_LABELS = 8, 300, 40
CROWD, PHONE_CROWD = 300, 30
FONT, PHONE_FONT = 14, 26  # As in layout.css.
LETTER_WIDTH, LINE_HEIGHT = 0.56, 1.2  # As shares of the font's size.


@dataclass
class Dot:
    concept: Concept
    x: int
    y: int
    radius: int
    colour: int
    weight: float
    label: str = ""


@dataclass(frozen=True)
class Name:
    """A dot's label, with its middle at `x` and `y`."""

    dot: Dot
    text: str
    x: int
    y: int
    half_width: float
    half_height: float

    def touches(self, other: "Name") -> bool:
        apart = abs(self.x - other.x) - self.half_width - other.half_width
        return apart < self.half_height and abs(self.y - other.y) < self.half_height + other.half_height

    def covers(self, dot: Dot) -> bool:
        apart = max(abs(self.x - dot.x) - self.half_width, 0), max(abs(self.y - dot.y) - self.half_height, 0)
        return math.hypot(*apart) < dot.radius


@dataclass(frozen=True)
class Picture:
    dots: list[Dot]
    lines: list[tuple[Dot, Dot]]
    names: list[Name]
    phone_names: list[Name]
    width: int = WIDTH
    height: int = HEIGHT


def coloured_groups(graph: nx.Graph) -> list[tuple[int, list[Concept]]]:
    """Interests with no links share one grey group, or they would take all the room."""
    linked: list[tuple[int, list[Concept]]] = []
    loose = []
    for group in communities(graph):
        if len(group) == 1:
            loose.append(group[0])
        elif len(group) > 1:
            linked.append((len(linked) % COLOURS, group))
    return [*linked, (COLOURS, loose)] if loose else linked


def draw(graph: nx.Graph, groups: list[tuple[int, list[Concept]]]) -> Picture:
    weights = {}
    for _, group in groups:
        for concept in group:
            weights[concept] = graph.nodes[concept]["weight"]
    if not weights:
        return Picture([], [], [], [])
    heaviest = max(weights.values()) or 1
    sizes = {concept: max(math.sqrt(weight / heaviest), SMALLEST) for concept, weight in weights.items()}
    places = _places([group for _, group in groups], sizes)
    xs: list[float] = []
    ys: list[float] = []
    for concept, place in places.items():
        xs += [place.real - sizes[concept], place.real + sizes[concept]]
        ys += [place.imag - sizes[concept], place.imag + sizes[concept]]
    across = min((WIDTH - 4 * MARGIN) / (max(xs) - min(xs)), 3 * LARGEST)
    down = min((HEIGHT - 2 * MARGIN) / (max(ys) - min(ys)), 1.5 * LARGEST)
    dots, leads = {}, []
    for colour, group in groups:
        for concept in group:
            dots[concept] = Dot(
                concept,
                x=round(WIDTH / 2 + across * (places[concept].real - (min(xs) + max(xs)) / 2)),
                y=round(HEIGHT / 2 + down * (places[concept].imag - (min(ys) + max(ys)) / 2)),
                radius=max(round(min(across, down, LARGEST) * sizes[concept]), 1),
                colour=colour,
                weight=weights[concept],
            )
        leads.append(dots[group[0]])
    drawn = list(dots.values())
    names, phone_names = _names(leads, drawn, FONT, CROWD), _names(leads, drawn, PHONE_FONT, PHONE_CROWD)
    for name in names:
        name.dot.label = name.text
    edges = sorted(graph.subgraph(dots).edges(data="weight"), key=lambda edge: -edge[2])[:MAX_LINES]
    lines = [(dots[one], dots[other]) for one, other, _ in edges]
    return Picture(drawn, lines, names, phone_names)


def _places(groups: list[list[Concept]], sizes: dict[Concept, float]) -> dict[Concept, complex]:
    gap = 2.5 / math.sqrt(len(sizes))  # With few dots there is room for every name.
    discs, disc_radii = [], []
    for group in sorted(groups, key=len, reverse=True):
        radii = [sizes[concept] + gap for concept in group]
        spots = _pack(radii, 1)
        discs.append(dict(zip(group, spots, strict=True)))
        disc_radii.append(max(abs(spot) + radius for spot, radius in zip(spots, radii, strict=True)))
    centres = _pack(disc_radii, math.sqrt(WIDTH / HEIGHT))
    places = {}
    for centre, disc in zip(centres, discs, strict=True):
        for concept, spot in disc.items():
            places[concept] = centre + spot
    return places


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


def _names(leads: list[Dot], dots: list[Dot], font: int, crowd: int) -> list[Name]:
    """In order of importance, wherever there is room. Only a lead's name, or one among hundreds, may lie over a dot."""
    crowded = len(dots) >= crowd
    # In a crowd, a name is plainly its dot's only at the middle of a disc.
    others = [] if crowded and len(leads) > 1 else sorted(dots, key=lambda dot: -dot.weight)
    names: list[Name] = []
    for rank, dot in enumerate(leads + others):
        if len(names) == MAX_LABELS:
            break
        if any(name.dot is dot or name.covers(dot) for name in names):
            continue
        free, clear = [], []
        for spot in _around(dot, font):
            if any(spot.touches(name) or spot.covers(name.dot) for name in names):
                continue
            free.append(spot)
            if len(dots) >= CROWD or not any(map(spot.covers, dots)):
                clear.append(spot)
        if clear:
            names.append(clear[0])
        elif free and rank < len(leads):
            names.append(free[0])
    return names


def _around(dot: Dot, font: int) -> list[Name]:
    """The places for a name inside the frame: below its dot, above, right and left."""
    text = clip(dot.concept.label, 24)
    half_width, half_height = font * LETTER_WIDTH * len(text) / 2, font * LINE_HEIGHT / 2
    across, down = dot.radius + half_width + 4, dot.radius + half_height + 1
    x = min(max(dot.x, half_width), WIDTH - half_width)
    spots = []
    for left, top in [(x, dot.y + down), (x, dot.y - down), (dot.x + across, dot.y), (dot.x - across, dot.y)]:
        if half_width <= left <= WIDTH - half_width and half_height <= top <= HEIGHT - half_height:
            spots.append(Name(dot, text, round(left), round(top), half_width, half_height))
    return spots
