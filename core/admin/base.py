"""The admins of one person's own rows, which every app builds on."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any, TypeVar, cast

from django import forms
from django.contrib import admin, messages
from django.core.exceptions import ImproperlyConfigured
from django.db.models import Model, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.template.loader import render_to_string
from django.urls import reverse
from django.utils.safestring import SafeString

from core.admin import deleting
from core.admin.guarded import GuardedAdmin, has_owner
from core.errors import InvalidError, NotFoundError
from core.forgetting import forget
from core.http import owned
from core.memory_lock import change_memory
from core.models import Derived, Owned, User
from engines.files import fingerprint

M = TypeVar("M", bound=Model)
D = TypeVar("D", bound=Derived)
OWN_NOTICE = "kith.notice"
STALE_PAGE = "This has changed since you opened the page, so nothing was saved. Open it again."


def person(request: HttpRequest) -> User:
    return cast(User, request.user)


def _fingerprint_of_values(form: forms.ModelForm[Any]) -> str:
    """Of the stored values that the form shows, by which a stale page is known."""
    values = [field.prepare_value(form.initial.get(name)) for name, field in form.fields.items()]
    return fingerprint(repr(values))


class OwnedAdmin(GuardedAdmin[M]):
    """Everyone, superusers too, gets only their own rows: in lists, forms, filters and lookups."""

    deletes_by_plan = True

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
        if stock := actions.pop("delete_selected", None):
            action = type(self).delete_chosen if self.deletes_by_plan else stock[0]
            actions["delete_selected"] = (action, "delete_selected", self.delete_label)
        return actions

    def get_list_filter(self, request: HttpRequest) -> list[Any]:
        related = {field.name for field in self.opts.fields if field.is_relation}
        filters: list[Any] = []
        for list_filter in self.list_filter:
            if list_filter in related:
                filters.append((list_filter, admin.RelatedOnlyFieldListFilter))
            else:
                filters.append(list_filter)
        return filters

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
                self.stored = _fingerprint_of_values(self) if obj else ""
                self.shown = self.data.get("shown", self.stored)

            def clean(self) -> Any:
                if self.shown != self.stored:
                    raise forms.ValidationError(STALE_PAGE)
                return super().clean()

        return OwnedForm

    def change_each(
        self, request: HttpRequest, queryset: QuerySet[M], change: Callable[[M], object], done: str
    ) -> None:
        """The body of a bulk action. Leave out the rows that it would not change, or the notice counts them."""
        count = 0
        for pk in list(queryset.values_list("pk", flat=True)):
            try:
                change(owned(self.get_queryset(request), person(request), pk=pk))
            except NotFoundError:  # Changing one may have removed the next.
                continue
            except InvalidError as refusal:
                messages.error(request, str(refusal))
                continue
            count += 1
        if count:
            self.message_user(request, f"{done}: {count}.")
        else:
            self.message_user(request, "Nothing was changed.", messages.WARNING)

    def say_instead(self, request: HttpRequest, notice: str) -> None:
        """For `save_model`, where Django's “was added successfully” would be untrue."""
        request.META[OWN_NOTICE] = notice

    def message_user(self, request: HttpRequest, message: Any, *args: Any, **kwargs: Any) -> None:
        super().message_user(request, request.META.pop(OWN_NOTICE, message), *args, **kwargs)

    def _get_obj_does_not_exist_redirect(self, request: HttpRequest, opts: Any, object_id: str) -> HttpResponse:
        messages.warning(request, f"There is no such {self.opts.verbose_name}. It may have been forgotten or deleted.")
        return redirect("admin:index")

    def changeform_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        """A form that is saved reads its row under the lock, so it cannot bring back one that was just deleted."""
        view = partial(super().changeform_view, request, *args, **kwargs)
        return change_memory(person(request).pk, view) if request.method == "POST" else view()

    def ask_first(self, request: HttpRequest, queryset: QuerySet[M], form: forms.Form, title: str) -> HttpResponse:
        """The page of a bulk action that needs a value. It posts back to the action, with `apply` set."""
        context = {"title": title, "form": form, "items": queryset}
        return render(request, "admin/action_form.html", self.admin_site.each_context(request) | context)

    def ways_to_delete(self, user: User, rows: list[M]) -> dict[str, deleting.Option]:
        return {"yes": deleting.Option(self.delete_label, partial(forget, user, cast(list[Owned], rows)))}

    def delete_view(self, request: HttpRequest, object_id: str, extra_context: Any = None) -> HttpResponse:
        row = self.get_object(request, object_id)
        if row and self.deletes_by_plan and self.has_delete_permission(request, row):
            return self.delete_chosen(request, [row])
        return super().delete_view(request, object_id, extra_context)

    def delete_chosen(self, request: HttpRequest, chosen: Iterable[M]) -> HttpResponse:
        rows = list(chosen)
        kind = self.opts.verbose_name if len(rows) == 1 else self.opts.verbose_name_plural
        back = reverse(f"admin:{self.opts.app_label}_{self.opts.model_name}_changelist")
        context = {"title": f"{self.delete_label} {len(rows)} {kind}?", "items": rows, "back": back}
        if page := deleting.ask_first(request, self.ways_to_delete(person(request), rows), context):
            return page
        self.log_deletions(request, rows)
        return redirect(back)

    def delete_model(self, request: HttpRequest, obj: M) -> None:
        forget(person(request), [cast(Owned, obj)])

    def delete_queryset(self, request: HttpRequest, queryset: QuerySet[M]) -> None:
        forget(person(request), cast(QuerySet[Owned], queryset))


class SingleAdmin(OwnedAdmin[M]):
    """For settings, of which each person has one row. The list leads straight to it."""

    can_add = can_delete = False
    change_form_template = "admin/settings_form.html"
    back_to = "admin:index"

    def own_row(self, user: User) -> M:
        row: M = change_memory(user.pk, lambda: self.model._default_manager.get_or_create(user=user)[0])
        return row

    def response_change(self, request: HttpRequest, obj: M) -> HttpResponse:
        self.say_instead(request, "Saved.")
        return super().response_change(request, obj)

    def changelist_view(self, request: HttpRequest, extra_context: dict[str, Any] | None = None) -> HttpResponse:
        row = self.own_row(person(request))
        return redirect(f"admin:{self.opts.app_label}_{self.opts.model_name}_change", row.pk)


class DerivedAdmin(OwnedAdmin[D]):
    """Adds `why`, a read-only field that shows the words an item rests on."""

    delete_label = "Forget"

    def get_queryset(self, request: HttpRequest) -> QuerySet[D]:
        return super().get_queryset(request).prefetch_related("sources__message", "sources__origin")

    @admin.display(description="why Kith has this")
    def why(self, item: D) -> SafeString:
        return render_to_string("admin/sources.html", {"item": item, "sources": item.sources.all() if item.pk else []})
