from django import forms
from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest

from core.admin.base import DerivedAdmin, OwnedAdmin
from core.admin.deleting import Option
from core.models import Conversation, Message, Project, Summary, User
from core.talk.projects import delete_project


class ProjectForm(forms.ModelForm[Project]):
    def clean_name(self) -> str:
        """Spaced as the API and the commands will look it up."""
        return " ".join(self.cleaned_data["name"].split())


@admin.register(Project)
class ProjectAdmin(OwnedAdmin[Project]):
    form = ProjectForm
    list_display = ["name", "created_at"]
    search_fields = ["name"]

    def ways_to_delete(self, user: User, rows: list[Project]) -> dict[str, Option]:
        def keep_conversations() -> None:
            for project in rows:
                delete_project(project, keep_conversations=True)

        help_text = "Or keep the conversations. They become general, so Kith can recall them anywhere."
        keeping = Option("Delete, but keep the conversations", keep_conversations, help_text)
        return super().ways_to_delete(user, rows) | {"keep-conversations": keeping}


@admin.register(Conversation)
class ConversationAdmin(OwnedAdmin[Conversation]):
    can_add = False
    list_display = ["__str__", "project", "off_record", "updated_at"]
    list_filter = ["project", "off_record"]
    list_select_related = ["project"]
    search_fields = ["title"]


@admin.register(Message)
class MessageAdmin(OwnedAdmin[Message]):
    can_add = can_change = False
    fields = ["conversation", "role", "speaker", "text", "at", "reply_to", "status", "withheld", "outdated"]
    list_display = ["__str__", "role", "conversation", "at"]
    list_filter = ["role", "withheld", "outdated", "project"]
    list_select_related = ["conversation"]
    ordering = ["-at"]
    search_fields = ["text"]


@admin.register(Summary)
class SummaryAdmin(DerivedAdmin[Summary]):
    can_add = can_change = False
    fields = ["conversation", "at", "text", "why"]
    list_display = ["__str__", "conversation", "at"]
    list_select_related = ["conversation"]
    readonly_fields = ["why"]
    search_fields = ["text"]
    view_on_site = False

    def get_queryset(self, request: HttpRequest) -> QuerySet[Summary]:
        return super().get_queryset(request).exclude(text="")
