"""Agents: work that recurs on a django-q2 schedule.

An agent looks at people and yields, for each, either the reason for leaving them alone or a function that
does its work for them and says what it did.
"""

import os
import socket
from collections.abc import Callable, Iterator
from contextlib import nullcontext, suppress
from dataclasses import dataclass
from datetime import timedelta

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.module_loading import autodiscover_modules
from django_q.models import Schedule
from django_q.tasks import async_task

from core.background import jobs, lanes, runs
from core.db.locks import advisory_lock, lock_until_commit
from core.errors import InvalidError, NotFoundError
from core.models import Agent, AgentOutcome, AgentRun, User
from engines.errors import NotReadyError
from engines.llm.errors import UnavailableError

Visit = tuple[User, str | Callable[[], str]]
Plan = Callable[[QuerySet[User], bool], Iterator[Visit]]
RUN_TASK = "core.background.agents.run_task"
TRY_AGAIN_AFTER = timedelta(seconds=30)


class AlreadyRunningError(InvalidError):
    pass


@dataclass(frozen=True)
class Definition:
    plan: Plan
    minutes: int
    uses_model: bool = False


_definitions: dict[str, Definition] = {}


def register(name: str, *, minutes: int, uses_model: bool = False) -> Callable[[Plan], Plan]:
    """Register an agent, described by its docstring. Each app keeps its own in `tasks.py`."""

    def add(plan: Plan) -> Plan:
        _definitions[name] = Definition(plan, minutes, uses_model)
        return plan

    return add


@transaction.atomic
def install() -> None:
    """Give each agent its row and schedule, keeping whatever was edited."""
    autodiscover_modules("tasks")
    lock_until_commit("agents")
    every_minute = {"func": jobs.DRAIN, "schedule_type": Schedule.MINUTES, "minutes": 1}
    Schedule.objects.update_or_create(name="jobs", defaults=every_minute)
    for name, definition in _definitions.items():
        description = {"description": definition.plan.__doc__ or ""}
        agent, _ = Agent.objects.update_or_create(
            name=name, defaults=description, create_defaults={**description, "interval": definition.minutes}
        )
        reschedule(agent)


def reschedule(agent: Agent) -> None:
    schedules = Schedule.objects.filter(name=agent.name)
    (schedules.exclude(minutes=agent.interval) if agent.enabled else schedules).delete()
    if agent.enabled and not schedules.exists():
        Schedule.objects.create(
            name=agent.name,
            func=RUN_TASK,
            args=repr((agent.name,)),
            schedule_type=Schedule.MINUTES,
            minutes=agent.interval,
            next_run=timezone.now() + agent.period,
        )


@transaction.atomic
def run_soon(name: str, user: User | None = None, *, force: bool = False) -> None:
    async_task(RUN_TASK, name, user.pk if user else None, force)


def run_task(name: str, user_id: int | None = None, force: bool = False) -> None:
    autodiscover_modules("tasks")
    people = User.objects.filter(pk=user_id) if user_id else User.objects.all()
    uses_model = name in _definitions and _definitions[name].uses_model
    with lanes.try_lane(lanes.MODEL_AGENTS) if uses_model else nullcontext(True) as may_run:
        if may_run:
            with suppress(AlreadyRunningError):
                run(name, people, force=force)
        else:
            _put_off(name, user_id, force)


def _put_off(name: str, user_id: int | None, force: bool) -> None:
    """Another agent is waiting on the model. A schedule that runs once deletes itself."""
    task = {"func": RUN_TASK, "args": repr((name, user_id, force)), "schedule_type": Schedule.ONCE}
    if not Schedule.objects.filter(**task).exists():
        Schedule.objects.create(**task, next_run=timezone.now() + TRY_AGAIN_AFTER)


def run(name: str, people: QuerySet[User], *, force: bool = False) -> tuple[AgentRun, list[AgentOutcome]]:
    autodiscover_modules("tasks")
    if name not in _definitions:
        raise NotFoundError(f"There is no agent “{name}”; choose from {', '.join(sorted(_definitions))}.")
    if not Agent.objects.filter(name=name).exists():
        install()
    agent = Agent.objects.get(name=name)
    with advisory_lock(f"agent:{name}") as taken:
        if not taken:
            raise AlreadyRunningError(f"{name} is running already, so wait for it to finish.")
        runs.close_abandoned(agent)
        record = agent.runs.create(process=f"{socket.gethostname()}:{os.getpid()}")
        outcomes: list[AgentOutcome] = []
        stored = 0
        try:
            people = people.filter(is_active=True).select_related("profile")
            for user, work in _definitions[name].plan(people, force):
                outcomes.append(_visit(agent, user, work))
                if callable(work):  # Work is slow, so a run may be cut short, and nobody should wait for its end.
                    runs.store(agent, outcomes[stored:])
                    stored = len(outcomes)
            record.error = runs.FAILED_FOR_SOME if any(outcome.failed for outcome in outcomes) else ""
        except Exception as error:  # Recorded, like every other end of a run.
            record.error = jobs.explain(error)
        runs.store(agent, outcomes[stored:])
        record.status = AgentRun.Status.FAILED if record.error else AgentRun.Status.OK
        record.finished_at = timezone.now()
        record.save()
        return record, outcomes


def note_outcome(name: str, user: User, note: str) -> None:
    """Show work that was done outside a run where the agent's own would be."""
    for agent in Agent.objects.filter(name=name):
        runs.store(agent, [AgentOutcome(user=user, agent=agent, at=timezone.now(), note=note)])


def _visit(agent: Agent, user: User, work: str | Callable[[], str]) -> AgentOutcome:
    outcome = AgentOutcome(user=user, agent=agent, at=timezone.now())
    for _ in range(1 + agent.retries):
        try:
            outcome.note, outcome.failed = work if isinstance(work, str) else work(), False
            break
        except Exception as error:  # One person's failure must not stop the rest.
            outcome.note, outcome.failed = jobs.explain(error), True
            if isinstance(error, NotReadyError) or (isinstance(error, UnavailableError) and error.retry_after):
                break
    return outcome
