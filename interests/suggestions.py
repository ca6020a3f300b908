"""What to talk about next, and learning from what the person does with it."""

from collections import Counter
from dataclasses import dataclass
from datetime import datetime

import numpy as np
from django.db import transaction
from django.db.models import Q
from django.utils import timezone
from django.utils.timesince import timesince
from numpy.typing import ArrayLike, NDArray

from core import audit, bandit
from core.models import User
from interests.graph import SUGGESTED_FROM
from interests.models import Concept, Edge, half_life

# Most topics are not wanted on a given day. An even prior would try each of them many times to learn that.
PRIOR = (0.35, 2.5)
SERENDIPITY = 0.3
# Links are counted only for this many of the best draws, since the bonus can lift a score by little.
SHORTLIST = 40


@dataclass(frozen=True)
class Suggestion:
    concept: Concept
    reason: str


def appeal(alpha: ArrayLike, beta: ArrayLike, recency: ArrayLike, rng: np.random.Generator) -> NDArray[np.float64]:
    """The root softens recency, so that what a person does counts for more than when they last spoke of it."""
    return bandit.draw(alpha, beta, rng, PRIOR) * np.sqrt(recency, dtype=np.float64)


def serendipity(links: ArrayLike) -> NDArray[np.float64]:
    return 1 + SERENDIPITY / (1 + 0.1 * np.asarray(links, np.float64))


def suggest(user: User, n: int = 5, rng: np.random.Generator | None = None) -> list[Suggestion]:
    """A fresh draw. Showing it changes nothing."""
    concepts = Concept.objects.filter(user=user, muted=False).current().order_by("pk")
    columns = concepts.values_list("pk", "alpha", "beta", "weight", "weighed_at", "last_seen")
    rows = [(*row[:4], row[4].timestamp(), row[5].timestamp()) for row in columns] if user.profile.interests else []
    if not rows:
        return []
    now = timezone.now()
    ids, alpha, beta, weight, *moments = np.array(rows).T
    kept, recency = 0.5 ** (np.maximum(now.timestamp() - np.array(moments), 0) / 86400 / half_life(user))
    scores = appeal(alpha, beta, recency, rng or np.random.default_rng())
    strong = np.flatnonzero(weight * kept >= SUGGESTED_FROM)
    shortlist = {int(ids[row]): scores[row] for row in strong[np.argsort(-scores[strong])][: n + SHORTLIST]}
    ends = Edge.objects.filter(Q(source__in=shortlist) | Q(target__in=shortlist)).order_by()
    links = Counter(end for pair in ends.values_list("source", "target") for end in pair)
    best = sorted(shortlist, key=lambda pk: -float(shortlist[pk] * serendipity(links[pk])))[:n]
    found = concepts.in_bulk(best)
    return [Suggestion(found[pk], _reason(found[pk], links[pk], now)) for pk in best if pk in found]


@transaction.atomic
def feedback(concept: Concept, engaged: bool) -> None:
    concept.refresh_from_db(fields=["alpha", "beta"], from_queryset=Concept.objects.select_for_update())
    concept.reward(engaged)
    audit.record("interest_feedback", concept.user, actor="person", conceptId=concept.pk, engaged=engaged)


@transaction.atomic
def count_once(concept: Concept, *, engaged: bool, at: datetime | None = None) -> None:
    """Feedback that is only inferred from what the person did, and so counts once a day at most."""
    field, day = "engaged_on" if engaged else "ignored_on", timezone.localdate(at, concept.user.profile.zone)
    if Concept.objects.filter(pk=concept.pk).exclude(**{f"{field}__gte": day}).update(**{field: day}):
        setattr(concept, field, day)
        feedback(concept, engaged)


def choose(concept: Concept, shown: list[Concept]) -> None:
    for each in {concept, *shown}:
        count_once(each, engaged=each == concept)


def _reason(concept: Concept, links: int, now: datetime) -> str:
    if concept.alpha > max(concept.beta, 2):
        return "You keep coming back to it."
    if (now - concept.last_seen).days >= 14:
        return f"It last came up {timesince(concept.last_seen, now, depth=1)} ago.".replace("\xa0", " ")
    if concept.session_count > 1:
        return f"It has come up {concept.session_count} times."
    return "You brought it up recently." if links else "It is unlike your other interests."
