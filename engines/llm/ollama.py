"""What Ollama says of its models."""

import re
from typing import Any
from urllib.parse import urlsplit

from pydantic import AliasPath, BaseModel, Field

from engines.llm import listing
from engines.llm.endpoint import Endpoint
from engines.llm.profile import Server, Thinking, Traits
from engines.llm.sizes import parameters_in

CLOUD = "ollama.com"


class _Version(BaseModel):
    version: str


class _Model(BaseModel):
    """A row of /api/tags or /api/ps, or the answer of /api/show."""

    name: str = ""
    remote_host: str = ""
    size: str = Field(default="", validation_alias=AliasPath("details", "parameter_size"))
    family: str = Field(default="", validation_alias=AliasPath("details", "family"))
    context_length: int | None = None
    capabilities: list[str] | None = None
    model_info: dict[str, Any] | None = None
    parameters: str = ""
    template: str = ""


class _Models(BaseModel):
    models: list[_Model]


def is_at(endpoint: Endpoint) -> bool:
    return listing.read(endpoint, f"{listing.root(endpoint)}/api/version", _Version) is not None


def cloud_host(name: str) -> str:
    """Ollama passes requests for these models on to its makers, though it answers on this machine."""
    return CLOUD if name.lower().endswith((":cloud", "-cloud")) else ""


def models(endpoint: Endpoint) -> list[Traits]:
    found = []
    for row in _rows(endpoint, "tags"):
        if listing.can_chat(row.name) and "bert" not in row.family:
            parameters = parameters_in(row.size)
            found.append(Traits(model=row.name, parameters=parameters, remote_host=_passed_on_to(row, row.name)))
    return found


def traits_of(endpoint: Endpoint, name: str) -> Traits:
    shown = _show(endpoint, name)
    host = _passed_on_to(shown, name)
    is_hosted = bool(host) or endpoint.remote_host == CLOUD
    traits = Traits(
        server=Server.OLLAMA,
        parameters=_info(shown, "general.parameter_count") or parameters_in(shown.size),
        context=_info(shown, ".context_length") if is_hosted else _context(endpoint, name, shown),
        # Where a template uses .System, Ollama moves every system message to the top.
        late_system=".Messages" in shown.template and ".System" not in shown.template,
        costs_money=is_hosted,
        remote_host=host or endpoint.remote_host,
        keeps_prefix=not is_hosted,
    )
    if shown.capabilities is None:
        return traits
    thinking = Thinking.SWITCHABLE if "thinking" in shown.capabilities else None
    return traits.updated(Traits(tools="tools" in shown.capabilities, thinking=thinking))


def has_bare_template(endpoint: Endpoint, name: str) -> bool:
    """Ollama gives this one to a GGUF file whose own it does not know, and to the models that need none."""
    return _show(endpoint, name).template.strip() == "{{ .Prompt }}"


def _show(endpoint: Endpoint, name: str) -> _Model:
    return listing.read(endpoint, f"{listing.root(endpoint)}/api/show", _Model, {"model": name}) or _Model()


def _passed_on_to(model: _Model, name: str) -> str:
    if model.remote_host:  # A copy of a cloud model can have any name.
        return urlsplit(model.remote_host).hostname or model.remote_host
    return cloud_host(name)


def _context(endpoint: Endpoint, name: str, shown: _Model) -> int | None:
    """Ollama gives a model less than it was trained for, and says how much only while it is loaded."""
    for row in _rows(endpoint, "ps"):
        if row.name in (name, f"{name}:latest") and row.context_length:
            return row.context_length
    if setting := re.search(r"^num_ctx\s+([1-9]\d*)", shown.parameters, re.MULTILINE):
        return min(int(setting[1]), _info(shown, ".context_length") or int(setting[1]))
    return None


def _info(shown: _Model, ending: str) -> int | None:
    for name, value in (shown.model_info or {}).items():
        if name.endswith(ending) and isinstance(value, int) and value > 0:
            return value
    return None


def _rows(endpoint: Endpoint, route: str) -> list[_Model]:
    answer = listing.read(endpoint, f"{listing.root(endpoint)}/api/{route}", _Models)
    return answer.models if answer else []
