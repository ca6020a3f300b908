"""The record of the agents' runs, and of what each did for whom."""

from django.db import transaction
from django.db.models import F, QuerySet
from django.utils import timezone

from core.db.locks import advisory_lock
from core.models import Agent, AgentOutcome, AgentRun, User

FAILED_FOR_SOME = "It failed for some people."


def running() -> QuerySet[AgentRun]:
    for agent in Agent.objects.filter(runs__status=AgentRun.Status.RUNNING):
        with advisory_lock(f"agent:{agent.name}") as taken:
            if taken:
                close_abandoned(agent)
    return AgentRun.objects.filter(status=AgentRun.Status.RUNNING).select_related("agent")


@transaction.atomic
def store(agent: Agent, outcomes: list[AgentOutcome]) -> None:
    # An account may have been erased since the run began, and none may be until this is stored.
    visited = User.objects.filter(pk__in=[outcome.user_id for outcome in outcomes])
    people = set(visited.select_for_update(no_key=True).order_by("pk").values_list("pk", flat=True))
    kept = [outcome for outcome in outcomes if outcome.user_id in people]
    AgentOutcome.objects.bulk_create(
        kept,
        update_conflicts=True,
        unique_fields=["user", "agent"],
        update_fields=["at", "note", "failed"],
    )
    rows = agent.outcomes.filter(user__in=people)
    rows.update(runs=F("runs") + 1)
    rows.filter(failed=True).update(failures=F("failures") + 1)


def close_abandoned(agent: Agent) -> None:
    """Call with the agent's lock: a run that is still open then belongs to a process that has died."""
    abandoned = agent.runs.filter(status=AgentRun.Status.RUNNING)
    abandoned.update(status=AgentRun.Status.FAILED, error="It was interrupted.", finished_at=timezone.now())
