from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest

from core import audit
from core.admin.base import OwnedAdmin, person
from core.admin.guarded import InstallationAdmin
from core.background import agents, jobs
from core.models import Agent, AgentRun, AuditEvent, Job, ModelCall


@admin.register(Job)
class JobAdmin(OwnedAdmin[Job]):
    can_add = can_change = False
    actions = ["retry"]
    list_display = ["kind", "object_id", "priority", "run_at", "attempts", "parked", "error"]
    list_filter = ["parked", "kind"]

    @admin.action(description="Retry now")
    def retry(self, request: HttpRequest, queryset: QuerySet[Job]) -> None:
        self.message_user(request, f"Queued again: {jobs.retry(queryset)}.")


@admin.register(Agent)
class AgentAdmin(InstallationAdmin[Agent]):
    can_add = can_delete = False
    actions = ["run_now"]
    fields = ["name", "description", "enabled", "interval", "retries"]
    readonly_fields = ["name", "description"]
    list_display = ["name", "description", "enabled", "interval", "retries"]
    list_editable = ["enabled", "interval", "retries"]

    def save_model(self, request: HttpRequest, obj: Agent, form: Any, change: bool) -> None:
        obj.save()
        agents.reschedule(obj)
        changes = {name: getattr(obj, name) for name in form.changed_data}
        audit.record_management("agent_changed", person(request), agent=obj.name, **changes)

    @admin.action(description="Run now")
    def run_now(self, request: HttpRequest, queryset: QuerySet[Agent]) -> None:
        for agent in queryset:
            agents.run_soon(agent.name)
            audit.record_management("agent_started", person(request), agent=agent.name)
        self.message_user(request, "Queued. The result will be under Agent runs.")


@admin.register(AgentRun)
class AgentRunAdmin(InstallationAdmin[AgentRun]):
    can_add = can_change = can_delete = False
    list_display = ["agent", "status", "started_at", "finished_at", "error"]
    list_filter = ["agent", "status"]


@admin.register(AuditEvent)
class AuditEventAdmin(OwnedAdmin[AuditEvent]):
    can_add = can_change = can_delete = False
    fields = list_display = ("at", "event", "actor", "metadata")
    list_filter = ["event"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[AuditEvent]:
        return audit.shown_to(person(request))


@admin.register(ModelCall)
class ModelCallAdmin(OwnedAdmin[ModelCall]):
    can_add = can_change = can_delete = False
    fields = list_display = ("at", "purpose", "model", "prompt_tokens", "completion_tokens", "took", "outcome")
    list_filter = ["purpose", "outcome", "background"]

    @admin.display(ordering="seconds")
    def took(self, call: ModelCall) -> str:
        return f"{call.seconds:.1f} s"
