"""Scores every passage on a shelf for a query. `benchmarks/recall.py` chose the weights."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from core.search.shelf import TELLS_TIME, Shelf, term_code
from engines.encoder import Floats

Mask = NDArray[np.bool_]

BM25_SATURATION, BM25_LENGTH = 0.9, 0.4
KEYWORDS = 1.0
# What a turn takes from the turn that many places before it (or after it, if negative).
NEIGHBOURS = {1: 0.4, -1: 0.2, 2: 0.2, -2: 0.1}
SITTING = 0.5
SPEAKER = 0.2
PERIOD = 0.5
TIME_TOLD = 0.15
# People speak of a day for some days after it.
PERIOD_FADE = 5 * 86400


@dataclass(frozen=True)
class Wanted:
    """What a query asks for, besides its meaning."""

    terms: list[frozenset[str]]
    speakers: frozenset[str] = frozenset()
    period: tuple[float, float] | None = None
    time_told: bool = False


@dataclass(frozen=True)
class Scores:
    rank: Floats  # Orders the passages. Those that may not be shown have minus infinity.
    meaning: Floats  # How close each is by itself, from 0 to 1.
    keywords: Floats  # The share of the query's weight that each holds by itself.
    timely: Floats  # 1 within the period asked for.

    def relevance(self, row: int) -> float:
        return float(max(self.meaning[row], 0.6 * self.keywords[row], 0.3 * (self.timely[row] == 1)))


def score(shelf: Shelf, wanted: Wanted, meaning: Floats, visible: Mask) -> Scores:
    meaning = np.where(shelf.embedded & visible, np.maximum(meaning, 0), 0).astype(np.float32)
    keywords = keyword_share(shelf, wanted.terms, visible)
    timely = _timeliness(shelf, wanted.period)
    rank = _with_context(shelf, meaning + KEYWORDS * keywords) + PERIOD * timely
    if wanted.speakers:
        rank += SPEAKER * np.isin(shelf.speakers, [term_code(name) for name in wanted.speakers])
    if wanted.time_told:
        rank[shelf.counts([TELLS_TIME])[0]] += TIME_TOLD
    return Scores(np.where(visible, rank, -np.inf), meaning, keywords, timely)


def keyword_share(shelf: Shelf, terms: list[frozenset[str]], visible: Mask) -> Floats:
    """BM25, divided by what an ordinary passage would get for holding every term once."""
    scores, possible = np.zeros(len(shelf.ids), np.float32), 1e-9
    total, usual_length = visible.sum(), max(shelf.lengths[visible].mean(), 1)
    for stems in terms:
        rows, counts = shelf.counts(stems)
        rows, counts = rows[visible[rows]], counts[visible[rows]]
        rarity = np.log(1 + (total - len(rows) + 0.5) / (max(len(rows), 1) + 0.5))
        damping = BM25_SATURATION * (1 - BM25_LENGTH + BM25_LENGTH * shelf.lengths[rows] / usual_length)
        scores[rows] += rarity * counts * (BM25_SATURATION + 1) / (counts + damping)
        possible += float(rarity)
    return scores / np.float32(possible)


def _with_context(shelf: Shelf, own: Floats) -> Floats:
    """An answer often shares no word with the question; the turns around it do."""
    said, sittings = own[shelf.order], shelf.sittings
    starts = np.flatnonzero(np.diff(sittings, prepend=-1))
    total = said + SITTING * np.maximum.reduceat(said, starts)[sittings]
    for distance, weight in NEIGHBOURS.items():
        together = np.roll(sittings, distance) == sittings
        together[:distance] = False if distance > 0 else together[:distance]
        total += weight * np.where(together, np.roll(said, distance), said / 2)
    result = np.zeros_like(own)
    result[shelf.order] = total
    return result


def _timeliness(shelf: Shelf, period: tuple[float, float] | None) -> Floats:
    if period is None:
        return np.zeros(len(shelf.ids), np.float32)
    outside = np.maximum(3 * (period[0] - shelf.times), shelf.times - period[1]).clip(min=0)
    timely: Floats = np.where(outside > 0, 0.7 * np.exp(-outside / PERIOD_FADE), 1).astype(np.float32)
    return timely
