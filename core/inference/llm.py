"""The way to the language model. Every call is recorded, and background calls give way to people."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, replace
from datetime import timedelta
from pathlib import Path
from typing import TYPE_CHECKING

from django.conf import settings
from django.db import IntegrityError
from django.utils import timezone

from core.access import consent
from core.background import jobs
from core.inference import model_choice, model_profiles, runtime
from core.inference.model_choice import Choice
from core.models import Job, ModelCall, User
from engines.llm.endpoint import Endpoint
from engines.llm.errors import CancelledError, GaveWayError, ModelError, UnavailableError
from engines.llm.parsing import Shape
from engines.llm.profile import ModelProfile, Traits
from engines.llm.request import Request, Usage
from engines.local_model import server
from engines.locks import is_held, locked

if TYPE_CHECKING:
    from engines.llm.client import Client

WAIT_FOR_PERSON = timedelta(hours=1).total_seconds()
WAIT_FOR_PAUSE = 120
STILL_TALKING = timedelta(minutes=10)


class NotAgreedError(UnavailableError):
    pass


def profile() -> ModelProfile:
    """What the model that chats can do."""
    return profile_of(_chat_choice())


def background_profile() -> ModelProfile:
    """What the model that learns, asks and researches can do."""
    return profile_of(model_choice.own_background() or _chat_choice())


def profile_of(choice: Choice) -> ModelProfile:
    if choice.endpoint:
        return model_profiles.of(choice.endpoint, choice.overrides)
    built_in = runtime.built_in_profile()
    # Its server has taken as much of the owner's context as the model allows.
    return replace(built_in.amended(choice.overrides), context=built_in.context, remote_host="")


def context_size() -> int:
    return profile().context


def is_built_in() -> bool:
    return model_choice.chosen() is None


def learning_displaces_chat() -> bool:
    """Whether, after a background call, the model has to read the whole conversation again."""
    return profile().keeps_one_prompt and model_choice.for_background().endpoint == model_choice.chosen()


@contextmanager
def speaking() -> Iterator[None]:
    """Someone is waiting for the model. A server of one's own has no priorities, so this stands in for them."""
    with locked(_lock("speaking"), shared=True):
        yield


def foreground(user: User, purpose: str, should_stop: Callable[[], bool] = lambda: False) -> "Client":
    return _client(model_choice.for_chat(), user, purpose, background=False, should_stop=should_stop)


def aside(user: User, should_stop: Callable[[], bool]) -> "Client":
    """For a prompt that has nothing in common with the chat's, which the built-in model should keep."""
    client = foreground(user, "for a client", should_stop)
    if "id_slot" in client.extra_body:
        _put_in_slot(client, server.BACKGROUND_SLOT)
    return client


def ask(user: User, purpose: str, request: Request, shape: type[Shape]) -> Shape:
    """A background call that carries what is stored about `user`, for an answer of the given shape."""
    choice = model_choice.for_background()
    _require_consent(user)
    _require_allowance(choice)
    if not _slows_the_chat(choice):
        return _client(choice, user, purpose, background=True, should_stop=lambda: False).ask(request, shape)
    with locked(_lock("background")):
        while True:
            if learning_displaces_chat() and _someone_speaks():  # Starting again after each turn would slow them all.
                raise GaveWayError("Background work is waiting for a pause in the conversation.", WAIT_FOR_PAUSE)
            with locked(_lock("speaking")):
                pass  # Waits for whoever is speaking.
            with suppress(CancelledError):
                client = _client(choice, user, purpose, background=True, should_stop=_someone_speaks)
                answer = client.ask(request, shape)
                _warm_again(user)
                return answer


def warm(user: User, request: Request) -> None:
    """Have the model read a prompt ahead of time, unless someone is already waiting for it."""
    if profile().worth_warming and consent.may_share(user.profile) and runtime.is_ready() and not _someone_speaks():
        # Should the server be down, the turn itself will say so.
        with locked(_lock("background")), suppress(CancelledError, ModelError):
            foreground(user, "warm", _someone_speaks).complete(request)


