from datetime import date
from functools import partial
from typing import Any

from django import forms
from django.contrib import admin, messages
from django.db.models import Count, Q, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.loader import render_to_string
from django.utils import timezone
from django.utils.html import format_html
from django.utils.safestring import SafeString

from core.admin.base import OwnedAdmin
from core.admin.deleting import Option
from core.errors import InvalidError
from core.models import User
from ucm.models import Mention, Person, UserFact
from ucm.people import curation, forgetting, timeline

OWN_FIELDS = ["name", "relation", "kind", "other_names"]


class PersonForm(forms.ModelForm[Person]):
    # The timeline draws its boxes.
    ticked = forms.ModelMultipleChoiceField(Mention.objects.none(), required=False)
    move_to = forms.ModelChoiceField(
        Person.objects.none(), required=False, label="Move the ticked lines to", empty_label="A new entry"
    )
    same_as = forms.ModelChoiceField(
        Person.objects.none(),
        required=False,
        label="Merge with",
        empty_label="Nobody",
        help_text="If two entries are one. Their lines can be moved apart again.",
    )

    class Meta:
        model = Person
        fields = OWN_FIELDS

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        others = Person.objects.filter(user=self.instance.user_id).exclude(pk=self.instance.pk).order_by("name")
        places = Q(kind=Person.Kind.PLACE)
        others = others.filter(places if self.instance.kind == Person.Kind.PLACE else ~places)
        for name, rows in {"ticked": self.instance.mentions.all(), "move_to": others, "same_as": others}.items():
            self.fields[name].queryset = rows  # type: ignore[attr-defined]

    def clean(self) -> None:
        given = self.cleaned_data
        if not given.get("name") and not given.get("relation"):
            raise forms.ValidationError("Give a name or a relation.")
        if given.get("move_to") and not given.get("ticked"):
            self.add_error("move_to", "Nothing is ticked, so tick the lines that are about someone else.")
        if given.get("same_as") and (given.get("ticked") or "kind" in self.changed_data):
            self.add_error("same_as", "Save the other changes first, and then merge.")


@admin.register(Person)
class PersonAdmin(OwnedAdmin[Person]):
    form = PersonForm
    can_add = False
    delete_label = "Forget"
    actions = ["merge", "keep_apart"]
    fields = ["known", "move_to", *OWN_FIELDS, "also_heard", "doubt", "same_as"]
    readonly_fields = ["known", "also_heard", "doubt"]
    list_display = ["who", "relation", "kind", "also_heard", "fact_count", "last_mentioned", "doubt"]
    list_filter = ["kind"]
    list_select_related = ["may_be"]
    search_fields = ["name", "relation", "other_names", "heard_names", "heard_relations"]
    view_on_site = False

    def get_queryset(self, request: HttpRequest) -> QuerySet[Person]:
        active = Q(mentions__fact__status=UserFact.Status.ACTIVE)
        people = super().get_queryset(request).annotate(facts=Count("mentions__fact", filter=active, distinct=True))
        return people.order_by(*Person._meta.ordering or ())

    def get_fields(self, request: HttpRequest, obj: Person | None = None) -> list[Any]:
        names = list(self.fields)
        if not (obj and obj.may_be_id):
            names.remove("doubt")
        return names

    def save_model(self, request: HttpRequest, obj: Person, form: PersonForm, change: bool) -> None:
        if {"name", "relation", "kind"} & set(form.changed_data):
            curation.save_edited(obj)
        else:
            obj.save()
        if other := form.cleaned_data["same_as"]:
            curation.merge(obj, other)
        if ticked := form.cleaned_data["ticked"]:
            target = curation.move(obj, [mention.pk for mention in ticked], form.cleaned_data["move_to"])
            link = format_html('Moved to <a href="{}">{}</a>.', target.get_absolute_url(), target)
            self.message_user(request, link)

    def response_change(self, request: HttpRequest, obj: Person) -> HttpResponse:
        if not Person.objects.filter(pk=obj.pk).exists():  # All its lines were moved.
            return redirect("admin:ucm_person_changelist")
        return super().response_change(request, obj)

    def ways_to_delete(self, user: User, rows: list[Person]) -> dict[str, Option]:
        help_text = "Or delete the messages that speak of them too, so that they leave the chat."
        deleting = Option("Forget, and delete the messages", partial(_forget_and_delete, rows), help_text)
        return super().ways_to_delete(user, rows) | {"delete-messages": deleting}

    @admin.display(description="name", ordering="name")
    def who(self, person: Person) -> str:
        return person.called

    @admin.display(description="also called")
    def also_heard(self, person: Person) -> str:
        return ", ".join(word for word in person.aliases if word != person.relation) or "-"

    @admin.display(description="facts", ordering="facts")
    def fact_count(self, person: Any) -> int:
        return int(person.facts)

    @admin.display(description="last mentioned", ordering="last_mentioned_at")
    def last_mentioned(self, person: Person) -> date:
        return timezone.localdate(person.last_mentioned_at)

    @admin.display(description="may be the same as")
    def doubt(self, person: Person) -> str:
        other = person.may_be
        return format_html('<a href="{}">{}</a>', other.get_absolute_url(), other) if other else "-"

    @admin.display(description="what Kith knows")
    def known(self, person: Person) -> SafeString:
        return render_to_string("ucm/person.html", {"lines": timeline.lines_of(person)})

    @admin.action(description="Merge into one")
    def merge(self, request: HttpRequest, queryset: QuerySet[Person]) -> None:
        chosen = list(queryset.order_by("pk"))
        if len(chosen) == 1 and chosen[0].may_be:
            chosen.insert(0, chosen[0].may_be)
        try:
            self.message_user(request, f"Merged into {curation.merge_all(chosen)}.")
        except InvalidError as refusal:
            self.message_user(request, str(refusal), messages.ERROR)

    @admin.action(description="Keep apart: not the same as the one suggested")
    def keep_apart(self, request: HttpRequest, queryset: QuerySet[Person]) -> None:
        self.change_each(request, queryset.exclude(may_be=None), curation.keep_apart, "Kept apart")


def _forget_and_delete(people: list[Person]) -> None:
    ids = [person.pk for person in people]
    for pk in ids:
        for person in Person.objects.filter(pk=pk):  # Forgetting one may have removed the next.
            forgetting.forget_all_about(person, delete=True)
