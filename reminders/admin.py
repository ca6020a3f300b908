from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest

from core.admin.base import DerivedAdmin, person
from reminders import scheduling
from reminders.forms import ReminderForm
from reminders.models import Reminder


@admin.register(Reminder)
class ReminderAdmin(DerivedAdmin[Reminder]):
    delete_label = "Delete"
    form = ReminderForm
    actions = ["snooze", "cancel"]
    readonly_fields = ["status", "why"]
    list_display = ["text", "at", "repeats", "status"]
    list_filter = ["status", "repeats"]
    search_fields = ["text"]

    def save_model(self, request: HttpRequest, obj: Reminder, form: Any, change: bool) -> None:
        obj.pk = form.store(person(request)).pk

    @admin.action(description="Snooze for ten minutes")
    def snooze(self, request: HttpRequest, queryset: QuerySet[Reminder]) -> None:
        self.change_each(request, queryset.exclude(status=Reminder.Status.CANCELLED), scheduling.snooze, "Snoozed")

    @admin.action(description="Cancel")
    def cancel(self, request: HttpRequest, queryset: QuerySet[Reminder]) -> None:
        self.change_each(request, queryset.filter(status=Reminder.Status.PENDING), scheduling.cancel, "Cancelled")
