"""Whatever waits for review, as one card after another."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from django.contrib import admin, messages
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse

from core.errors import InvalidError
from core.http import number
from core.models import Derived
from engines.files import fingerprint


@dataclass(frozen=True)
class Answer:
    button: str
    notice: str
    carry_out: Callable[[], object]


@dataclass(frozen=True)
class Card:
    question: str
    shown: dict[str, Derived]
    """By the label that each is shown under."""
    answers: dict[str, Answer]

    @property
    def fingerprint(self) -> str:
        return fingerprint("\n".join(map(str, self.shown.values())))


def card_address(item: Derived) -> str:
    cards = reverse(f"admin:{item._meta.app_label}_{item._meta.model_name}_review")
    return f"{cards}?from={item.pk}"


def next_card(request: HttpRequest, waiting: QuerySet[Any], card_for: Callable[[Any], Card]) -> HttpResponse:
    """Show the first that waits from the id `from` on, or take the answer to one."""
    waiting = waiting.order_by("pk")
    if request.method == "POST":
        item_id = number(request.POST, "item", default=0)
        answered = waiting.filter(pk=item_id).first()
        _answer(request, card_for(answered) if answered else None)
        return redirect(f"{request.path}?from={item_id}")

    item = waiting.filter(pk__gte=number(request.GET, "from", default=0)).first() or waiting.first()
    options = waiting.model._meta
    context = {"title": f"Review {options.verbose_name_plural}", "opts": options, "left": waiting.count()}
    if item:
        context |= {"item": item, "card": card_for(item), "skip": f"{request.path}?from={item.pk + 1}"}
    return render(request, "admin/review.html", admin.site.each_context(request) | context)


def _answer(request: HttpRequest, card: Card | None) -> None:
    answer = card.answers.get(request.POST.get("answer", "")) if card else None
    if card is None or answer is None:
        messages.warning(request, "That has been settled already, so nothing was changed.")
        return
    if request.POST.get("shown") != card.fingerprint:
        messages.warning(request, "That card has changed since you opened it, so look at it again.")
        return
    try:
        answer.carry_out()
    except InvalidError as refusal:
        messages.warning(request, str(refusal))
    else:
        messages.success(request, answer.notice)
