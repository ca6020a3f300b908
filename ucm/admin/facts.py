from functools import partial
from typing import Any

from django import forms
from django.contrib import admin, messages
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.template.loader import render_to_string
from django.urls import URLPattern, path
from django.utils.html import format_html
from django.utils.safestring import SafeString
from django.utils.text import capfirst

from core.admin.base import DerivedAdmin, person
from core.admin.reviewing import card_address
from core.errors import InvalidError
from core.forms import as_field_error
from core.models import Project
from core.search.indexing import index
from ucm import curation, facts, history
from ucm.admin import reviewing
from ucm.models import UserFact
from ucm.timing import dates_of

Facts = QuerySet[UserFact]


class StatusFilter(admin.SimpleListFilter):
    title = parameter_name = "status"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        return [("review", "To review"), *UserFact.Status.choices]

    def queryset(self, request: HttpRequest, queryset: Any) -> Any:
        return queryset.with_status(self.value() or "all")


class FactForm(forms.ModelForm[UserFact]):
    class Meta:
        model = UserFact
        fields = ["text", "project", "pinned", "standing", "expires_at"]
        widgets = {"text": forms.Textarea({"rows": 2, "cols": 80})}

    def clean(self) -> None:
        with as_field_error():
            curation.check_has_not_ended(self.instance)

    def clean_text(self) -> str:
        with as_field_error():
            return facts.checked_text(self.cleaned_data["text"])


@admin.register(UserFact)
class FactAdmin(DerivedAdmin[UserFact]):
    form = FactForm
    actions = ["confirm", "prefer", "pin", "unpin", "rescope", "merge", "expire"]
    list_display = ["text", "why", "state", "project", "pinned", "dates"]
    list_filter = [StatusFilter, "project", "pinned"]
    list_select_related = ["project", "replaced_by", "user__profile"]
    search_fields = ["text"]
    view_on_site = False

    def has_add_permission(self, request: HttpRequest) -> bool:
        return super().has_add_permission(request) and person(request).profile.learns_facts

    def get_readonly_fields(self, request: HttpRequest, obj: UserFact | None = None) -> list[str]:
        return ["state", "why", "timeline", "sureness", "dates", "confirmed_at"] if obj else []

    def get_fields(self, request: HttpRequest, obj: UserFact | None = None) -> list[Any]:
        if obj is None:
            return ["text", "project"]
        return [*FactForm.Meta.fields, *self.get_readonly_fields(request, obj)]

    def get_urls(self) -> list[URLPattern]:
        cards = path("review/", self.admin_site.admin_view(reviewing.next_card), name="ucm_userfact_review")
        return [cards, *super().get_urls()]

    def save_model(self, request: HttpRequest, obj: UserFact, form: FactForm, change: bool) -> None:
        if not change:
            fact, outcome = facts.remember(obj.user, facts.Statement(obj.text, obj.project))
            obj.pk = fact.pk
            if outcome == facts.Outcome.REINFORCED:
                self.say_instead(request, f"Nothing was added, since Kith already knows “{fact}”")
            elif outcome == facts.Outcome.REPLACED:
                for earlier in fact.replaced:
                    messages.warning(request, f"It takes the place of “{earlier}”")
            return
        text, obj.text = obj.text, form.initial["text"]
        obj.save()
        index(obj.user, [obj])
        curation.correct(obj, text)
        if obj.current_status == UserFact.Status.EXPIRED:
            curation.expire(obj)
            self.say_instead(request, f"That date has passed, so “{obj}” is only history now.")

    @admin.display(description="status")
    def state(self, fact: UserFact) -> str:
        if fact.replaced_by:
            return f"Replaced by “{fact.replaced_by}”"
        if fact.review and fact.current_status == UserFact.Status.ACTIVE:
            return format_html('<a href="{}">To review</a>', card_address(fact))
        return fact.current_status.capitalize()

    @admin.display(description="when", ordering="said_at")
    def dates(self, fact: UserFact) -> str:
        return capfirst(dates_of(fact))

    @admin.display(description="confidence")
    def sureness(self, fact: UserFact) -> str:
        return f"{fact.confidence:.0%}"

    @admin.display(description="history")
    def timeline(self, fact: UserFact) -> SafeString:
        return render_to_string("ucm/timeline.html", {"facts": history.chain(fact), "current": fact})

    @admin.action(description="Confirm: true as it stands")
    def confirm(self, request: HttpRequest, queryset: Facts) -> None:
        ended = list(queryset.exclude(replaced_by=None).values_list("pk", flat=True))
        self.change_each(request, queryset, curation.confirm, "Confirmed")
        for rival in self.get_queryset(request).filter(conflicts_with__in=ended):
            notice = '“{}” had taken its place. <a href="{}">Say whether both are true.</a>'
            messages.warning(request, format_html(notice, rival, card_address(rival)))

    @admin.action(description="Confirm, and retire the fact it conflicts with")
    def prefer(self, request: HttpRequest, queryset: Facts) -> None:
        self.change_each(request, queryset, curation.prefer, "Confirmed")

    @admin.action(description="Pin")
    def pin(self, request: HttpRequest, queryset: Facts) -> None:
        self.change_each(request, queryset.filter(pinned=False), curation.pin, "Pinned")

    @admin.action(description="Unpin")
    def unpin(self, request: HttpRequest, queryset: Facts) -> None:
        self.change_each(request, queryset.filter(pinned=True), partial(curation.pin, pinned=False), "Unpinned")

    @admin.action(description="Expire: keep only as history")
    def expire(self, request: HttpRequest, queryset: Facts) -> None:
        self.change_each(request, queryset.filter(status=UserFact.Status.ACTIVE), curation.expire, "Expired")

    @admin.action(description="Merge into one…")
    def merge(self, request: HttpRequest, queryset: Facts) -> HttpResponse | None:
        group = list(queryset)
        try:
            if "apply" not in request.POST:
                title = f"Keep only “{curation.kept_in_merge(group)}”, with the sources of all of these?"
                return self.ask_first(request, queryset, forms.Form(), title)
            self.message_user(request, f"Merged into “{curation.merge(group)}”")
        except InvalidError as refusal:
            self.message_user(request, str(refusal), messages.ERROR)
        return None

    @admin.action(description="Move to a project, or make general…")
    def rescope(self, request: HttpRequest, queryset: Facts) -> HttpResponse | None:
        class ScopeForm(forms.Form):
            project = forms.ModelChoiceField(
                Project.objects.filter(user=person(request)), required=False, empty_label="General"
            )

        form = ScopeForm(request.POST if "apply" in request.POST else None)
        if form.is_valid():
            self.change_each(
                request, queryset, lambda fact: curation.rescope(fact, form.cleaned_data["project"]), "Moved"
            )
            return None
        return self.ask_first(request, queryset, form, "Move facts")
