"""The page on which the owner fits the built-in model to the machine."""

from dataclasses import dataclass

from django.conf import settings
from django.http import HttpResponse
from django.shortcuts import redirect, render

from core import audit
from core.errors import ForbiddenError, InvalidError
from core.http import Request
from core.inference import built_in, machine, model_choice, runtime, setup_status
from engines.local_model import catalogue
from engines.local_model.speed import Speed


@dataclass(frozen=True)
class BuiltInOffer:
    model: catalogue.Model
    speed: Speed | None
    fits: bool
    suits: bool


def page(request: Request) -> HttpResponse:
    if not request.user.is_superuser:
        raise ForbiddenError("Only the owner of this Kith can choose its model.")
    if request.method == "POST":
        _act(request)
        return redirect("built_in")
    speed, is_used = machine.speed(), model_choice.uses_built_in()
    is_busy = is_used and (built_in.awaited() or not runtime.is_ready())
    context = {
        "current": built_in.name(),
        "awaited": built_in.awaited(),
        "fixed": settings.KITH_LOCAL_MODEL,
        "undecided": built_in.is_from_earlier_release(),
        "is_used": is_used,
        "status": setup_status.read() if is_busy else None,
        "advice": machine.advice(speed) if speed else "",
        "offers": _offers(speed),
    }
    return render(request, "core/built_in.html", context)


def _act(request: Request) -> None:
    if "measure" in request.POST:
        machine.forget_speed()
        return
    if settings.KITH_LOCAL_MODEL:
        raise InvalidError("KITH_LOCAL_MODEL names the built-in model, so change that setting and restart.")
    name = request.POST.get("model", "")
    if name not in [model.name for model in catalogue.MODELS]:
        raise InvalidError("That model is not on offer, so choose one from the list or set KITH_LOCAL_MODEL.")
    built_in.choose(name)
    audit.record("built_in_model_chosen", request.user, actor="person", model=name)


def _offers(speed: Speed | None) -> list[BuiltInOffer]:
    memory = machine.memory()
    suited = catalogue.suited_to(speed, memory) if speed else None
    offers = []
    for model in catalogue.MODELS:
        expected = speed.scaled_to(model.size) if speed else None
        offers.append(BuiltInOffer(model, expected, model.fits(memory), model == suited))
    return offers
