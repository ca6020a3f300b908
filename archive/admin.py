from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest

from archive import learning
from archive.models import Import, Lesson
from core.admin.base import OwnedAdmin


@admin.register(Import)
class ImportAdmin(OwnedAdmin[Import]):
    can_add = can_change = False
    delete_label = "Undo, with all that it added"
    deletes_by_plan = False  # A worker undoes it, in many short steps.
    list_display = ["name", "format", "status", "started_at"]
    fields = ["name", "format", "status", "started_at", "counts", "error"]
    list_filter = ["format", "status"]
    search_fields = ["name"]
    actions = ["learn", "pause"]

    @admin.action(description="Start or resume learning")
    def learn(self, request: HttpRequest, queryset: QuerySet[Import]) -> None:
        paused = queryset.filter(status=Import.Status.DONE, pk__in=Lesson.objects.filter(held=True).values("batch"))
        self.change_each(request, paused, learning.start, "Learning")

    @admin.action(description="Pause learning")
    def pause(self, request: HttpRequest, queryset: QuerySet[Import]) -> None:
        begun = queryset.filter(pk__in=Lesson.objects.filter(held=False).values("batch"))
        self.change_each(request, begun, learning.pause, "Paused")

    def describe_deletion(self, obj: Import) -> str:
        added = ", ".join(f"{kind} ({count:,})" for kind, count in obj.report.added.items())
        return f"{obj}, with what it added and all that was learned from that alone: {added or 'nothing'}"

    def delete_model(self, request: HttpRequest, obj: Import) -> None:
        from archive.undoing import undo_soon  # Every command loads the admin, and few need this.

        undo_soon(obj)

    def delete_queryset(self, request: HttpRequest, queryset: QuerySet[Import]) -> None:
        for batch in queryset:
            self.delete_model(request, batch)
