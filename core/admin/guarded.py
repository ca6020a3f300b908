"""What the site asks of every admin: that it says whom it admits, and logs nobody's words."""

from collections.abc import Iterable, Sequence
from typing import Any, TypeVar, cast

from django import forms
from django.contrib import admin
from django.contrib.admin.models import ADDITION, CHANGE, DELETION, LogEntry
from django.contrib.admin.options import get_content_type_for_model
from django.core.exceptions import ImproperlyConfigured
from django.db import models
from django.db.models import Model, QuerySet
from django.http import HttpRequest

from core.models import User

M = TypeVar("M", bound=Model)


def has_owner(model: type[Model]) -> bool:
    return any(field.name == "user" for field in model._meta.fields)


class GuardedAdmin(admin.ModelAdmin[M]):
    can_add = can_change = can_delete = True
    delete_label = "Delete"
    # The browser's own pickers, which screen readers can name and Django's pair of boxes they cannot.
    formfield_overrides = {
        models.DateTimeField: {
            "form_class": forms.DateTimeField,
            "widget": forms.DateTimeInput({"type": "datetime-local"}, "%Y-%m-%dT%H:%M"),
        },
        models.TimeField: {"widget": forms.TimeInput({"type": "time"}, "%H:%M")},
    }

    @classmethod
    def check_model(cls, model: type[Model]) -> None:
        raise NotImplementedError

    def admits(self, request: HttpRequest) -> bool:
        raise NotImplementedError

    def has_module_permission(self, request: HttpRequest) -> bool:
        return self.admits(request)

    def has_view_permission(self, request: HttpRequest, obj: M | None = None) -> bool:
        return self.admits(request)

    def has_add_permission(self, request: HttpRequest) -> bool:
        return self.can_add and self.admits(request)

    def has_change_permission(self, request: HttpRequest, obj: M | None = None) -> bool:
        return self.can_change and self.admits(request)

    def has_delete_permission(self, request: HttpRequest, obj: M | None = None) -> bool:
        return self.can_delete and self.admits(request)

    def get_action_choices(self, request: HttpRequest, default_choices: Any = None) -> list[tuple[str, str]]:
        return super().get_action_choices(request, [("", "Choose one")])

    def formfield_for_foreignkey(self, db_field: Any, request: HttpRequest, **kwargs: Any) -> Any:
        field = super().formfield_for_foreignkey(db_field, request, **kwargs)
        if field:
            field.empty_label = "None" if db_field.blank else "Choose one"
        return field

    def describe_deletion(self, obj: M) -> str:
        return str(obj)

    def get_deleted_objects(
        self, objs: Sequence[M] | QuerySet[M], request: HttpRequest
    ) -> tuple[list[str], dict[str, int], set[str], list[str]]:
        # Django would list every cascade, and an account's are another person's memories.
        refused = {str(obj) for obj in objs if not self.has_delete_permission(request, obj)}
        descriptions = [self.describe_deletion(obj) for obj in objs]
        return descriptions, {str(self.opts.verbose_name_plural): len(objs)}, refused, []

    # The admin's own log outlives what it names, so it keeps ids and not text.

    def log_addition(self, request: HttpRequest, obj: M, message: Any) -> LogEntry:
        return self._log(request, obj, ADDITION, message)

    def log_change(self, request: HttpRequest, obj: M, message: Any) -> LogEntry:
        return self._log(request, obj, CHANGE, message)

    def log_deletions(self, request: HttpRequest, queryset: Iterable[M]) -> list[LogEntry]:
        return [self._log(request, obj, DELETION, []) for obj in queryset]

    def _log(self, request: HttpRequest, obj: M, action: int, message: Any) -> LogEntry:
        fields: list[str] = []
        for change in message:
            fields += change.get("changed", {}).get("fields", [])
        return LogEntry.objects.create(
            user=cast(User, request.user),
            content_type=get_content_type_for_model(obj),
            object_id=str(obj.pk),
            object_repr=f"{self.opts.verbose_name} {obj.pk}",
            action_flag=action,
            change_message=f"Changed {', '.join(fields)}." if fields else "",
        )


class InstallationAdmin(GuardedAdmin[M]):
    """For superusers, and only for what belongs to no one."""

    @classmethod
    def check_model(cls, model: type[Model]) -> None:
        if has_owner(model):
            raise ImproperlyConfigured(f"{model.__name__} has an owner, so it needs an OwnedAdmin.")

    def admits(self, request: HttpRequest) -> bool:
        return request.user.is_active and request.user.is_superuser
