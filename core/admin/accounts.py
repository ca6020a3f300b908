from typing import Any

from django import forms
from django.contrib import admin, messages
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils.html import format_html

from core import audit
from core.access import accounts
from core.admin.base import OwnedAdmin, SingleAdmin, person
from core.admin.guarded import InstallationAdmin
from core.models import ApiToken, Profile, TrustLevel, User


class AccountForm(forms.ModelForm[User]):
    trust_level = forms.ChoiceField(choices=TrustLevel.choices, initial=TrustLevel.OBSERVE)

    class Meta:
        model = User
        fields = ["username", "is_active", "is_superuser"]
        labels = {"is_active": "May sign in", "is_superuser": "Owner"}
        help_texts = {
            "is_active": "Untick it to lock the account without deleting anything.",
            "is_superuser": "Manages accounts, agents and the model. Sees nobody else's memories.",
        }

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if self.instance.pk:
            self.initial["trust_level"] = self.instance.profile.trust_level


@admin.register(User)
class AccountAdmin(InstallationAdmin[User]):
    """There is no password field: whoever could set one could read that person's memories."""

    form = AccountForm
    list_display = ["username", "is_active", "is_owner", "trust", "last_login"]
    list_select_related = ["profile"]
    search_fields = ["username"]

    @admin.display(description="owner", boolean=True, ordering="is_superuser")
    def is_owner(self, user: User) -> bool:
        return user.is_superuser

    @admin.display(description="trust level", ordering="profile__trust_level")
    def trust(self, user: User) -> str:
        return user.profile.get_trust_level_display()

    def describe_deletion(self, obj: User) -> str:
        return f"{obj}, with every conversation, file and memory of theirs"

    def get_readonly_fields(self, request: HttpRequest, obj: User | None = None) -> list[str]:
        return ["is_active", "is_superuser"] if obj == request.user else []

    def has_delete_permission(self, request: HttpRequest, obj: User | None = None) -> bool:
        # Or the installation could be left with nobody to manage it.
        return obj != request.user and super().has_delete_permission(request, obj)

    def save_model(self, request: HttpRequest, obj: User, form: AccountForm, change: bool) -> None:
        if not change:
            obj.set_unusable_password()
        obj.save()
        accounts.set_trust(obj, form.cleaned_data["trust_level"], by=person(request))
        event = "account_changed" if change else "account_added"
        audit.record_change_to(obj, event, person(request), changed=", ".join(form.changed_data))
        if not change:
            link = accounts.make_link(obj)
            messages.info(request, format_html("Give {} this link. It works once: <code>{}</code>", obj, link))

    def delete_model(self, request: HttpRequest, obj: User) -> None:
        accounts.erase_account(obj, by=person(request))

    def delete_queryset(self, request: HttpRequest, queryset: QuerySet[User]) -> None:
        for user in queryset:
            accounts.erase_account(user, by=person(request))


@admin.register(Profile)
class ProfileAdmin(SingleAdmin[Profile]):
    fields = ["time_zone", "autonomy_mode", "trust_level", "facts", "recall", "interests", "questions"]
    readonly_fields = ["trust_level"]

    def save_model(self, request: HttpRequest, obj: Profile, form: Any, change: bool) -> None:
        obj.save(update_fields=form.changed_data)
        changes = {name: getattr(obj, name) for name in form.changed_data}
        audit.record("profile_changed", obj.user, actor="person", **changes)


@admin.register(ApiToken)
class ApiTokenAdmin(OwnedAdmin[ApiToken]):
    can_change = False
    list_display = ["name", "read_only", "created_at"]

    def save_model(self, request: HttpRequest, obj: ApiToken, form: Any, change: bool) -> None:
        secret = accounts.issue_token(obj)
        messages.info(request, format_html("Copy this token now; it is shown only once: <code>{}</code>", secret))
