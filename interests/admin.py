from functools import partial
from typing import Any

from django import forms
from django.conf import settings
from django.contrib import admin, messages
from django.db.models import OuterRef, QuerySet, Subquery
from django.http import HttpRequest, HttpResponse
from django.utils import timezone

from core.admin.base import DerivedAdmin, SingleAdmin, person
from core.errors import InvalidError
from core.forms import as_field_error
from interests import curation, graph
from interests.models import Concept, Edge, Fading, Graph

Concepts = QuerySet[Concept]


@admin.register(Graph)
class GraphAdmin(SingleAdmin[Graph]):
    back_to = "interests:overview"


class FadingAdmin(DerivedAdmin[Any]):
    def get_queryset(self, request: HttpRequest) -> QuerySet[Any]:
        chosen = Graph.objects.filter(user=OuterRef("user")).values("half_life")
        rows: QuerySet[Any] = super().get_queryset(request).annotate(half_life=Subquery(chosen))
        return rows

    @admin.display(description="weight today")
    def today(self, item: Fading) -> str:
        days = getattr(item, "half_life", None) or settings.KITH_INTEREST_HALF_LIFE
        return f"{item.weight_at(timezone.now(), days):.2f}"


class ConceptForm(forms.ModelForm[Concept]):
    def clean(self) -> None:
        names = [self.cleaned_data.get("label", ""), *self.cleaned_data.get("aliases", [])]
        with as_field_error():
            for name in filter(None, names):
                curation.check_name_is_free(self.instance, graph.checked_label(name))
        if self.instance.pk and graph.would_loop(self.instance, self.cleaned_data.get("broader", [])):
            self.add_error("broader", "It cannot be placed under itself or one of its narrower interests.")
        if self.instance in self.cleaned_data.get("related", []):
            self.add_error("related", "It cannot be related to itself.")


@admin.register(Concept)
class ConceptAdmin(FadingAdmin):
    form = ConceptForm
    actions = ["merge", "reparent", "mute", "unmute", "expire"]
    autocomplete_fields = ["broader", "related"]
    list_display = ["label", "category", "today", "session_count", "last_seen", "muted", "expired"]
    list_filter = ["muted", "expired", "category"]
    readonly_fields = ["today", "session_count", "last_seen", "why"]
    search_fields = ["label", "category"]

    def get_fields(self, request: HttpRequest, obj: Concept | None = None) -> list[Any]:
        editable = ["label", "aliases", "category", "description", "broader", "related", "muted", "expired"]
        return [*editable, *self.readonly_fields] if obj else ["label", "category"]

    def save_model(self, request: HttpRequest, obj: Concept, form: Any, change: bool) -> None:
        if change:
            curation.rename(obj, obj.label)
        else:
            obj.pk = graph.add(obj.user, obj.label, obj.category).pk

    @admin.action(description="Merge into the one seen most often")
    def merge(self, request: HttpRequest, queryset: Concepts) -> None:
        try:
            kept = curation.merge(list(queryset.order_by("-session_count", "pk")))
            self.message_user(request, f"Merged into “{kept}”.")
        except InvalidError as refusal:
            self.message_user(request, str(refusal), messages.ERROR)

    @admin.action(description="Place under a broader interest…")
    def reparent(self, request: HttpRequest, queryset: Concepts) -> HttpResponse | None:
        class ParentForm(forms.Form):
            broader = forms.ModelChoiceField(Concept.objects.filter(user=person(request)).order_by("label"))

        form = ParentForm(request.POST if "apply" in request.POST else None)
        if form.is_valid():
            parent = form.cleaned_data["broader"]
            if not any(graph.would_loop(concept, [parent]) for concept in queryset):
                self.change_each(request, queryset, lambda each: curation.set_broader(each, [parent]), "Placed")
                return None
            form.add_error("broader", "That is one of the chosen interests, or narrower than one.")
        return self.ask_first(request, queryset, form, "Place interests")

    @admin.action(description="Mute: never suggest")
    def mute(self, request: HttpRequest, queryset: Concepts) -> None:
        self.change_each(request, queryset.filter(muted=False), curation.mute, "Muted")

    @admin.action(description="Unmute")
    def unmute(self, request: HttpRequest, queryset: Concepts) -> None:
        self.change_each(request, queryset.filter(muted=True), partial(curation.mute, muted=False), "Unmuted")

    @admin.action(description="Expire: keep only as history")
    def expire(self, request: HttpRequest, queryset: Concepts) -> None:
        self.change_each(request, queryset.filter(expired=False), curation.expire, "Expired")


@admin.register(Edge)
class EdgeAdmin(FadingAdmin):
    can_add = can_change = False
    fields = ["interests", "today", "last_seen", "why"]
    list_display = ["interests", "today", "last_seen"]
    list_select_related = ["source", "target"]
    search_fields = ["source__label", "target__label"]

    def interests(self, edge: Edge) -> str:
        return str(edge)
