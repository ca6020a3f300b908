"""Ranks messages, which unlike other passages have neighbours, a speaker and a time.

The weights were fitted to the questions of `benchmarks/recall.py`.
"""

import numpy as np

from core.search.marks import Mark
from core.search.ranking import SLIGHT, Match
from core.search.snapshot import Mask
from engines.encoder import Floats

MEANING, WORD_MEANING = 0.6, 0.45
# The meanings of single words are worked out for this many of the best turns.
SHORTLIST = 50
# What a word counts for when it was said that many turns earlier, or later if negative.
NEARBY = {1: 0.8, 2: 0.6, -1: 0.5, -2: 0.4}
NEIGHBOURS_MEANING = 0.07
ANSWERS = 0.14  # Of the score of the question just before.
SITTING, SITTING_MEANING, BEST_OF_SITTING = 0.16, 0.3, 0.05
# For a narrow query and for a broad one.
KEYWORDS, SPEAKER = (1.43, 0.3), (0.06, 0.46)
PERIOD = 0.76
FITS_QUESTION = {Mark.TIME: 0.3, Mark.NAME: 0.27}
# Some turns are likelier to hold news, whatever is asked.
NEW_TERMS, OPENING, FIRST_PERSON, ENDS_ASKING = 0.08, 0.11, 0.15, -0.09
# Brings a turn's score, which has more parts, to the scale of the other kinds.
TURN_SCALE = 0.5
# A turn must have this share of the best one's relevance, or be wanted for a neighbour's sake.
NEAR_BEST = 0.33


def rank_turns(match: Match) -> Floats:
    snapshot, query = match.snapshot, match.query
    rank = _in_context(match) + NEW_TERMS * np.log1p(snapshot.new_terms.clip(max=40), dtype=np.float32)
    rank += FIRST_PERSON * snapshot.marked(Mark.FIRST_PERSON) + ENDS_ASKING * snapshot.marked(Mark.ENDS_ASKING)
    if query.speaker:
        rank += _by_breadth(SPEAKER, match) * match.by_speaker
    if query.answer:
        rank += FITS_QUESTION[query.answer] * snapshot.marked(query.answer)
    if query.span:
        rank += PERIOD * match.timely
    rank *= _bears_on_query(match)
    if match.subject is not None and snapshot.subjects and snapshot.subjects.words:
        best = np.argpartition(-rank, min(SHORTLIST, len(rank) - 1))[:SHORTLIST]
        best = best[rank[best] > 0]
        terms = [snapshot.terms_of(row) for row in best]
        similarity = snapshot.subjects.words.similarity(terms, match.subject)
        rank[best] += WORD_MEANING * similarity.clip(min=0)
    scaled: Floats = rank * np.float32(TURN_SCALE)
    return scaled


def _by_breadth(weights: tuple[float, float], match: Match) -> float:
    narrow, broad = weights
    return narrow + (broad - narrow) * match.query.breadth


def _in_context(match: Match) -> Floats:
    """An answer often shares no word with the question; the turns around it do."""
    sittings = match.snapshot.sittings
    meaning = match.meaning[sittings.rows]
    own = meaning + match.keywords[sittings.rows]
    best_own = sittings.best(own)

    total = MEANING * meaning + SITTING * best_own + SITTING_MEANING * sittings.best(meaning)
    total += BEST_OF_SITTING * (own == best_own) + OPENING * (sittings.turns < 2)
    total += ANSWERS * sittings.earlier(own * match.snapshot.marked(Mark.ASKS)[sittings.rows], 1)
    for distance in NEARBY:
        total += NEIGHBOURS_MEANING * sittings.earlier(meaning, distance)
    # Each word counts once, where it is nearest, so that turns which cover the query between them win.
    for term in match.terms:
        here = term[sittings.rows]
        nearby = [weight * sittings.earlier(here, distance) for distance, weight in NEARBY.items()]
        total += _by_breadth(KEYWORDS, match) * np.maximum.reduce([here, *nearby])

    scores = np.zeros_like(match.meaning)
    scores[sittings.rows] = total
    return scores


def _bears_on_query(match: Match) -> Mask:
    """To have been said in the same sitting as a hit is not enough."""
    sittings = match.snapshot.sittings
    relevance = match.relevances[sittings.rows]
    bears = relevance >= NEAR_BEST * relevance.max()
    strong = relevance * (relevance >= max(SLIGHT, relevance.max() / 2))
    bears |= sittings.earlier(strong * match.snapshot.marked(Mark.ASKS)[sittings.rows], 1) > 0
    if len(match.query.terms) > 1:  # What a longer query asks for may be spread over several turns.
        for distance in NEARBY:
            bears |= sittings.earlier(strong, distance) > 0
    if match.query.span:
        bears |= match.timely[sittings.rows] == 1
    found = np.zeros_like(match.visible)
    found[sittings.rows] = bears
    return found
