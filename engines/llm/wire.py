"""One request to a server, in the dialect that it accepts."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from typing import Any

import httpx2
import openai
from openai.types.chat import ChatCompletionChunk

from engines.llm import failures
from engines.llm.dialect import Dialect
from engines.llm.endpoint import Endpoint
from engines.llm.errors import UnavailableError
from engines.llm.request import Request

CONNECT_SECONDS = 10

dialects: defaultdict[Endpoint, Dialect] = defaultdict(Dialect)
_certificates = cache(httpx2.create_ssl_context)  # Slow to read.


def chunks(
    endpoint: Endpoint, request: Request, timeout: float, extra_body: dict[str, Any]
) -> Iterator[ChatCompletionChunk]:
    with failures.explained(endpoint), _open(endpoint, request, timeout, extra_body) as stream:
        yield from stream


def _open(
    endpoint: Endpoint, request: Request, timeout: float, extra_body: dict[str, Any]
) -> openai.Stream[ChatCompletionChunk]:
    dialect = dialects[endpoint]
    while True:
        arguments = dialect.arguments(request)
        try:
            stream: openai.Stream[ChatCompletionChunk] = _connect(endpoint).chat.completions.create(  # type: ignore[assignment]
                model=endpoint.model or _first_model(endpoint),
                messages=request.messages,  # type: ignore[arg-type]
                stream=True,
                timeout=httpx2.Timeout(timeout, connect=CONNECT_SECONDS),
                extra_body=extra_body,
                **arguments,
            )
            return stream
        except openai.APIStatusError as refusal:
            if not (failures.blames_request(refusal) and dialect.adapt(refusal.message, arguments)):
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
        if "embed" not in name.lower():
            return name
    raise UnavailableError(f"The server on {endpoint.name} lists no models, so name one in OPENAI_MODEL.")


@cache
def _connect(endpoint: Endpoint) -> openai.OpenAI:
    # Text for this machine must not leave it through a proxy named in the environment.
    is_remote = bool(endpoint.remote_host)
    return openai.OpenAI(
        base_url=endpoint.base_url,
        api_key=endpoint.api_key or "none",  # The library refuses an empty key.
        max_retries=0,
        http_client=openai.DefaultHttpxClient(trust_env=is_remote, verify=_certificates()),
    )
