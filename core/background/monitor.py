"""The agents' health, as it concerns one person."""

from datetime import datetime

from core.background.runs import FAILED_FOR_SOME
from core.models import Agent, AgentOutcome, AgentRun, User
from core.schemas import Shape


class AgentStatus(Shape):
    name: str
    description: str
    enabled: bool
    interval_minutes: int
    runs: int
    success_rate: float | None
    last_run: datetime | None
    note: str
    failed: bool


def statuses(user: User | None) -> list[AgentStatus]:
    """Without a person, and for an agent that visits nobody, the figures are those of whole runs."""
    outcomes = {outcome.agent_id: outcome for outcome in AgentOutcome.objects.filter(user=user)}
    visiting = set(AgentOutcome.objects.values_list("agent", flat=True).distinct()) if user else set()
    found = []
    for agent in Agent.objects.order_by("name"):
        found.append(_status(agent, outcomes.get(agent.pk), agent.pk in visiting))
    return found


def _status(agent: Agent, outcome: AgentOutcome | None, is_personal: bool) -> AgentStatus:
    ended = agent.runs.exclude(status=AgentRun.Status.RUNNING)
    last = ended.first()
    at: datetime | None
    if outcome:
        runs, failures, at = outcome.runs, outcome.failures, outcome.at
    elif last and not is_personal:
        runs, failures, at = ended.count(), ended.filter(status=AgentRun.Status.FAILED).count(), last.started_at
    else:
        runs, failures, at = 0, 0, None
    note, failed = (outcome.note, outcome.failed) if outcome else ("", False)
    # A run that broke down before it got to this person concerns them. Someone else's failure does not.
    missed = last and not (outcome and outcome.at >= last.started_at)
    if last and missed and last.error and not (is_personal and last.error == FAILED_FOR_SOME):
        note, failed, at = last.error, True, last.started_at
    return AgentStatus(
        name=agent.name,
        description=agent.description,
        enabled=agent.enabled,
        interval_minutes=agent.interval,
        runs=runs,
        success_rate=1 - failures / runs if runs else None,
        last_run=at,
        note=note,
        failed=failed,
    )
