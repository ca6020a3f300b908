"""One request to a server, in the dialect that it accepts."""

from collections.abc import Iterator
from functools import cache
from typing import Any

import httpx2
import openai
from openai.types.chat import ChatCompletionChunk

from engines.llm import failures, listing
from engines.llm.dialect import Dialect
from engines.llm.endpoint import Endpoint
from engines.llm.errors import UnavailableError
from engines.llm.request import Request
from engines.loading import loaded_once

CONNECT_SECONDS = 10


def chunks(
    endpoint: Endpoint, dialect: Dialect, request: Request, timeout: float, extra_body: dict[str, Any]
) -> Iterator[ChatCompletionChunk]:
    """`timeout` is the longest silence, before the first chunk or between two."""
    with failures.explained(endpoint), _open(endpoint, dialect, request, timeout, extra_body) as stream:
        yield from stream


def _open(
    endpoint: Endpoint, dialect: Dialect, request: Request, timeout: float, extra_body: dict[str, Any]
) -> openai.Stream[ChatCompletionChunk]:
    while True:
        arguments = dialect.arguments(request)
        try:
            return _connect(endpoint).chat.completions.create(
                model=endpoint.model or _first_model(endpoint),
                messages=arguments["messages"],
                stream=True,
                timeout=httpx2.Timeout(timeout, connect=CONNECT_SECONDS),
                extra_body=arguments | extra_body,  # The library's own arguments are only OpenAI's.
            )
        except openai.APIStatusError as refusal:
            complaint = failures.complaint(refusal)
            if failures.blames_request(refusal) and dialect.adapt(complaint, arguments):
                continue
            if not dialect.shrink(complaint, request, arguments):
                raise


@cache
def _first_model(endpoint: Endpoint) -> str:
    """The model to use when none is named, which suits servers that hold only one."""
    with failures.explained(endpoint):
        try:
            names = [model.id for model in _connect(endpoint).models.list(timeout=CONNECT_SECONDS).data or []]
        except AttributeError:  # The library's way of saying that it got a web page.
            raise failures.not_a_model_server(endpoint) from None
    for name in names:
        if listing.can_chat(name):
            return name
    raise UnavailableError(f"The server on {endpoint.name} lists no models, so name one in OPENAI_MODEL.")


@loaded_once
def _connect(endpoint: Endpoint) -> openai.OpenAI:
    # Text for this machine must not leave it through a proxy named in the environment.
    is_remote = bool(endpoint.remote_host)
    return openai.OpenAI(
        base_url=listing.address(endpoint),
        api_key=endpoint.api_key or "none",  # The library refuses an empty key.
        max_retries=0,
        http_client=openai.DefaultHttpxClient(trust_env=is_remote, verify=listing.certificates()),
    )
