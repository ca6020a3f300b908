"""Which language model Kith uses: the environment's, else the owner's saved choice, else the built-in one."""

import json
from pathlib import Path

from django.conf import settings

from engines.errors import KithError
from engines.files import write_private
from engines.llm.endpoint import OPENAI_URL, Endpoint

# Servers that people run themselves often default to a small context; hosted ones all have a large one.
OWN_SERVER_CONTEXT, HOSTED_CONTEXT = 4096, 16384


def chosen() -> Endpoint | None:
    """None stands for the built-in model."""
    return from_environment() or saved()


def from_environment() -> Endpoint | None:
    # A key alone may be a stray in the shell, and must not send anyone's words to a third party.
    if settings.OPENAI_BASE_URL or (settings.OPENAI_API_KEY and settings.OPENAI_MODEL):
        return endpoint(settings.OPENAI_BASE_URL, settings.OPENAI_MODEL, settings.OPENAI_API_KEY)
    return None


def saved() -> Endpoint | None:
    try:
        return endpoint(**json.loads(_path().read_bytes()))
    except FileNotFoundError:
        return None
    except (ValueError, TypeError):
        raise KithError(f"{_path()} is damaged, so delete it and choose the model again.") from None


def save(choice: Endpoint | None) -> None:
    if choice is None:
        _path().unlink(missing_ok=True)
    else:
        write_private(_path(), json.dumps({name: getattr(choice, name) for name in ("base_url", "model", "api_key")}))


def endpoint(base_url: str, model: str, api_key: str) -> Endpoint:
    context = settings.KITH_MODEL_CONTEXT or (HOSTED_CONTEXT if api_key else OWN_SERVER_CONTEXT)
    return Endpoint(base_url or OPENAI_URL, model, api_key, context)


def remote_host() -> str:
    choice = chosen()
    return choice.remote_host if choice else ""


def _path() -> Path:
    return Path(settings.KITH_HOME) / "model.json"
