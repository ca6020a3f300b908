"""Which model Kith serves itself: KITH_LOCAL_MODEL, else the one that this home has chosen."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path

from django.conf import settings

from engines.errors import KithError
from engines.files import write_private
from engines.local_model import catalogue, weights


@dataclass(frozen=True)
class BuiltInChoice:
    model: str
    # It goes on answering until `model` has been downloaded.
    previous: str = ""


def name() -> str:
    """The model that answers now."""
    if settings.KITH_LOCAL_MODEL:
        return str(settings.KITH_LOCAL_MODEL)
    choice = _saved()
    if choice.previous and not _is_in_place(choice.model) and _is_in_place(choice.previous):
        return choice.previous
    return choice.model


def path() -> Path:
    """Where its weights are, or will be."""
    return weights.locate(name(), settings.KITH_CACHE)


def awaited() -> str:
    """The model that has been chosen and is not yet downloaded, if another answers meanwhile."""
    if settings.KITH_LOCAL_MODEL or _saved().model == name():
        return ""
    return _saved().model


def choose(model: str) -> None:
    write_private(_path(), json.dumps(asdict(BuiltInChoice(model, previous=name()))))


def is_from_earlier_release() -> bool:
    """Whether this home is on its model only because it was made before there was a choice."""
    return not settings.KITH_LOCAL_MODEL and not _path().exists()


def _saved() -> BuiltInChoice:
    try:
        choice = BuiltInChoice(**json.loads(_path().read_bytes()))
    except FileNotFoundError:
        return BuiltInChoice(catalogue.SMALLER.name)  # A new home is given the file: see `config.environment`.
    except (ValueError, TypeError):
        choice = None
    if choice is None or not isinstance(choice.model, str) or not isinstance(choice.previous, str):
        raise KithError(f"{_path()} is damaged, so delete it and choose the built-in model again.")
    return choice


def _is_in_place(model: str) -> bool:
    return weights.locate(model, settings.KITH_CACHE).exists()


def _path() -> Path:
    return Path(settings.KITH_HOME) / catalogue.CHOICE_FILE
