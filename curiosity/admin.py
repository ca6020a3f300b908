from functools import partial
from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils.safestring import SafeString

from core.admin.base import DerivedAdmin, OwnedAdmin, SingleAdmin, person
from core.background import jobs
from core.talk import markdown
from curiosity import explorations, questions, templates
from curiosity.models import Exploration, Note, Preferences, Question, Template


@admin.register(Preferences)
class PreferencesAdmin(SingleAdmin[Preferences]):
    back_to = "curiosity:history"


@admin.register(Question)
class QuestionAdmin(DerivedAdmin[Question]):
    can_add = False
    actions = ["dismiss", "expire"]
    readonly_fields = ["key", "status", "about", "why", "template", "asked_at", "answer", "vote"]
    fields = ["text", "priority", *readonly_fields]
    list_display = ["text", "status", "priority", "why", "asked_at"]
    list_filter = ["status", "about", "priority"]
    ordering = ["-asked_at"]
    search_fields = ["text"]

    def save_model(self, request: HttpRequest, obj: Question, form: Any, change: bool) -> None:
        obj.save(update_fields=["priority"])
        questions.reword(obj, obj.text)

    @admin.action(description="Dismiss")
    def dismiss(self, request: HttpRequest, queryset: QuerySet[Question]) -> None:
        self.change_each(request, queryset.exclude(status=Question.Status.ANSWERED), questions.dismiss, "Dismissed")

    @admin.action(description="Expire")
    def expire(self, request: HttpRequest, queryset: QuerySet[Question]) -> None:
        self.message_user(request, f"Expired: {questions.expire(queryset)}.")


@admin.register(Template)
class TemplateAdmin(OwnedAdmin[Template]):
    actions = ["approve", "retire", "propose"]
    readonly_fields = ["parent", "trials", "wins"]
    list_display = ["name", "purpose", "instruction", "status", "trials", "wins", "rate"]
    list_filter = ["purpose", "status"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Template]:
        templates.ensure(person(request))
        return super().get_queryset(request)

    @admin.display(description="success")
    def rate(self, template: Template) -> str:
        return f"{template.wins / template.trials:.0%}" if template.trials else "–"

    @admin.action(description="Approve: let Kith try it")
    def approve(self, request: HttpRequest, queryset: QuerySet[Template]) -> None:
        approve = partial(templates.set_status, status=Template.Status.ACTIVE)
        self.change_each(request, queryset.exclude(status=Template.Status.ACTIVE), approve, "Approved")

    @admin.action(description="Retire")
    def retire(self, request: HttpRequest, queryset: QuerySet[Template]) -> None:
        retire = partial(templates.set_status, status=Template.Status.RETIRED)
        self.change_each(request, queryset.exclude(status=Template.Status.RETIRED), retire, "Retired")

    @admin.action(description="Have the model propose a variant")
    def propose(self, request: HttpRequest, queryset: QuerySet[Template]) -> None:
        jobs.enqueue("variant", person(request), queryset.values_list("pk", flat=True))
        self.message_user(request, "Queued. Variants will appear here, for you to approve.")


@admin.register(Note)
class NoteAdmin(DerivedAdmin[Note]):
    can_add = can_change = False
    fields = ["title", "notes", "project", "created_at", "why"]
    list_display = ["title", "created_at"]
    search_fields = ["title", "text"]

    def notes(self, note: Note) -> SafeString:
        return markdown.render(note.text)


@admin.register(Exploration)
class ExplorationAdmin(OwnedAdmin[Exploration]):
    can_add = can_change = False
    actions = ["cancel"]
    fields = list_display = (
        "topic",
        "status",
        "template",
        "budget",
        "completion_type",
        "budget_used",
        "density",
        "rating",
    )
    list_filter = ["status", "completion_type"]
    list_select_related = ["template"]

    def budget_used(self, run: Exploration) -> str | None:
        return None if run.iterations_vs_budget is None else f"{run.iterations_vs_budget:.0%}"

    @admin.display(description="kB a step")
    def density(self, run: Exploration) -> str | None:
        return None if run.output_density is None else f"{run.output_density:.2f}"

    @admin.action(description="Cancel")
    def cancel(self, request: HttpRequest, queryset: QuerySet[Exploration]) -> None:
        self.change_each(request, queryset.filter(status=Exploration.Status.RUNNING), explorations.cancel, "Cancelled")
