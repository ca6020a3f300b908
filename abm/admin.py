import difflib
from functools import partial
from typing import Any

from django import forms
from django.contrib import admin, messages
from django.db.models import QuerySet
from django.http import HttpRequest
from django.template.loader import render_to_string
from django.urls import URLPattern, path
from django.utils import timezone
from django.utils.html import format_html
from django.utils.safestring import SafeString

from abm import canon, claims, comparison, guard, reviewing, stats
from abm.models import ABMItem, Canon, Echo, GuardIssue, Persona
from abm.persona import gives_name, persona_of
from core.admin.base import DerivedAdmin, OwnedAdmin, SingleAdmin, person
from core.admin.reviewing import card_address
from core.forms import as_field_error
from core.models import User
from engines.text.sentences import split_sentences

Claims = QuerySet[ABMItem]


@admin.register(Persona)
class PersonaAdmin(SingleAdmin[Persona]):
    fields = ["name", "guard", "current_canon", "dashboard"]
    readonly_fields = ["current_canon", "dashboard"]

    def own_row(self, user: User) -> Persona:
        return persona_of(user)

    def save_model(self, request: HttpRequest, obj: Persona, form: Any, change: bool) -> None:
        obj.save(update_fields=["guard"])
        claims.rename(obj.user, obj.name)

    @admin.display(description="canon")
    def current_canon(self, persona: Persona) -> str:
        return canon.current(persona.user).text

    @admin.display(description="at a glance")
    def dashboard(self, persona: Persona) -> SafeString:
        figures = stats.stats(persona.user)
        types = [(kind, figures.active_claims[kind]) for kind in ABMItem.Type]
        return render_to_string("abm/dashboard.html", {"stats": figures, "types": types})


class ClaimForm(forms.ModelForm[ABMItem]):
    def clean(self) -> None:
        claim, text = self.instance, self.cleaned_data.get("text")
        if claim.status not in (ABMItem.Status.ACTIVE, ABMItem.Status.REVIEW):
            raise forms.ValidationError(
                "This claim is only history now. To bring it back, select it and mark it right."
            )
        if not text or claim.aspect != "name":
            return
        if not gives_name(text, persona_of(claim.user).name) or comparison.opposed(text, [claim]):
            self.add_error("text", "That changes its name. To rename it, change the name under Companion.")

    def clean_text(self) -> str:
        with as_field_error():
            return claims.checked_text(self.cleaned_data["text"])


