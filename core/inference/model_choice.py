"""Which language models Kith uses: the environment's, else the owner's saved choice, else the built-in one.

One model chats. It does the background work too, unless that has a model of its own.
"""

import json
from dataclasses import dataclass
from pathlib import Path

from django.conf import settings

from core.inference import model_profiles
from engines.errors import KithError
from engines.files import write_private
from engines.llm.endpoint import OPENAI_URL, Endpoint
from engines.llm.profile import Traits
from engines.llm.survey import HOSTED_CONTEXT, OWN_SERVER_CONTEXT

BUILT_IN = "built-in"
CHAT_FILE, BACKGROUND_FILE = "model.json", "background-model.json"
# Between the hosts that a person agrees to.
AND = " and "


@dataclass(frozen=True)
class Choice:
    """With no endpoint, it is the built-in model."""

    endpoint: Endpoint | None
    overrides: Traits


def for_chat() -> Choice:
    return Choice(chosen(), chat_overrides())


def for_background() -> Choice:
    return own_background() or for_chat()


def own_background() -> Choice | None:
    """None when the model that chats does the background work too."""
    overrides, model = settings.KITH_BACKGROUND_PROFILE, settings.KITH_BACKGROUND_MODEL
    if model == BUILT_IN:
        return Choice(None, overrides)
    if settings.KITH_BACKGROUND_BASE_URL:
        return Choice(endpoint(settings.KITH_BACKGROUND_BASE_URL, model, settings.KITH_BACKGROUND_API_KEY), overrides)
    if _path(BACKGROUND_FILE).exists():
        return Choice(_read(BACKGROUND_FILE), overrides)
    return None


def chat_overrides() -> Traits:
    overrides: Traits = settings.KITH_MODEL_PROFILE
    return overrides.updated(Traits(context=settings.KITH_MODEL_CONTEXT))


def background_is_fixed() -> bool:
    return bool(settings.KITH_BACKGROUND_MODEL or settings.KITH_BACKGROUND_BASE_URL)


def has_own_background() -> bool:
    return background_is_fixed() or _path(BACKGROUND_FILE).exists()


def uses_built_in() -> bool:
    return chosen() is None or for_background().endpoint is None


def chosen() -> Endpoint | None:
    """The model that chats. None stands for the built-in one."""
    return from_environment() or saved()


def from_environment() -> Endpoint | None:
    # A key alone may be a stray in the shell, and must not send anyone's words to a third party.
    if settings.OPENAI_BASE_URL or (settings.OPENAI_API_KEY and settings.OPENAI_MODEL):
        return endpoint(settings.OPENAI_BASE_URL, settings.OPENAI_MODEL, settings.OPENAI_API_KEY)
    return None


def saved() -> Endpoint | None:
    return _read(CHAT_FILE)


def save(choice: Endpoint | None) -> None:
    if choice is None:
        _path(CHAT_FILE).unlink(missing_ok=True)
    else:
        _write(CHAT_FILE, choice)


def save_background(choice: Endpoint | None) -> None:
    _write(BACKGROUND_FILE, choice)


def drop_background() -> None:
    _path(BACKGROUND_FILE).unlink(missing_ok=True)


def saved_key(base_url: str) -> str:
    for choice in (_read(CHAT_FILE), _read(BACKGROUND_FILE)):
        if choice and choice.base_url == base_url and choice.api_key:
            return choice.api_key
    return ""


def endpoint(base_url: str, model: str, api_key: str) -> Endpoint:
    context = settings.KITH_MODEL_CONTEXT or (HOSTED_CONTEXT if api_key else OWN_SERVER_CONTEXT)
    return Endpoint(base_url or OPENAI_URL, model, api_key, context)


def remote_hosts() -> set[str]:
    """Every other machine that text reaches. One Ollama may be on another machine, and pass it on to a third."""
    hosts = set()
    for choice in {for_chat(), for_background()}:
        if choice.endpoint:
            hosts.add(choice.endpoint.remote_host)
            hosts.add(model_profiles.of(choice.endpoint, choice.overrides).remote_host)
    return hosts - {""}


def remote_host() -> str:
    """The hosts as a person is asked about them, or nothing."""
    return AND.join(sorted(remote_hosts()))


def _read(name: str) -> Endpoint | None:
    try:
        fields = json.loads(_path(name).read_bytes())
        return None if fields == BUILT_IN else endpoint(**fields)
    except FileNotFoundError:
        return None
    except (ValueError, TypeError):
        raise KithError(f"{_path(name)} is damaged, so delete it and choose the model again.") from None


def _write(name: str, choice: Endpoint | None) -> None:
    fields = {"base_url": choice.base_url, "model": choice.model, "api_key": choice.api_key} if choice else BUILT_IN
    write_private(_path(name), json.dumps(fields))


def _path(name: str) -> Path:
    return Path(settings.KITH_HOME) / name
