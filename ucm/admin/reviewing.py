"""The facts that wait for review, as one card after another."""

from django.contrib import admin, messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse

from core.admin.base import person
from core.errors import InvalidError
from core.http import number
from engines.files import fingerprint
from ucm import curation
from ucm.models import UserFact

# Each answer's button, and the notice that follows it.
ABOUT_TWO = {
    "this": ("The new one", "The new one stands, and the old one is history."),
    "other": ("The old one", "The old one stands, and the new one is history."),
    "both": ("Both", "Both stand."),
    "neither": ("Neither", "Both are history now."),
}
ABOUT_ONE = {
    "still": ("Yes", "It stands."),
    "none": ("No", "It is history now."),
}


def card_address(first_id: int) -> str:
    return f"{reverse('admin:ucm_userfact_review')}?from={first_id}"


def next_card(request: HttpRequest) -> HttpResponse:
    waiting = UserFact.objects.filter(user=person(request)).to_review().order_by("pk")
    if request.method == "POST":
        fact_id = number(request.POST, "fact", default=0)
        _answer(request, waiting.filter(pk=fact_id).first())
        return redirect(card_address(fact_id))

    fact = waiting.filter(pk__gte=number(request.GET, "from", default=0)).first() or waiting.first()
    context = admin.site.each_context(request) | {"title": "Review facts", "fact": fact, "left": waiting.count()}
    if fact:
        buttons = []
        for value, (label, _notice) in _answers_to(fact).items():
            buttons.append((value, label))
        context["answers"] = buttons
        context["shown"] = _fingerprint_of_card(fact)
        context["skip"] = card_address(fact.pk + 1)
    return render(request, "admin/review.html", context)


def _fingerprint_of_card(fact: UserFact) -> str:
    return fingerprint(f"{fact}\n{fact.conflicts_with}")


def _answers_to(fact: UserFact) -> dict[str, tuple[str, str]]:
    return ABOUT_TWO if fact.conflicts_with else ABOUT_ONE


def _answer(request: HttpRequest, fact: UserFact | None) -> None:
    answer = request.POST.get("answer", "")
    if fact is None or answer not in _answers_to(fact):
        messages.warning(request, "That has been settled already, so nothing was changed.")
        return
    if request.POST.get("shown") != _fingerprint_of_card(fact):
        messages.warning(request, "That card has changed since you opened it, so look at it again.")
        return
    _, notice = _answers_to(fact)[answer]
    try:
        curation.answer_doubt(fact, answer)
    except InvalidError as refusal:
        messages.warning(request, str(refusal))
    else:
        messages.success(request, notice)
