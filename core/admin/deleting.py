"""The admin's pages that say what a deletion takes, and the one that forgets a subject."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any, cast

from django import forms
from django.contrib import admin, messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from core.forgetting import finding, plans, subjects
from core.forms import as_field_error
from core.models import User


@dataclass(frozen=True)
class Option:
    """One way to delete some rows."""

    label: str
    deletion: plans.Deletion
    help_text: str = ""


class SubjectForm(forms.Form):
    about = forms.CharField(label="What should Kith forget?", help_text="A few words, such as “my asthma”.")
    delete = forms.BooleanField(required=False)

    def clean_about(self) -> str:
        with as_field_error():
            return finding.checked_subject(self.cleaned_data["about"])


def ask_first(request: HttpRequest, options: Mapping[str, Option], context: dict[str, Any]) -> HttpResponse | None:
    """The page with each option's plan, or None once the person has chosen one and it has been carried out."""
    user = cast(User, request.user)
    chosen = options.get(request.POST.get("post", ""))
    if chosen and _carry_out(request, chosen.deletion):
        return None
    offered = []
    for value, option in options.items():
        offered.append((value, option, plans.preview(user, option.deletion)))
    return render(request, "admin/deletion.html", admin.site.each_context(request) | context | {"options": offered})


def forget_subject(request: HttpRequest) -> HttpResponse:
    """The subject is posted, so that it stays out of the browser's history and a proxy's log."""
    user, form = cast(User, request.user), SubjectForm(request.POST or None, label_suffix="")
    context = admin.site.each_context(request) | {"title": "Forget a subject", "form": form}
    if form.is_valid():
        about, delete = form.cleaned_data["about"], form.cleaned_data["delete"]
        findings = finding.find(user, about, withheld_too=delete)
        found = [subjects.FoundOut.of(item) for item in findings.sure]
        related = [subjects.FoundOut.of(item) for item in findings.related]
        ticked = [item.id for item in found]
        if "digest" in request.POST:
            ticked = request.POST.getlist("ticked")
        deletion = partial(subjects.forget_chosen, user, about, ticked, delete=delete)
        if "forget" in request.POST and ticked and _carry_out(request, deletion):
            return redirect("admin:forget")
        context |= {"about": about, "delete": delete, "found": found, "related": related, "files": findings.files}
        context |= {"ticked": ticked, "plan": plans.preview(user, deletion)}
    return render(request, "admin/forget.html", context)


def _carry_out(request: HttpRequest, deletion: plans.Deletion) -> bool:
    try:
        plan = plans.carry_out(cast(User, request.user), deletion, request.POST.get("digest", ""))
    except plans.PlanChangedError as changed:
        messages.warning(request, str(changed))
        return False
    messages.success(request, "Done." if plan.is_empty else str(plan))
    return True