def _chat_choice() -> Choice:
    return Choice(None, model_choice.chat_overrides()) if is_built_in() else model_choice.for_chat()


def _slows_the_chat(choice: Choice) -> bool:
    """Whether both models run on one machine of the owner's, where each call takes all that it has."""
    learner, speaker = profile_of(choice), profile_of(model_choice.for_chat())
    return learner.keeps_prefix and speaker.keeps_prefix and learner.remote_host == speaker.remote_host


def _warm_again(user: User) -> None:
    last_active = user.profile.last_active_at
    if learning_displaces_chat() and last_active and timezone.now() - last_active < STILL_TALKING:
        jobs.enqueue("warm", user, [user.pk], Job.Priority.IMPORT)  # After the other calls, which would undo it.


def _someone_speaks() -> bool:
    return is_held(_lock("speaking"))


def _require_consent(user: User) -> None:
    if not consent.may_share(user.profile):
        raise NotAgreedError(
            f"{user} has not agreed to send memories to {model_choice.remote_host()}, "
            f"so open the chat or run `kith users consent {user}`.",
            retry_after=WAIT_FOR_PERSON,
        )


def _require_allowance(choice: Choice) -> None:
    cap, since = settings.KITH_DAILY_BACKGROUND_CALLS, timezone.now() - timedelta(days=1)
    calls = ModelCall.objects.filter(background=True, paid=True, at__gt=since).exclude(outcome="failed")
    if profile_of(choice).costs_money and calls.count() >= cap:
        raise UnavailableError(
            f"Kith has made its {cap} background calls of the day to a paid model, "
            "so wait or raise KITH_DAILY_BACKGROUND_CALLS.",
            retry_after=WAIT_FOR_PERSON,
        )


def _client(choice: Choice, user: User, purpose: str, *, background: bool, should_stop: Callable[[], bool]) -> "Client":
    from engines.llm.client import Client  # openai takes a second to import, and most commands never need it.

    if choice.endpoint:
        model = _refreshed(choice.endpoint, choice.overrides)
        endpoint = replace(choice.endpoint, model=model.model)
    else:
        endpoint = runtime.model_server().endpoint()
        model = profile_of(choice)

    def record(usage: Usage) -> None:
        details = {"purpose": purpose, "background": background, "paid": model.costs_money, "model": endpoint.model}
        with suppress(IntegrityError):  # The account was erased during the call.
            ModelCall.objects.create(user=user, **details, **asdict(usage))

    client = Client(endpoint, settings.KITH_MODEL_TIMEOUT, record, should_stop, profile=model)
    if not choice.endpoint:
        _put_in_slot(client, server.BACKGROUND_SLOT if background else server.CHAT_SLOT)
    return client


def _put_in_slot(client: "Client", slot: int) -> None:
    """Of the built-in model."""
    # Progress chunks arrive while the prompt is read, and each is a chance to stop.
    client.extra_body = {"id_slot": slot, "return_progress": True}
    # Asked for a slot that is busy, llama.cpp loads the new call's cached prompt into it at once. The running call then
    # goes on from that prompt, which may be another person's.
    client.take_turn = lambda: locked(_lock(f"slot-{slot}"))


def _refreshed(endpoint: Endpoint, overrides: Traits) -> ModelProfile:
    before = model_profiles.of(endpoint, overrides)
    model_profiles.refresh(endpoint)
    now = model_profiles.of(endpoint, overrides)
    if now.remote_host not in ("", before.remote_host):  # Consent was checked for the old host.
        raise UnavailableError(f"The model now runs on {now.remote_host}, so open the chat again to agree to that.")
    return now


def _lock(name: str) -> Path:
    return Path(settings.KITH_HOME) / "run" / f"{name}.lock"
