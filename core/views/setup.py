from dataclasses import dataclass
from typing import Any

from django.conf import settings
from django.db.models import Q
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.debug import sensitive_post_parameters

from core import audit
from core.background import jobs
from core.errors import ForbiddenError
from core.forms import ModelForm
from core.http import Request
from core.inference import built_in, llm, model_choice, model_profiles, runtime, setup_status
from core.inference.model_choice import Choice
from core.models import Job
from core.search.indexing import unembedded
from engines.llm import discovery
from engines.llm.description import describe, name_of
from engines.llm.errors import BAD_KEY, NO_CREDIT, ModelError
from engines.local_model import catalogue


@dataclass(frozen=True)
class ShownModel:
    name: str
    traits: dict[str, str]


@sensitive_post_parameters()
def setup(request: Request) -> HttpResponse:
    if not request.user.is_superuser:
        raise ForbiddenError("Only the owner of this Kith can choose its model.")
    action = request.POST.get("action", "")
    if not _is_open(action):
        action = ""
    if action == "built-in":
        model_choice.save(None)
        return _chosen(request, "chat:home")
    if action == "built-in-background":
        model_choice.save_background(None)
        return _chosen(request, "setup")
    if action == "same-background":
        model_choice.drop_background()
        return _chosen(request, "setup")
    saved = model_choice.saved()
    initial = {"base_url": saved.base_url, "model": saved.model} if saved else {}
    form = ModelForm(request.POST if action else None, initial=initial, label_suffix="")
    outcome = _try(form, action) if form.is_valid() else {}
    if outcome and action == "save":
        model_choice.save(form.endpoint())
        return _chosen(request, "setup")
    if outcome and action == "save-background":
        model_choice.save_background(form.endpoint())
        return _chosen(request, "setup")
    return render(request, "core/setup.html", {"form": form, "saved": saved, **outcome, **_in_use()})


def status(request: Request) -> HttpResponse:
    """Whatever is not yet at full strength. The fragment keeps asking until nothing is."""
    context = {
        "status": None if runtime.is_ready() else setup_status.read(),
        "unembedded": unembedded().filter(user=request.user).count(),
        "account_fault": _account_fault() if request.user.is_superuser else None,
    }
    return render(request, "core/status.html", context)


def _is_open(action: str) -> bool:
    """What the environment has fixed cannot be changed on the page."""
    if action.endswith("-background"):
        return not model_choice.background_is_fixed()
    return model_choice.from_environment() is None


def _try(form: ModelForm, action: str) -> dict[str, Any]:
    """What the page says of a model that works. If it does not, the form says why."""
    endpoint = form.endpoint()
    overrides = settings.KITH_BACKGROUND_PROFILE if action == "save-background" else model_choice.chat_overrides()
    try:
        trial = model_profiles.try_out(endpoint, overrides)
    except ModelError as error:
        form.add_error(None, str(error))
        return {}
    return {"answer": trial.greeting, "tried": _shown(Choice(endpoint, overrides))}


def _in_use() -> dict[str, Any]:
    fixed, background = model_choice.from_environment(), model_choice.own_background()
    return {
        "fixed": fixed,
        "built_in": catalogue.title_of(built_in.name()),
        "built_in_is_small": runtime.built_in_profile().needs_help,
        "chat": _shown(model_choice.for_chat()),
        "background": _shown(background) if background else None,
        "background_is_fixed": model_choice.background_is_fixed(),
        "servers": [] if fixed else discovery.find(settings.KITH_MODEL_SERVERS),
    }


def _shown(choice: Choice) -> ShownModel:
    profile = llm.profile_of(choice)
    return ShownModel(name_of(profile), describe(profile))


def _chosen(request: Request, next_page: str) -> HttpResponse:
    jobs.resume()
    audit.record("model_chosen", request.user, actor="person", host=model_choice.remote_host())
    return redirect(next_page)


def _account_fault() -> str | None:
    """Why anyone's learning waits, if it is for something that only the owner can mend."""
    waiting = Job.objects.filter(Q(error__endswith=BAD_KEY) | Q(error__endswith=NO_CREDIT))
    return waiting.values_list("error", flat=True).first()
