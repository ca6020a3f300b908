"""What is known of each model on a server, kept in the home so that every process sees the same."""

import time
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from django.conf import settings
from pydantic import BaseModel, ValidationError

from engines.files import fingerprint, write_private
from engines.llm import survey
from engines.llm.endpoint import Endpoint
from engines.llm.errors import UnavailableError
from engines.llm.profile import ModelProfile, Traits

if TYPE_CHECKING:
    from engines.llm.trial import Trial

# People load another model, or give it another context, far more often than a host changes its own.
OWN_SERVER_SECONDS, HOSTED_SECONDS = 60, 24 * 3600
# A server may have to load the model first.
TRIAL_PATIENCE = 120


class Record(BaseModel):
    told: Traits = Traits()
    tried: Traits = Traits()
    # When the server last answered, or 0 if it never has.
    asked_at: float = 0


def of(endpoint: Endpoint, overrides: Traits) -> ModelProfile:
    """Quick enough to ask anywhere: only a model that is new here has its server asked."""
    record = _read(endpoint)
    if record is None:
        record = Record()
        with suppress(UnavailableError):  # The guess will do until `refresh` gets an answer.
            record = _ask_server(endpoint, record)
        _write(endpoint, record)
    return _combined(endpoint, record.told, record.tried, overrides)


def refresh(endpoint: Endpoint) -> None:
    """Ask the server again if it is time to."""
    record = _read(endpoint) or Record()
    is_hosted = bool(endpoint.remote_host) and survey.profile_of(endpoint, record.told).costs_money
    if abs(time.time() - record.asked_at) <= (HOSTED_SECONDS if is_hosted else OWN_SERVER_SECONDS):
        return
    try:
        _write(endpoint, _ask_server(endpoint, record))
    except UnavailableError:
        # A slow list of models need not stop a reply, unless it is still unknown whether text stays on this machine.
        if not record.asked_at and not endpoint.remote_host:
            raise


def try_out(endpoint: Endpoint, overrides: Traits) -> "Trial":
    """Forget what was known of the model, and find it out again. Raises ModelError if it does not work."""
    from engines.llm import trial  # openai takes a second to import, and most commands never need it.

    record = _ask_server(endpoint, Record())
    outcome = trial.run(endpoint, survey.profile_of(endpoint, record.told.updated(overrides)), TRIAL_PATIENCE)
    # What the owner ruled was not put to the test, and must not outlive the ruling.
    record.tried = outcome.traits.model_copy(update=dict.fromkeys(overrides.model_dump(exclude_none=True)))
    _write(endpoint, _ask_server(endpoint, record))  # Now that the model is loaded, its context is known.
    return outcome


@lru_cache(maxsize=16)
def _combined(endpoint: Endpoint, told: Traits, tried: Traits, overrides: Traits) -> ModelProfile:
    return survey.profile_of(endpoint, told.updated(tried).updated(overrides))


def _ask_server(endpoint: Endpoint, known: Record) -> Record:
    told = survey.ask_server(endpoint)
    if (told.model, told.parameters) != (known.told.model, known.told.parameters):  # It is another model now.
        return Record(told=told, asked_at=time.time())
    # What a server tells only while the model is loaded stays true in between.
    return Record(told=known.told.updated(told), tried=known.tried, asked_at=time.time())


def _read(endpoint: Endpoint) -> Record | None:
    try:
        return Record.model_validate_json(_path(endpoint).read_bytes())
    except (FileNotFoundError, ValidationError):  # It can all be found out again.
        return None


def _write(endpoint: Endpoint, record: Record) -> None:
    write_private(_path(endpoint), record.model_dump_json(exclude_none=True))


def _path(endpoint: Endpoint) -> Path:
    name = fingerprint(f"{endpoint.base_url} {endpoint.model} {endpoint.api_key}")
    return Path(settings.KITH_HOME) / "profiles" / f"{name}.json"
