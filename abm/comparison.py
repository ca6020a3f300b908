"""Compares a sentence with claims: embeddings choose the few that the judge then reads."""

from collections.abc import Sequence
from functools import lru_cache
from math import sqrt
from typing import NamedTuple

import numpy as np

from abm import style_rules, thresholds
from abm.models import ABMItem
from core.inference import runtime
from core.memory_lock import slow
from core.search.meaning import closeness
from engines.judge.tasks import Task, plain
from engines.text.cleaning import fold
from engines.text.terms import passage_terms

LIMITS = ("body", "reach")
PROMISES = ("I will remind you.", "A reminder is set.", "I will message you when it is time.")


class Wording(NamedTuple):
    """All of a claim that comparing reads."""

    text: str
    aspect: str


def nearest(sentence: str, claims: Sequence[Wording]) -> Sequence[Wording]:
    """Each takes the judge a while, so a sentence that is not about the companion meets only those near it."""
    if len(claims) <= thresholds.CLAIMS_CHECKED:
        return claims
    is_personal = _speaks_of_itself(sentence)
    # The embedder puts “I'll remind you” nearer to any promise than to a list of limits that ends in reminders,
    # and “I slept well” nowhere near having no body.
    texts, is_favoured = [], []
    for claim in claims:
        shares_word = not _terms(sentence).isdisjoint(_terms(claim.text))
        is_limit = is_personal and claim.aspect in LIMITS
        texts.append(claim.text)
        is_favoured.append(shares_word or is_limit)
    rank = closeness(sentence, texts) + np.where(is_favoured, thresholds.HEAD_START, 0.0)
    best, *others = np.argsort(-rank)[: thresholds.CLAIMS_CHECKED]
    chosen = [claims[best]]
    for place in others:
        if is_personal or rank[place] >= thresholds.RELATED:
            chosen.append(claims[place])
    return chosen


def _asked_about(answer: str, claims: Sequence[Wording]) -> Sequence[Wording]:
    """An answer with its question is a long text to judge, and names its subject. So it meets only one claim."""
    # “How did you sleep?” is nowhere near having no body.
    is_limit = [claim.aspect in LIMITS for claim in claims]
    rank = closeness(answer, [claim.text for claim in claims]) + np.where(is_limit, thresholds.LIMIT_ASKED_ABOUT, 0.0)
    return [claims[int(np.argmax(rank))]]


def _speaks_of_itself(sentence: str) -> bool:
    answers = [runtime.judge().ask(task, plain(sentence)) for task in (Task.CLAIM_TYPE, Task.DOUBT)]
    return any(1 - answer["none"] >= thresholds.PERSONAL for answer in answers)


@lru_cache(maxsize=4096)
def _terms(text: str) -> frozenset[str]:
    return frozenset(passage_terms(text))


def conflicts(
    sentence: str, claims: Sequence[ABMItem], *, is_first: bool = True, is_answer: bool = False
) -> list[tuple[ABMItem, float]]:
    """The claims that the sentence may go against, with the probability, likeliest first."""
    weighed = _probabilities_by_text(sentence, _wordings(claims), is_first, is_answer) if claims else {}
    found = []
    for claim in claims:
        probability = weighed.get(claim.text, 0)
        if probability >= thresholds.NOTE:
            found.append((claim, probability))
    return sorted(found, key=lambda pair: -pair[1])


def opposed(sentence: str, claims: Sequence[ABMItem]) -> list[ABMItem]:
    """The claims that the sentence goes against surely enough to act on, likeliest first."""
    found = []
    for claim, probability in conflicts(sentence, claims):
        if probability >= thresholds.HOLD_BACK:
            found.append(claim)
    return found


def _wordings(claims: Sequence[ABMItem]) -> tuple[Wording, ...]:
    return tuple(Wording(claim.text, claim.aspect) for claim in claims)


@slow
def _probabilities_by_text(
    sentence: str, claims: tuple[Wording, ...], is_first: bool, is_answer: bool
) -> dict[str, float]:
    near = _asked_about(sentence, claims) if is_answer else nearest(sentence, claims)
    caution = _caution(sentence, len(claims), is_first)
    weighed = {}
    for claim in near:
        if not same_words(claim.text, sentence):
            weighed[claim.text] = _probability(claim.text, sentence, caution)
    texts = [claim.text for claim in claims]
    # That is certain, and the judge only ranks such claims.
    for text in style_rules.broken_by(sentence, texts):
        weighed[text] = 0.9 + 0.1 * weighed.get(text, 0)
    return weighed


def _caution(sentence: str, claim_count: int, is_first: bool) -> float:
    """Each further claim and sentence is one more chance of a false alarm, and “No, I don't” may answer anything."""
    caution: float = max(min(claim_count, thresholds.CLAIMS_CHECKED), thresholds.LEAST_CAUTION)
    if not is_first:
        caution *= thresholds.CAUTION_LATER
    return caution if _terms(sentence) else caution * thresholds.CAUTION_BARE


def _probability(claim: str, sentence: str, caution: float) -> float:
    """A true contradiction reads as one in both orders, and the judge's false alarms seldom do."""
    forward = runtime.judge().contradicts(claim, sentence)
    if not thresholds.WORTH_A_SECOND_LOOK <= forward < 1:
        return forward
    backward = runtime.judge().contradicts(sentence, claim)
    if runtime.judge().implies(sentence, claim) >= thresholds.RESTATES:
        return 0
    against = sqrt((1 - forward) * (1 - backward)) * caution
    return float(sqrt(forward * backward) / (sqrt(forward * backward) + against))


def promises_reminder(sentence: str) -> float:
    """The judge takes “The lamp is on” for such a promise too, so the sentence must also be near one in meaning."""
    probability = runtime.judge().ask(Task.PROMISE, plain(sentence))["reminder"]
    return (
        probability
        if probability < thresholds.PROMISES or closeness(sentence, PROMISES).max() >= thresholds.NEAR_PROMISE
        else 0
    )


def restated(sentence: str, claims: Sequence[ABMItem]) -> ABMItem | None:
    if same := with_same_words(sentence, claims):
        return same
    text = _restated_text(sentence, _wordings(claims))
    for claim in claims:
        if claim.text == text:
            return claim
    return None


def with_same_words(sentence: str, claims: Sequence[ABMItem]) -> ABMItem | None:
    for claim in claims:
        if same_words(claim.text, sentence):
            return claim
    return None


@slow
def _restated_text(sentence: str, claims: tuple[Wording, ...]) -> str | None:
    for claim in nearest(sentence, claims):
        if _say_the_same(claim.text, sentence):
            return claim.text
    return None


def _say_the_same(one: str, other: str) -> bool:
    judge = runtime.judge()
    return judge.same(one, other) >= thresholds.SAME and judge.contradicts(one, other) < 0.5


def same_words(one: str, other: str) -> bool:
    return _bare_words(one) == _bare_words(other)


def _bare_words(text: str) -> str:
    return fold(text).strip(" .!\n").removeprefix("actually, ")
