"""Scores every passage on a shelf for a query. `benchmarks/recall.py` chose the weights; meaning has weight 1."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from core.search.marks import Mark, code
from core.search.shelf import Mask, Shelf
from core.search.sittings import Integers
from core.search.wanted import Wanted
from engines.encoder import Floats

BM25_SATURATION, BM25_LENGTH = 0.9, 0.4
KEYWORDS = 1.1

# A fact and the request that it bears on seldom share a word, but often an area of life.
FACT_KEYWORDS, FACT_AREA = 0.25, 0.3

# What a word counts for when it was said that many turns earlier, or later if negative.
NEARBY = {1: 0.8, 2: 0.6, -1: 0.5, -2: 0.4}
ANSWERS = 0.3  # Of the score of the question just before.
SITTING = 0.45  # Of the best score in the sitting.
SPEAKER = 0.15
PERIOD = 0.75
FITS_QUESTION = {Mark.TIME: 0.5, Mark.NAME: 0.2}
# Some turns are likelier to hold news, whatever is asked.
LENGTH, OPENING, FIRST_PERSON, ENDS_ASKING = 0.08, 0.12, 0.1, -0.15
# Brings a turn's score, which has more parts, to the scale of the other kinds.
TURN_SCALE = 0.45

# The relevance of whatever was said on a day, to a query that names nothing but the day.
ASKED_FOR = 0.5
# Enough to be found by a search, but no reason to bring it up: the same greeting, or only the right date.
SLIGHT = 0.2

# People speak of a day for some days after it.
PERIOD_FADE = 5 * 86400
YEAR = 365.2425 * 86400


@dataclass(frozen=True)
class Match:
    """A query against a shelf. Scores are by row, and mean nothing where `visible` is false."""

    shelf: Shelf
    wanted: Wanted
    subject: Floats | None
    visible: Mask

    def as_texts(self) -> Floats:
        return (self._meaning + KEYWORDS * self._keywords) * np.float32(0.75)

    def as_facts(self) -> Floats:
        rank: Floats = self._meaning + FACT_KEYWORDS * self._keywords
        if self.subject is not None:
            rank += FACT_AREA * self.shelf.shared_area(self.subject)
        return rank

    def as_turns(self) -> Floats:
        shelf, wanted = self.shelf, self.wanted
        rank: Floats = self._in_context() + LENGTH * np.log1p(shelf.lengths.clip(max=40), dtype=np.float32)
        rank += FIRST_PERSON * shelf.marked(Mark.FIRST_PERSON) + ENDS_ASKING * shelf.marked(Mark.ENDS_ASKING)
        if wanted.speaker:
            rank += SPEAKER * self._by_speaker
        if wanted.answer:
            rank += FITS_QUESTION[wanted.answer] * shelf.marked(wanted.answer)
        if wanted.span:
            rank += PERIOD * self._timely
        return rank * np.float32(TURN_SCALE)

    def relevance(self, row: int) -> float:
        """How much one passage by itself has to do with the query."""
        own = max(float(self._meaning[row]), self._keyword_trust * min(float(self._keywords[row]), 1))
        if self.wanted.anything and (self._timely[row] == 1 if self.wanted.span else self._by_speaker[row]):
            return max(own, ASKED_FOR)
        if self.wanted.span and self._timely[row] > 0.5:
            own = max(own, SLIGHT)
        return min(own, SLIGHT) if self.wanted.is_small_talk else own

    def _in_context(self) -> Floats:
        """An answer often shares no word with the question; the turns around it do."""
        sittings = self.shelf.sittings
        meaning = self._meaning[sittings.rows]
        own = meaning + self._keywords[sittings.rows]
        total = meaning + SITTING * sittings.best(own) + OPENING * (sittings.turns < 2).astype(np.float32)
        total += ANSWERS * sittings.earlier(own * self.shelf.marked(Mark.ASKS)[sittings.rows], 1)
        # Each word counts once, where it is nearest, so that turns which cover the query between them win.
        for term in self._terms:
            here = term[sittings.rows]
            nearby = [weight * sittings.earlier(here, distance) for distance, weight in NEARBY.items()]
            total += KEYWORDS * np.maximum.reduce([here, *nearby])
        scores = np.zeros_like(self._meaning)
        scores[sittings.rows] = total
        return scores

    @cached_property
    def _meaning(self) -> Floats:
        if self.subject is None:
            return np.zeros(len(self.visible), np.float32)
        meaning: Floats = self.shelf.similarity(self.subject).clip(min=0) * self.visible
        return meaning

    @cached_property
    def _keywords(self) -> Floats:
        return sum(self._terms, np.zeros(len(self.visible), np.float32))

    @cached_property
    def _terms(self) -> list[Floats]:
        """BM25 for each term, as a share of what an ordinary passage would get for holding every term once."""
        lengths, possible = self.shelf.lengths, sum(rarity for _, _, rarity in self._postings)
        usual_length = max(lengths.mean(where=self.visible), 1)
        terms = []
        for rows, counts, rarity in self._postings:
            if len(rows):
                damping = BM25_SATURATION * (1 - BM25_LENGTH + BM25_LENGTH * lengths[rows] / usual_length)
                terms.append(np.zeros(len(lengths), np.float32))
                terms[-1][rows] = rarity / possible * counts * (BM25_SATURATION + 1) / (counts + damping)
        return terms

    @cached_property
    def _postings(self) -> list[tuple[Integers, Integers, float]]:
        """For each term: the rows that hold it, how often, and how rare it is."""
        found = [self.shelf.counts(stems) for stems in self.wanted.terms]
        found = [(rows[self.visible[rows]], counts[self.visible[rows]]) for rows, counts in found]
        return [(rows, counts, self._rarity(len(rows))) for rows, counts in found]

    @cached_property
    def _keyword_trust(self) -> float:
        """To hold a word that is everywhere says less than to hold one rare name."""
        weight = sum(rarity for _, _, rarity in self._postings) / self._rarity(1)
        return 0.55 * min(max(weight, 0.45), 1)

    def _rarity(self, holders: int) -> float:
        return math.log(1 + (np.count_nonzero(self.visible) - holders + 0.5) / (max(holders, 1) + 0.5))

    @cached_property
    def _by_speaker(self) -> Mask:
        spoke: Mask = self.shelf.speakers == code(self.wanted.speaker or "")
        return spoke

    @cached_property
    def _timely(self) -> Floats:
        """1 within the span asked for, and less and less outside it."""
        span = self.wanted.span
        assert span
        times = self.shelf.times.astype(np.float64)
        years = np.round(((span.start + span.end) / 2 - times) / YEAR) if span.yearly else 0
        times += years * YEAR
        outside = np.maximum(3 * (span.start - times), times - span.end).clip(0, 50 * PERIOD_FADE)
        timely: Floats = np.where(outside > 0, 0.7 * np.exp(-outside / PERIOD_FADE), 1).astype(np.float32)
        return timely * np.where(years == 0, 1, 0.8)
