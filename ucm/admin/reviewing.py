"""The review card of a fact."""

from functools import partial

from django.http import HttpRequest, HttpResponse

from core.admin import reviewing
from core.admin.base import person
from core.admin.reviewing import Answer, Card
from ucm import curation
from ucm.models import UserFact


def next_card(request: HttpRequest) -> HttpResponse:
    return reviewing.next_card(request, UserFact.objects.filter(user=person(request)).to_review(), _card_for)


def _card_for(fact: UserFact) -> Card:
    settle = partial(curation.answer_doubt, fact)
    if fact.conflicts_with is None:
        answers = {
            "still": Answer("Yes", "It stands.", partial(settle, "still")),
            "none": Answer("No", "It is history now.", partial(settle, "none")),
        }
        return Card("Is this true?", {_label(fact.get_review_display(), fact): fact}, answers)
    answers = {
        "this": Answer("The new one", "The new one stands, and the old one is history.", partial(settle, "this")),
        "other": Answer("The old one", "The old one stands, and the new one is history.", partial(settle, "other")),
        "both": Answer("Both", "Both stand.", partial(settle, "both")),
        "neither": Answer("Neither", "Both are history now.", partial(settle, "neither")),
    }
    old = fact.conflicts_with
    return Card("Which is true now?", {_label("New", fact): fact, _label("Old", old): old}, answers)


def _label(heading: str, fact: UserFact) -> str:
    label = f"{heading} · {fact.day_of(fact.said_at):%-d %b %Y}"
    return f"{label} · in {fact.project}" if fact.project else label
