"""What to talk about next, and learning from what the person does with it."""

from collections import Counter
from dataclasses import dataclass
from datetime import datetime

import numpy as np
from django.db.models import FloatField, Func, Q, Value
from django.utils import timezone
from django.utils.timesince import timesince
from numpy.typing import ArrayLike, NDArray

from core import audit
from core.memory_lock import changes_memory
from core.models import User
from core.scoring import bandit
from interests.graph import SUGGESTED_FROM
from interests.models import Concept, Edge, half_life

Column = NDArray[np.float64]

# Most topics are not wanted on a given day. An even prior would try each of them many times to learn that.
PRIOR = (0.2, 1.5)
SERENDIPITY = 0.3
# A topic sits out half the draws once it is ignored this many times running, and soon nearly all of them.
PATIENCE, LEAST_TURNS = 3, 0.03
# Links are counted only for this many of the best draws, since the bonus can lift a score by little.
SHORTLIST = 40
MOMENTS = ("weighed_at", "last_seen")


@dataclass(frozen=True)
class Suggestion:
    concept: Concept
    reason: str


def appeal(alpha: Column, beta: Column, ignored_running: Column, recency: Column, rng: np.random.Generator) -> Column:
    # The root softens recency, so that what a person does counts for more than when they last spoke of it.
    scores = bandit.draw(alpha, beta, rng, PRIOR) * np.sqrt(recency)
    # Among few topics even a poor draw makes the list, so one that sits out goes behind all that do not.
    turns = np.maximum(0.5 ** ((ignored_running / PATIENCE) ** 3), LEAST_TURNS)
    return np.where(rng.random(len(scores)) < turns, scores, scores * 1e-20)


def serendipity(links: ArrayLike) -> Column:
    return 1 + SERENDIPITY / (1 + 0.1 * np.asarray(links, np.float64))


def suggest(user: User, n: int = 5, rng: np.random.Generator | None = None) -> list[Suggestion]:
    """A fresh draw. Showing it changes nothing."""
    concepts = Concept.objects.filter(user=user, muted=False).current().order_by("pk")
    # As plain numbers, since making two datetimes for each concept would take most of the time.
    seconds = [Func(Value("epoch"), field, function="date_part", output_field=FloatField()) for field in MOMENTS]
    columns = concepts.values_list("pk", "alpha", "beta", "ignored_running", "weight", *seconds)
    if not user.profile.interests or not (rows := list(columns)):
        return []
    now = timezone.now()
    ids, alpha, beta, ignored_running, weight, *moments = np.array(rows).T
    kept, recency = 0.5 ** (np.maximum(now.timestamp() - np.array(moments), 0) / 86400 / half_life(user))
    scores = appeal(alpha, beta, ignored_running, recency, rng or np.random.default_rng())
    strong = np.flatnonzero(weight * kept >= SUGGESTED_FROM)
    best_first = strong[np.argsort(-scores[strong])]
    shortlist = {int(ids[row]): scores[row] for row in best_first[: n + SHORTLIST]}
    ends = Edge.objects.filter(Q(source__in=shortlist) | Q(target__in=shortlist)).order_by()
    links: Counter[int] = Counter()
    for source, target in ends.values_list("source", "target"):
        links[source] += 1
        links[target] += 1
    best = sorted(shortlist, key=lambda pk: -float(shortlist[pk] * serendipity(links[pk])))[:n]
    found = concepts.in_bulk(best)
    drawn = []
    for pk in best:
        if pk in found:
            drawn.append(Suggestion(found[pk], _reason(found[pk], links[pk], now)))
    return drawn


def for_today(user: User, n: int) -> list[Suggestion]:
    """For pages, which should not change with every load. What was passed over today gives way to the next."""
    today = timezone.localdate(timezone=user.profile.zone)
    passed_over = Concept.objects.filter(user=user, ignored_on=today).count()
    drawn = suggest(user, n + passed_over, np.random.default_rng([user.pk, today.toordinal()]))
    wanted = [suggestion for suggestion in drawn if suggestion.concept.ignored_on != today]
    return wanted[:n]


@changes_memory
def feedback(concept: Concept, engaged: bool) -> None:
    concept.alpha, concept.beta = bandit.updated(concept.alpha, concept.beta, engaged)
    concept.ignored_running = 0 if engaged else concept.ignored_running + 1
    concept.save(update_fields=["alpha", "beta", "ignored_running"])
    audit.record("interest_feedback", concept.user, actor="person", conceptId=concept.pk, engaged=engaged)


@changes_memory
def count_once(concept: Concept, *, engaged: bool, at: datetime | None = None) -> None:
    """Feedback that is only inferred from what the person did, and so counts once a day at most."""
    field, day = "engaged_on" if engaged else "ignored_on", timezone.localdate(at, concept.user.profile.zone)
    if Concept.objects.filter(pk=concept.pk).exclude(**{f"{field}__gte": day}).update(**{field: day}):
        setattr(concept, field, day)
        feedback(concept, engaged)


def choose(concept: Concept, shown: list[Concept]) -> None:
    for each in sorted({concept, *shown}, key=lambda each: each.pk):
        count_once(each, engaged=each == concept)


def _reason(concept: Concept, links: int, now: datetime) -> str:
    if concept.alpha > max(concept.beta, 2):
        return "You keep coming back to it."
    if concept.by_hand and concept.session_count <= 1:
        return "It is on your list of interests."
    if (now - concept.last_seen).days >= 14:
        return f"It last came up {timesince(concept.last_seen, now, depth=1)} ago.".replace("\xa0", " ")
    if concept.session_count > 1:
        return (
            "It has come up twice." if concept.session_count == 2 else f"It has come up {concept.session_count} times."
        )
    return "You brought it up recently." if links else "You brought it up once, all on its own."
