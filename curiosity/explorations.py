"""Explorations: a few steps of research on one topic, each a job, which end in a note."""

from statistics import fmean

import numpy as np
from django.db import transaction
from django.db.models import QuerySet
from django.urls import reverse
from pydantic import BaseModel

from core import audit, conversations, jobs, llm, markdown, prompts
from core.errors import InvalidError
from core.forgetting import hold_memory, still_stand
from core.models import Job, Project, User
from core.search import meaning
from core.search.indexing import index
from curiosity import library
from curiosity.evidence import Evidence, gather
from curiosity.models import Exploration, Note, Template
from engines.llm.errors import ModelError, UnavailableError
from engines.llm.request import Request
from engines.text.cleaning import clip, storable
from engines.text.terms import overlap

Completion = Exploration.Completion

MAX_TOPIC = 200
FIRST_BUDGET, MIN_BUDGET, MAX_BUDGET = 4, 2, 12
TUNED_ON, RAISE_ABOVE, LOWER_BELOW = 10, 0.95, 0.4
SAME_TOPIC, SAME_FINDING = 0.8, 0.9


class Finding(BaseModel):
    finding: str
    next: str = ""
    done: bool = False


class Step(BaseModel):
    """One entry of `Exploration.steps`."""

    focus: str
    finding: str
    next: str
    sources: list[str]
    web_problem: str = ""


def earlier_like(user: User, topic: str, project: Project | None = None) -> Exploration | None:
    runs = list(
        Exploration.objects.filter(user=user, project=project).exclude(status=Exploration.Status.CANCELLED)[:200]
    )
    closeness = meaning.closeness(storable(topic), [run.topic for run in runs]) if runs else np.zeros(1)
    return runs[int(closeness.argmax())] if closeness.max() >= SAME_TOPIC else None


@transaction.atomic
def start(user: User, topic: str, project: Project | None = None) -> Exploration:
    topic = " ".join(storable(topic).split())
    if not 0 < len(topic) <= MAX_TOPIC:
        raise InvalidError(f"Give a topic of 1 to {MAX_TOPIC} characters to explore.")
    run = Exploration.objects.create(
        user=user,
        topic=topic,
        project=project,
        template=library.pick(user, Template.Purpose.EXPLORATION, np.random.default_rng()),
        budget=next_budget(user),
        by_hand=True,
    )
    jobs.enqueue("explore", user, [run.pk])
    return run


def next_budget(user: User) -> int:
    ended = [Completion.NATURAL, Completion.CAP]
    recent = list(Exploration.objects.filter(user=user, completion_type__in=ended)[:TUNED_ON])
    if not recent:
        return FIRST_BUDGET
    usage = fmean(run.iterations_vs_budget or 0 for run in recent)
    return min(max(recent[0].budget + (usage > RAISE_ABOVE) - (usage < LOWER_BELOW), MIN_BUDGET), MAX_BUDGET)


def cancel(run: Exploration) -> None:
    Exploration.objects.filter(pk=run.pk, status=Exploration.Status.RUNNING).update(status=Exploration.Status.CANCELLED)
    next_step(run).delete()


def next_step(run: Exploration) -> QuerySet[Job]:
    return Job.objects.filter(kind="explore", object_id=run.pk)


@transaction.atomic
def rate(run: Exploration, rating: int) -> None:
    if run.status != Exploration.Status.DONE:
        raise InvalidError("Only an exploration that has finished can be rated.")
    run.rating = rating
    run.save(update_fields=["rating"])
    library.rescore(run.template_id)