@admin.register(ABMItem)
class ClaimAdmin(DerivedAdmin[ABMItem]):
    form = ClaimForm
    actions = ["mark_right", "keep_both", "mark_wrong", "expire", "reflect"]
    list_display = ["text", "type", "state", "reason", "weight", "pinned", "why"]
    list_filter = ["status", "type", "pinned"]
    ordering = ["-pk"]
    search_fields = ["text"]
    view_on_site = False

    @admin.display(description="confidence")
    def sureness(self, claim: ABMItem) -> str:
        return f"{claim.confidence:.0%}"

    @admin.display(description="status", ordering="status")
    def state(self, claim: ABMItem) -> str:
        if claim.status == ABMItem.Status.REVIEW:
            return format_html('<a href="{}">To review</a>', card_address(claim))
        return claim.get_status_display()

    def get_urls(self) -> list[URLPattern]:
        cards = path("review/", self.admin_site.admin_view(reviewing.next_card), name="abm_abmitem_review")
        return [cards, *super().get_urls()]

    def get_queryset(self, request: HttpRequest) -> Claims:
        persona_of(person(request))
        return super().get_queryset(request)

    def get_readonly_fields(self, request: HttpRequest, obj: ABMItem | None = None) -> list[str]:
        return ["state", "reason", "revises", "sureness", "reinforced_at", "why"] if obj else []

    def get_fields(self, request: HttpRequest, obj: ABMItem | None = None) -> list[Any]:
        return ["text", "type", "importance", "stability", "pinned", *self.get_readonly_fields(request, obj)]

    def save_model(self, request: HttpRequest, obj: ABMItem, form: Any, change: bool) -> None:
        others = list(self.get_queryset(request).filter(status=ABMItem.Status.ACTIVE).exclude(pk=obj.pk))
        if not change:
            obj.pk = claims.add(obj.user, obj.type, obj.text, obj.importance, obj.stability).pk
            ABMItem.objects.filter(pk=obj.pk, pinned=False).update(pinned=obj.pinned)
            if obj in others:
                self.say_instead(request, f"Nothing was added, since it already holds “{obj}”")
        elif "text" in form.changed_data:
            obj.pk = claims.revise(obj, obj.text, "You reworded it.").pk
        else:
            obj.save()
        canon.rebuild(obj.user)
        other_ids = [other.pk for other in others]
        for ended in ABMItem.objects.filter(pk__in=other_ids, status=ABMItem.Status.REVISED):
            messages.warning(request, f"It takes the place of “{ended}”")
        if (saved := ABMItem.objects.get(pk=obj.pk)).status == ABMItem.Status.REVIEW and saved.opposed_text:
            notice = '{} So it waits. <a href="{}">Say which is true.</a>'
            messages.warning(request, format_html(notice, saved.reason, card_address(saved)))

    @admin.display(description="importance", ordering="importance")
    def weight(self, claim: ABMItem) -> str:
        return f"{claim.importance_at(timezone.now()):.2f}"

    @admin.action(description="Mark right, and retire the claim it goes against")
    def mark_right(self, request: HttpRequest, queryset: Claims) -> None:
        self.change_each(request, queryset, claims.mark_right, "Marked right")

    @admin.action(description="Keep both: it goes against nothing")
    def keep_both(self, request: HttpRequest, queryset: Claims) -> None:
        self.change_each(request, queryset, claims.keep_both, "Kept")

    @admin.action(description="Mark wrong")
    def mark_wrong(self, request: HttpRequest, queryset: Claims) -> None:
        wrong = ABMItem.Status.REJECTED
        self.change_each(request, queryset.exclude(status=wrong), partial(claims.retire, status=wrong), "Marked wrong")

    @admin.action(description="Expire: keep only as history")
    def expire(self, request: HttpRequest, queryset: Claims) -> None:
        standing = queryset.filter(status__in=[ABMItem.Status.ACTIVE, ABMItem.Status.REVIEW])
        self.change_each(request, standing, claims.retire, "Expired")

    @admin.action(description="Reflect now: prune all faded claims")
    def reflect(self, request: HttpRequest, queryset: Claims) -> None:
        self.message_user(request, f"Pruned: {claims.reflect(person(request))}.")


@admin.register(Canon)
class CanonAdmin(OwnedAdmin[Canon]):
    can_add = can_change = can_delete = False
    fields = ["version", "created_at", "text", "changes"]
    list_display = ["version", "created_at", "text"]

    @admin.display(description="changes from the version before")
    def changes(self, current: Canon) -> SafeString:
        before = Canon.objects.filter(user=current.user, version__lt=current.version).first()
        diff = difflib.ndiff(split_sentences(before.text if before else ""), split_sentences(current.text))
        lines = []
        for line in diff:
            sign, sentence = line[0], line[2:]
            if sign != "?":
                lines.append((sign, sentence))
        return render_to_string("abm/diff.html", {"lines": lines})


@admin.register(Echo)
class EchoAdmin(DerivedAdmin[Echo]):
    can_add = can_change = False
    fields = ["text", "category", "successes", "failures", "why"]
    list_display = ["text", "category", "liked"]
    list_filter = ["category"]

    @admin.display(description="score")
    def liked(self, echo: Echo) -> str:
        return f"{echo.score:.0%}"


@admin.register(GuardIssue)
class GuardIssueAdmin(OwnedAdmin[GuardIssue]):
    can_add = False
    actions = ["mark_false_alarm"]
    readonly_fields = ("sentence", "claim", "kind", "severity", "reply")
    fields = list_display = (*readonly_fields, "false_alarm")
    list_filter = ["severity", "kind", "false_alarm"]
    list_select_related = ["claim", "message"]

    @admin.display(description="in the reply of", ordering="at")
    def reply(self, issue: GuardIssue) -> SafeString:
        when = f"{timezone.localtime(issue.at):%-d %b %Y, %H:%M}"
        return format_html('<a href="{}">{}</a>', issue.message.get_absolute_url(), when)

    @admin.action(description="Mark as a false alarm")
    def mark_false_alarm(self, request: HttpRequest, queryset: QuerySet[GuardIssue]) -> None:
        self.change_each(request, queryset.filter(false_alarm=False), guard.mark_false_alarm, "Marked")
