"""Reads the small JSON documents in which a server describes itself."""

from functools import cache
from typing import Any, TypeVar

import httpx2
from pydantic import AliasChoices, AliasPath, BaseModel, Field, ValidationError

from engines.llm.endpoint import Endpoint
from engines.llm.errors import unreachable

Document = TypeVar("Document", bound=BaseModel)

SECONDS = 5
# vLLM, OpenRouter, Groq and Mistral each have their own name for it.
CONTEXT_NAMES = AliasChoices("max_model_len", "context_length", "context_window", "max_context_length")

certificates = cache(httpx2.create_ssl_context)  # Slow to read.


class ListedModel(BaseModel):
    id: str
    owned_by: str | None = None
    context: int | None = Field(default=None, validation_alias=CONTEXT_NAMES)
    parameters: int | None = Field(default=None, validation_alias=AliasPath("meta", "n_params"))
    supported_parameters: list[str] | None = None


class ModelListing(BaseModel):
    data: list[ListedModel]


def models(endpoint: Endpoint) -> list[ListedModel]:
    listing = read(endpoint, f"{address(endpoint)}/models", ModelListing)
    return listing.data if listing else []


def can_chat(name: str) -> bool:
    return "embed" not in name.lower()


@cache
def address(endpoint: Endpoint) -> str:
    """Where the server's OpenAI routes are. People leave out the /v1, and some hosts have none."""
    typed = endpoint.base_url.removesuffix("/chat/completions")
    if typed.endswith("/v1") or _lists_models(endpoint, typed) or not _lists_models(endpoint, f"{typed}/v1"):
        return typed
    return f"{typed}/v1"


def root(endpoint: Endpoint) -> str:
    """Where the server's own routes are."""
    return address(endpoint).removesuffix("/v1")


def read(endpoint: Endpoint, url: str, shape: type[Document], body: dict[str, Any] | None = None) -> Document | None:
    """None if the server has no such document."""
    return _parse(_fetch(endpoint, url, body), shape)


def _lists_models(endpoint: Endpoint, base_url: str) -> bool:
    reply = _fetch(endpoint, f"{base_url}/models")
    return reply.status_code == 401 or _parse(reply, ModelListing) is not None


def _parse(reply: httpx2.Response, shape: type[Document]) -> Document | None:
    try:
        return shape.model_validate_json(reply.content) if reply.is_success else None
    except ValidationError:
        return None


def _fetch(endpoint: Endpoint, url: str, body: dict[str, Any] | None = None) -> httpx2.Response:
    try:
        return httpx2.request(
            "POST" if body else "GET",
            url,
            json=body,
            headers={"Authorization": f"Bearer {endpoint.api_key}"} if endpoint.api_key else {},
            timeout=SECONDS,
            verify=certificates(),
            trust_env=bool(endpoint.remote_host),
        )
    except httpx2.RequestError as error:
        raise unreachable(endpoint) from error
