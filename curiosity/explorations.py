"""Starting, cancelling and rating an exploration. `steps.py` carries it out."""

from statistics import fmean

import numpy as np
from django.db.models import QuerySet

from core.background import jobs
from core.errors import InvalidError
from core.memory_lock import changes_memory
from core.models import Job, Project, User
from core.search import meaning
from curiosity import templates
from curiosity.models import Exploration, Template
from engines.text.cleaning import storable

MAX_TOPIC = 200
FIRST_BUDGET, MIN_BUDGET, MAX_BUDGET = 4, 2, 12
TUNED_ON, RAISE_ABOVE, LOWER_BELOW = 10, 0.95, 0.4
SAME_TOPIC = 0.8


def earlier_like(user: User, topic: str, project: Project | None = None) -> Exploration | None:
    runs = list(
        Exploration.objects.filter(user=user, project=project).exclude(status=Exploration.Status.CANCELLED)[:200]
    )
    if not runs:
        return None
    topics = [run.topic for run in runs]
    closeness = meaning.closeness(storable(topic), topics)
    return runs[int(closeness.argmax())] if closeness.max() >= SAME_TOPIC else None


@changes_memory
def start(user: User, topic: str, project: Project | None = None) -> Exploration:
    topic = " ".join(storable(topic).split())
    if not 0 < len(topic) <= MAX_TOPIC:
        raise InvalidError(f"Give a topic of 1 to {MAX_TOPIC} characters to explore.")
    run = Exploration.objects.create(
        user=user,
        topic=topic,
        project=project,
        template=templates.pick(user, Template.Purpose.EXPLORATION, np.random.default_rng()),
        budget=_next_budget(user),
        by_hand=True,
    )
    jobs.enqueue("explore", user, [run.pk])
    return run


@changes_memory
def cancel(run: Exploration) -> None:
    Exploration.objects.filter(pk=run.pk, status=Exploration.Status.RUNNING).update(status=Exploration.Status.CANCELLED)
    next_step(run).delete()


def next_step(run: Exploration) -> QuerySet[Job]:
    return Job.objects.filter(kind="explore", object_id=run.pk)


@changes_memory
def rate(run: Exploration, rating: int) -> None:
    if run.status != Exploration.Status.DONE:
        raise InvalidError("Only an exploration that has finished can be rated.")
    run.rating = rating
    run.save(update_fields=["rating"])
    templates.rescore(run.template_id)


def _next_budget(user: User) -> int:
    ended = [Exploration.Completion.NATURAL, Exploration.Completion.CAP]
    recent = list(Exploration.objects.filter(user=user, completion_type__in=ended)[:TUNED_ON])
    if not recent:
        return FIRST_BUDGET
    usage = fmean(run.iterations_vs_budget or 0 for run in recent)
    budget = recent[0].budget
    if usage > RAISE_ABOVE:
        budget += 1
    elif usage < LOWER_BELOW:
        budget -= 1
    return min(max(budget, MIN_BUDGET), MAX_BUDGET)
