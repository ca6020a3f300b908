"""The two kinds of admin that the site accepts: one person's own rows, or the installation's."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeVar, cast

from django import forms
from django.contrib import admin
from django.contrib.admin.models import ADDITION, CHANGE, DELETION, LogEntry
from django.contrib.admin.options import get_content_type_for_model
from django.core.exceptions import ImproperlyConfigured
from django.db import models
from django.db.models import Model, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.template.loader import render_to_string
from django.utils.safestring import SafeString

from core.forgetting import forget
from core.models import Derived, Owned, User

M = TypeVar("M", bound=Model)
D = TypeVar("D", bound=Derived)


def person(request: HttpRequest) -> User:
    return cast(User, request.user)


def has_owner(model: type[Model]) -> bool:
    return any(field.name == "user" for field in model._meta.fields)


class GuardedAdmin(admin.ModelAdmin[M]):
    can_add = can_change = can_delete = True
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

    def get_deleted_objects(
        self, objs: Sequence[M] | QuerySet[M], request: HttpRequest
    ) -> tuple[list[str], dict[str, int], set[str], list[str]]:
        # Django would list every cascade, and an account's are another person's memories.
        refused = {str(obj) for obj in objs if not self.has_delete_permission(request, obj)}
        return [str(obj) for obj in objs], {str(self.opts.verbose_name_plural): len(objs)}, refused, []

    # The admin's own log outlives what it names, so it keeps ids and not text.

    def log_addition(self, request: HttpRequest, obj: M, message: Any) -> LogEntry:
        return self._log(request, obj, ADDITION, message)

    def log_change(self, request: HttpRequest, obj: M, message: Any) -> LogEntry:
        return self._log(request, obj, CHANGE, message)

    def log_deletions(self, request: HttpRequest, queryset: Iterable[M]) -> list[LogEntry]:
        return [self._log(request, obj, DELETION, []) for obj in queryset]

    def _log(self, request: HttpRequest, obj: M, action: int, message: Any) -> LogEntry:
        fields = [field for change in message for field in change.get("changed", {}).get("fields", [])]
        return LogEntry.objects.create(
            user=person(request),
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


class OwnedAdmin(GuardedAdmin[M]):
    """Everyone, superusers too, gets only their own rows: in lists, forms, filters and lookups."""

    delete_label = "Delete"

    @classmethod
    def check_model(cls, model: type[Model]) -> None:
        if not has_owner(model):
            raise ImproperlyConfigured(f"{model.__name__} has no owner to be scoped by.")

    def admits(self, request: HttpRequest) -> bool:
        return request.user.is_active

    def get_queryset(self, request: HttpRequest) -> QuerySet[M]:
        return super().get_queryset(request).filter(user=person(request))

    def get_actions(self, request: HttpRequest) -> dict[str, Any]:
        actions = super().get_actions(request)
        if deleting := actions.pop("delete_selected", None):
            actions["delete_selected"] = (*deleting[:2], self.delete_label)
        return actions

    def get_list_filter(self, request: HttpRequest) -> list[Any]:
        related = {field.name for field in self.opts.fields if field.is_relation}
        return [(each, admin.RelatedOnlyFieldListFilter) if each in related else each for each in self.list_filter]

    def get_field_queryset(self, db: str | None, db_field: Any, request: HttpRequest | None) -> QuerySet[Any]:
        rows: QuerySet[Any] = db_field.related_model._default_manager.all()
        return rows.filter(user=person(request)) if request and has_owner(rows.model) else rows.none()

    def get_form(
        self, request: HttpRequest, obj: M | None = None, change: bool = False, **kwargs: Any
    ) -> type[forms.ModelForm[M]]:
        class OwnedForm(super().get_form(request, obj, change, **kwargs)):  # type: ignore[misc]
            def __init__(self, *args: Any, **kwargs: Any) -> None:
                super().__init__(*args, **kwargs)
                self.instance.user = request.user  # Before validation, which checks constraints that need it.

        return OwnedForm

    def change_each(
        self, request: HttpRequest, queryset: QuerySet[M], change: Callable[[M], object], done: str
    ) -> None:
        """The body of a bulk action."""
        ids = list(queryset.values_list("pk", flat=True))
        for pk in ids:
            # Read afresh, since changing one may have changed or removed the next.
            if item := self.get_queryset(request).filter(pk=pk).first():
                change(item)
        self.message_user(request, f"{done}: {len(ids)}.")

    def ask_first(self, request: HttpRequest, queryset: QuerySet[M], form: forms.Form, title: str) -> HttpResponse:
        """The page of a bulk action that needs a value. It posts back to the action, with `apply` set."""
        context = {"title": title, "form": form, "items": queryset}
        return render(request, "admin/action_form.html", self.admin_site.each_context(request) | context)

    def delete_model(self, request: HttpRequest, obj: M) -> None:
        forget(person(request), [cast(Owned, obj)])

    def delete_queryset(self, request: HttpRequest, queryset: QuerySet[M]) -> None:
        forget(person(request), cast(QuerySet[Owned], queryset))


class SingleAdmin(OwnedAdmin[M]):
    """For settings, of which each person has one row. The list leads straight to it."""

    can_add = can_delete = False

    def own_row(self, user: User) -> M:
        row: M = self.model._default_manager.get_or_create(user=user)[0]
        return row

    def changelist_view(self, request: HttpRequest, extra_context: dict[str, Any] | None = None) -> HttpResponse:
        row = self.own_row(person(request))
        return redirect(f"admin:{self.opts.app_label}_{self.opts.model_name}_change", row.pk)


class DerivedAdmin(OwnedAdmin[D]):
    """Adds `why`, a read-only field that shows the words an item rests on."""

    delete_label = "Forget"

    def get_queryset(self, request: HttpRequest) -> QuerySet[D]:
        return super().get_queryset(request).prefetch_related("sources__message")

    @admin.display(description="why Kith has this")
    def why(self, item: D) -> SafeString:
        return render_to_string("admin/sources.html", {"item": item, "sources": item.sources.all() if item.pk else []})
