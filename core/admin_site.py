from collections.abc import Iterable
from typing import Any

from django.apps import apps
from django.contrib import admin
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.views import redirect_to_login
from django.core.exceptions import ImproperlyConfigured
from django.db.models import Model
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import path, reverse
from django.utils.decorators import method_decorator

# These would show or run things across accounts: schedules take any function's name.
FOREIGN_APPS = ("auth", "django_q")
FIRST_APPS = ("ucm", "interests", "curiosity", "abm")


class KithAdminSite(admin.AdminSite):
    """Open to everyone who is signed in, so it takes only admins that say whose rows they show."""

    site_header = "Kith memory"
    site_title = "Kith"
    index_title = "What Kith knows"
    final_catch_all_view = False

    def register(
        self,
        model_or_iterable: type[Model] | Iterable[type[Model]],
        admin_class: type[admin.ModelAdmin[Any]] | None = None,
        **options: Any,
    ) -> None:
        from core.admin.guarded import GuardedAdmin

        for model in [model_or_iterable] if isinstance(model_or_iterable, type) else model_or_iterable:
            if model._meta.app_label in FOREIGN_APPS:
                continue
            if admin_class is None or not issubclass(admin_class, GuardedAdmin):
                raise ImproperlyConfigured(f"{model.__name__} needs an OwnedAdmin or an InstallationAdmin.")
            admin_class.check_model(model)
            super().register(model, admin_class, **options)

    def get_app_list(self, request: HttpRequest, app_label: str | None = None) -> list[Any]:
        listed = super().get_app_list(request, app_label)
        return sorted(listed, key=lambda app: (*FIRST_APPS, app["app_label"]).index(app["app_label"]))

    def app_index(self, request: HttpRequest, app_label: str, extra_context: dict[str, Any] | None = None) -> Any:
        return super().app_index(request, app_label, {"title": apps.get_app_config(app_label).verbose_name})

    def get_urls(self) -> list[Any]:
        from core.admin.deleting import forget_subject

        # Django's own “view on site” would lead to anyone's row.
        urls = [each for each in super().get_urls() if getattr(each, "name", "") != "view_on_site"]
        return [
            path("forget/", self.admin_view(forget_subject), name="forget"),
            path("r/<int:content_type_id>/<path:object_id>/", self.admin_view(self.view_on_site), name="view_on_site"),
            *urls,
        ]

    def view_on_site(self, request: HttpRequest, content_type_id: int, object_id: str) -> HttpResponse:
        from django.contrib.contenttypes.models import ContentType

        model = get_object_or_404(ContentType, pk=content_type_id).model_class()
        if model and self.is_registered(model) and hasattr(model, "get_absolute_url"):
            options = self.get_model_admin(model)
            if options.has_view_permission(request) and (row := options.get_object(request, object_id)):
                return redirect(row)
        raise Http404

    def has_permission(self, request: HttpRequest) -> bool:
        return request.user.is_active

    @method_decorator(login_not_required)
    def login(self, request: HttpRequest, extra_context: dict[str, Any] | None = None) -> HttpResponse:
        return redirect_to_login(request.GET.get("next") or reverse("admin:index"))
