"""Scores every passage in a snapshot for a query. `benchmarks/recall.py` chose the weights. `turns` ranks messages."""

import math
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from core.search.following import Followed
from core.search.marks import code
from core.search.parsing import ParsedQuery
from core.search.sittings import Integers
from core.search.snapshot import Mask, Snapshot
from engines.encoder import Floats

BM25_SATURATION, BM25_LENGTH = 0.9, 0.4
KEYWORDS = 1.1

# A fact and the request that it bears on seldom share a word, but often an area of life.
FACT_KEYWORDS, FACT_AREA = 0.25, 0.3

# The relevance of whatever was said on a day, to a query that names nothing but the day.
ASKED_FOR = 0.5
# Enough to be found by a search, but no reason to bring it up: the same greeting, or only the right date.
SLIGHT = 0.2

# What is about someone whom the query names gains this much, and has at least this relevance.
ABOUT_THEM, NAMED = 0.2, 0.36
# What is about someone else keeps this share of both.
ABOUT_OTHERS = 0.3

# People speak of a day for some days after it.
PERIOD_FADE = 5 * 86400
YEAR = 365.2425 * 86400


@dataclass(frozen=True)
class Match:
    """A query against a snapshot. Scores are by row, and mean nothing where `visible` is false."""

    snapshot: Snapshot
    query: ParsedQuery
    subject: Floats | None
    visible: Mask
    followed: Followed = field(default_factory=Followed)

    def as_texts(self) -> Floats:
        return (self.meaning + KEYWORDS * self.keywords) * np.float32(0.75)

    def as_facts(self) -> Floats:
        rank: Floats = self.meaning + FACT_KEYWORDS * self.keywords
        if self.subject is not None:
            rank += FACT_AREA * self.snapshot.shared_area(self.subject)
        return rank

    def following_people(self, scores: Floats) -> Floats:
        if not self.followed.about_them:
            return scores
        weighed: Floats = np.where(self._about_others, ABOUT_OTHERS * scores, scores + ABOUT_THEM * self._about_them)
        return weighed

    @cached_property
    def relevances(self) -> Floats:
        """How much each passage by itself has to do with the query."""
        own = np.maximum(self.meaning, self._keyword_trust * self.keywords.clip(max=1))
        if self.query.span:
            own = np.maximum(own, SLIGHT * (self.timely > 0.5))
        if self.query.is_small_talk:
            own = own.clip(max=SLIGHT)
        if self.query.anything:
            own = np.maximum(own, ASKED_FOR * (self.timely == 1 if self.query.span else self.by_speaker))
        if self.followed.about_them:
            own = np.where(self._about_others, ABOUT_OTHERS * own, np.maximum(own, NAMED * self._about_them))
        relevances: Floats = own * self.visible
        return relevances

    @cached_property
    def _about_them(self) -> Mask:
        return np.isin(self.snapshot.ids, list(self.followed.about_them))

    @cached_property
    def _about_others(self) -> Mask:
        return np.isin(self.snapshot.ids, list(self.followed.about_others))

    @cached_property
    def meaning(self) -> Floats:
        if self.subject is None:
            return np.zeros(len(self.visible), np.float32)
        meaning: Floats = self.snapshot.similarity(self.subject).clip(min=0) * self.visible
        return meaning

    @cached_property
    def keywords(self) -> Floats:
        return sum(self.terms, np.zeros(len(self.visible), np.float32))

    @cached_property
    def terms(self) -> list[Floats]:
        """BM25 for each term, as a share of what an ordinary passage would get for holding every term once."""
        lengths = self.snapshot.lengths
        possible = sum(rarity for _, _, rarity in self._postings)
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
        postings = []
        for stems in self.query.terms:
            rows, counts = self.snapshot.counts(stems)
            visible = self.visible[rows]
            rows, counts = rows[visible], counts[visible]
            postings.append((rows, counts, self._rarity(len(rows))))
        return postings

    @cached_property
    def _keyword_trust(self) -> float:
        """To hold a word that is everywhere says less than to hold one rare name."""
        weight = sum(rarity for _, _, rarity in self._postings) / self._rarity(1)
        return 0.55 * min(max(weight, 0.45), 1)

    def _rarity(self, holders: int) -> float:
        return math.log(1 + (np.count_nonzero(self.visible) - holders + 0.5) / (max(holders, 1) + 0.5))

    @cached_property
    def by_speaker(self) -> Mask:
        spoke: Mask = self.snapshot.speakers == code(self.query.speaker or "")
        return spoke

    @cached_property
    def timely(self) -> Floats:
        """1 within the span asked for, and less and less outside it."""
        span = self.query.span
        assert span
        times = self.snapshot.times.astype(np.float64)
        years = np.round(((span.start + span.end) / 2 - times) / YEAR) if span.yearly else 0
        times += years * YEAR
        outside = np.maximum(3 * (span.start - times), times - span.end).clip(0, 50 * PERIOD_FADE)
        timely: Floats = np.where(outside > 0, 0.7 * np.exp(-outside / PERIOD_FADE), 1).astype(np.float32)
        return timely * np.where(years == 0, 1, 0.8)
