"""Suggestions, for simulated people: `python -m benchmarks.suggestions`.

Each person has 170 interests and likes a tenth of them. A round is a day, with five suggestions, and each is
taken or ignored. Tastes change at round 100. No language model runs.
"""

import argparse
import time
from collections.abc import Callable
from dataclasses import dataclass
from datetime import timedelta
from statistics import median

import numpy as np
from numpy.typing import NDArray

from benchmarks.harness import installation, percentile, person

Column = NDArray[np.float64]

INTERESTS, LIKED, SHOWN, ROUNDS, NEW_TASTES = 170, 17, 5, 200, 100
IF_LIKED, IF_NOT, HALF_LIFE = 0.8, 0.05, 90
SPANS = [(1, 10), (11, 20), (21, 30), (31, 100), (101, 110), (111, 130), (131, 200), (101, 200), (1, 200)]
TIMED_CONCEPTS, TIMED_EDGES, DRAWS = 5000, 15_000, 20_000


@dataclass
class SimulatedGraph:
    alpha: Column
    beta: Column
    ignored_running: Column
    days: Column  # Since each was last seen.
    links: Column

    @classmethod
    def of(cls, days: Column, links: Column) -> "SimulatedGraph":
        return cls(np.ones(len(days)), np.ones(len(days)), np.zeros(len(days)), days, links)

    @property
    def recency(self) -> Column:
        return np.asarray(0.5 ** (self.days / HALF_LIFE))


@dataclass(frozen=True)
class Method:
    score: Callable[[SimulatedGraph, np.random.Generator], Column]
    update: Callable[[float, float, bool], tuple[float, float]] = lambda alpha, beta, won: (alpha + won, beta + 1 - won)

    def show(self, graph: SimulatedGraph, rng: np.random.Generator) -> list[int]:
        return [int(topic) for topic in np.argsort(-self.score(graph, rng))[:SHOWN]]

    def learn(self, graph: SimulatedGraph, topic: int, taken: bool) -> None:
        graph.alpha[topic], graph.beta[topic] = self.update(graph.alpha[topic], graph.beta[topic], taken)
        graph.ignored_running[topic] = 0 if taken else graph.ignored_running[topic] + 1
        graph.days[topic] *= not taken


def methods() -> dict[str, Method]:
    from core.scoring.bandit import updated
    from interests.suggestions import appeal, serendipity

    def kith(graph: SimulatedGraph, rng: np.random.Generator) -> Column:
        return appeal(graph.alpha, graph.beta, graph.ignored_running, graph.recency, rng) * serendipity(graph.links)

    def original(graph: SimulatedGraph, rng: np.random.Generator) -> Column:
        return rng.beta(graph.alpha, graph.beta) * graph.recency * (1 + 0.3 / (1 + 0.1 * graph.links))

    return {
        "Random": Method(lambda graph, rng: rng.random(len(graph.days))),
        "Fixed top list": Method(lambda graph, rng: graph.links),
        "Original formula": Method(original),
        "Kith": Method(kith, updated),
    }


def uptake(method: Method, seed: int) -> Column:
    """By round. The person, and what they would take in each round, are the same for every method."""
    life, rng = map(np.random.default_rng, np.random.SeedSequence(seed).spawn(2))
    graph = SimulatedGraph.of(life.uniform(0, HALF_LIFE, INTERESTS), life.integers(0, 9, INTERESTS).astype(float))
    taken = np.zeros(ROUNDS)
    for day in range(ROUNDS):
        if day % NEW_TASTES == 0:
            chance = np.where(life.permutation(INTERESTS) < LIKED, IF_LIKED, IF_NOT)
        wanted = life.random(INTERESTS) < chance
        for topic in method.show(graph, rng):
            method.learn(graph, topic, bool(wanted[topic]))
            taken[day] += wanted[topic] / SHOWN
        graph.days += 1
    return taken


def comeback(method: Method, size: int, taken_before: int) -> float:
    """How often a topic is shown after being ignored five times running, as a share of how often it was before."""
    rng, graph = np.random.default_rng(size), SimulatedGraph.of(np.zeros(size), np.zeros(size))
    shown = []
    for history in ([True] * taken_before, [False] * 5):
        for taken in history:
            method.learn(graph, 0, taken)
        shown.append(sum(0 in method.show(graph, rng) for _ in range(DRAWS)))
    return shown[1] / shown[0]


def milliseconds() -> list[float]:
    from django.db import connection
    from django.utils import timezone

    from interests.models import Concept, Edge
    from interests.suggestions import suggest

    user, rng = person("ana"), np.random.default_rng(0)
    moments = [timezone.now() - timedelta(days=days) for days in rng.uniform(0, 300, TIMED_CONCEPTS)]
    concepts = Concept.objects.bulk_create(
        Concept(user=user, slug=f"topic-{n}", label=f"Topic {n}", weight=2, weighed_at=at, last_seen=at)
        for n, at in enumerate(moments)
    )
    pairs = {tuple(sorted(rng.choice(TIMED_CONCEPTS, 2, replace=False))) for _ in range(TIMED_EDGES)}
    Edge.objects.bulk_create(Edge(user=user, source=concepts[a], target=concepts[b], weight=1) for a, b in pairs)
    with connection.cursor() as cursor:
        cursor.execute("ANALYZE")  # As autovacuum would have, by the time a graph is this large.
    times = []
    for _ in range(100):
        start = time.perf_counter()
        suggest(user, SHOWN)
        times.append(1000 * (time.perf_counter() - start))
    return times


def table(heading: list[str], rows: dict[str, list[float]]) -> None:
    print(f"\n| {' | '.join(heading)} |\n{'|---' * len(heading)}|")
    for name, values in rows.items():
        print(f"| {name} | {' | '.join(f'{value:.3f}' for value in values)} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=200, help="how many people to simulate")
    seeds = range(parser.parse_args().seeds)
    with installation():
        runs = {name: np.array([uptake(method, seed) for seed in seeds]) for name, method in methods().items()}
        table(
            ["Uptake in rounds", *(f"{first}–{last}" for first, last in SPANS), "Standard error, 1–200"],
            {
                name: [*(run[:, a - 1 : b].mean() for a, b in SPANS), run.mean(axis=1).std() / len(seeds) ** 0.5]
                for name, run in runs.items()
            },
        )
        cases = [(size, taken) for taken in (0, 10) for size in (10, 20, INTERESTS)]
        table(
            ["Comes back after five ignores", *(f"{size} concepts, taken {taken} times" for size, taken in cases)],
            {name: [comeback(methods()[name], *case) for case in cases] for name in ("Original formula", "Kith")},
        )
        times = milliseconds()
        print(f"\nAt {TIMED_CONCEPTS:,} concepts: median {median(times):.1f} ms, p95 {percentile(times, 95):.1f} ms.")


if __name__ == "__main__":
    main()