def advance(run_id: int) -> jobs.Store | None:
    running = Exploration.objects.filter(pk=run_id, status=Exploration.Status.RUNNING)
    if (run := running.first()) is None:
        return None
    steps = [Step(**step) for step in run.steps]
    focus = (steps[-1].next if steps else "") or run.topic
    # Later steps are steered by what the person's memories hold, so only their own topic goes to the web.
    evidence = gather(run.user, f"{run.topic} {focus}" if steps else run.topic, run.project, limit=3, web=not steps)
    try:
        found = _look_into(run, focus, steps, evidence)
    except UnavailableError as error:
        if not (error.retry_after and steps) or isinstance(error, llm.NotAgreedError):
            raise
        found = None
    if found and not steps and not storable(found.finding).strip():
        raise ModelError("The model found nothing to say about the topic, so try again or reword it.")

    def store() -> None:
        hold_memory(run.user_id)
        if not running.exists():
            return
        if not still_stand(evidence.memories):
            jobs.enqueue("explore", run.user, [run.pk])
        elif completion := _record(run, focus, steps, evidence, found):
            _conclude(run, steps, completion)
        else:
            jobs.enqueue("explore", run.user, [run.pk])

    return store


def _look_into(run: Exploration, focus: str, steps: list[Step], evidence: Evidence) -> Finding:
    messages = prompts.dialogue(
        "curiosity",
        "explore",
        topic=run.topic,
        approach=run.template.instruction if run.template else "Say what matters most.",
        material="\n".join(f'- {clue.label}: "{clue.words}"' for clue in evidence.clues) or "None.",
        findings="\n".join(f"- {clip(step.finding, 200)}" for step in steps) or "Nothing.",
        focus=focus,
    )
    return llm.ask(run.user, "exploration", Request(messages, 300, 0.5), Finding)


def _record(run: Exploration, focus: str, steps: list[Step], evidence: Evidence, found: Finding | None) -> str:
    """Keep a step, and return how the run ends, if it does."""
    if found is None:
        return Completion.RATE_LIMITED
    text = storable(found.finding).strip()
    if steps and (not text or meaning.closest(text, [step.finding for step in steps]) >= SAME_FINDING):
        return Completion.NATURAL
    sources = [clue.line for clue in evidence.clues]
    steps.append(
        Step(
            focus=focus,
            finding=text,
            next=clip(storable(found.next), 100),
            sources=sources,
            web_problem=evidence.web_problem,
        )
    )
    run.steps = [step.model_dump() for step in steps]
    run.save(update_fields=["steps"])
    for memory in evidence.memories:
        run.cite(memory)
    if evidence.rate_limited:
        return Completion.RATE_LIMITED
    if found.done and len(steps) >= MIN_BUDGET:
        return Completion.NATURAL
    return Completion.CAP if len(steps) >= run.budget else ""


def _conclude(run: Exploration, steps: list[Step], completion: str) -> None:
    run.note = Note.objects.create(
        user=run.user,
        project=run.project,
        title=f"Findings: {run.topic}",
        text=_write_up(run, steps),
        by_hand=True,
    )
    run.message = conversations.announce(run.user, f"I finished exploring “{markdown.escape(run.topic)}”.", run.project)
    run.status, run.completion_type = Exploration.Status.DONE, completion
    run.iterations_vs_budget = len(steps) / run.budget
    run.output_density = sum(len(step.finding.encode()) for step in steps) / 1000 / len(steps)
    run.save()
    index(run.user, [run.note])
    library.rescore(run.template_id)
    audit.record("exploration_completed", run.user, explorationId=run.pk, completionType=completion)


def _direction(run: Exploration, direction: str) -> str:
    topic = direction if overlap(run.topic, direction) else f"{run.topic}: {direction}"
    query = {"topic": clip(topic, MAX_TOPIC)} | ({"project": run.project.name} if run.project else {})
    return f"- [{markdown.escape(direction)}]({reverse('curiosity:explore', query=query)})"


def _write_up(run: Exploration, steps: list[Step]) -> str:
    sources = dict.fromkeys(line for step in steps for line in step.sources)
    directions = dict.fromkeys(_direction(run, step.next) for step in steps[-3:] if step.next)
    parts = [
        "## Findings",
        *(markdown.escape(step.finding) for step in steps),
        "## Sources",
        "\n".join(sources) or "None: this is from the model's own knowledge, so check it.",
        *{step.web_problem for step in steps},
        "## Next directions",
        "\n".join(directions) or "None.",
    ]
    return "\n\n".join(filter(None, parts))
