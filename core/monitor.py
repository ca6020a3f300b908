"""The agents' health, as it concerns one person."""

from datetime import datetime

from django.db.models import Count, Max, Q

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
    outcomes = {outcome.agent_id: outcome for outcome in AgentOutcome.objects.filter(user=user)}
    agents = Agent.objects.order_by("name").annotate(
        finished=Count("runs", filter=~Q(runs__status=AgentRun.Status.RUNNING)),
        succeeded=Count("runs", filter=Q(runs__status=AgentRun.Status.OK)),
        last_run=Max("runs__started_at"),
    )
    return [
        AgentStatus(
            name=agent.name,
            description=agent.description,
            enabled=agent.enabled,
            interval_minutes=agent.interval,
            runs=agent.finished,
            success_rate=agent.succeeded / agent.finished if agent.finished else None,
            last_run=agent.last_run,
            note=outcomes[agent.pk].note if agent.pk in outcomes else "",
            failed=agent.pk in outcomes and outcomes[agent.pk].failed,
        )
        for agent in agents
    ]
