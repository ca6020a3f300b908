"""`/v1`, in OpenAI's shapes."""

import json
import time
import uuid
from collections.abc import Callable, Generator, Iterator
from contextlib import closing
from functools import wraps
from itertools import chain
from typing import Any

from django.contrib.auth.decorators import login_not_required
from django.core.exceptions import RequestDataTooBig
from django.db import OperationalError
from django.http import HttpRequest, HttpResponseBase, JsonResponse, StreamingHttpResponse
from django.views.decorators.csrf import csrf_exempt
from pydantic import ValidationError

from channels.completions.answering import Answering, UnknownModelError, model_names, project_of
from channels.completions.schemas import Completion
from core.access.api_auth import READ_ONLY, bearer_token
from core.background import jobs
from core.errors import ForbiddenError, InvalidError, explain_to_anyone
from core.http import status_of
from core.models import ApiToken
from core.talk import conversations
from engines.errors import KithError

ERROR_TYPES = {401: "authentication_error", 403: "permission_error", 429: "rate_limit_error", 503: "server_error"}

View = Callable[..., HttpResponseBase]


def _route(method: str) -> Callable[[View], View]:
    """The view is given the caller's token, and its refusals take OpenAI's shape."""

    def wrap(view: View) -> View:
        @csrf_exempt
        @login_not_required
        @wraps(view)
        def guarded(request: HttpRequest, **arguments: str) -> HttpResponseBase:
            try:
                if (token := bearer_token(request)) is None:
                    return _refusal(401, "Give a Kith token as the API key.", "invalid_api_key")
                if request.method != method:
                    return _refusal(405, f"This route takes {method}.")
                return view(request, token, **arguments)
            except KithError as error:
                status = 400 if isinstance(error, InvalidError) else status_of(error)
                return _refusal(status, str(error), "model_not_found" if isinstance(error, UnknownModelError) else None)
            except RequestDataTooBig:
                return _refusal(413, "The request is too large, so send less history.")
            except (OperationalError, OSError) as error:
                return _refusal(503, explain_to_anyone(error))

        return guarded

    return wrap


@_route("GET")
def list_models(request: HttpRequest, token: ApiToken) -> JsonResponse:
    models = [_model(name, token) for name in model_names(token.user)]
    return JsonResponse({"object": "list", "data": models})


@_route("GET")
def one_model(request: HttpRequest, token: ApiToken, name: str) -> JsonResponse:
    project_of(token.user, name)
    return JsonResponse(_model(name, token))


@csrf_exempt
@login_not_required
def unknown_route(request: HttpRequest) -> JsonResponse:
    return _refusal(404, "Kith serves /v1/models and /v1/chat/completions, and nothing else of this API.")


@_route("POST")
def complete(request: HttpRequest, token: ApiToken) -> HttpResponseBase:
    if token.read_only:
        raise ForbiddenError(READ_ONLY)
    call = _parsed(request.body)
    chat_id = conversations.checked_id(request.headers.get("X-OpenWebUI-Chat-Id"))
    answering = Answering(token.user, call, chat_id, request.META.get("waitress.client_disconnected", lambda: False))
    head = {"id": f"chatcmpl-{uuid.uuid4().hex}", "created": int(time.time()), "model": call.model}
    pieces = answering.pieces()
    if call.stream:
        first = next(pieces, "")  # Until then a failure can still have its status.
        frames = _frames(answering, first, pieces, head | {"object": "chat.completion.chunk"})
        return StreamingHttpResponse(frames, content_type="text/event-stream", headers={"X-Accel-Buffering": "no"})

    message: dict[str, Any] = {"role": "assistant", "content": "".join(pieces).strip()}
    if calls := answering.client.tool_calls:
        message["content"] = message["content"] or None
        message["tool_calls"] = [tool_call.as_sent() for tool_call in calls]
    choice = {"index": 0, "message": message, "finish_reason": answering.finish_reason, "logprobs": None}
    return JsonResponse(head | {"object": "chat.completion", "choices": [choice], "usage": _usage(answering)})


def _parsed(body: bytes) -> Completion:
    try:
        return Completion.model_validate_json(body)
    except ValidationError as invalid:
        problem = invalid.errors()[0]
        place = [str(part) for part in problem["loc"] if "[" not in str(part)]  # Those name pydantic's own types.
        raise InvalidError(f"{'.'.join(place) or 'The body'}: {problem['msg']}.") from None


def _frames(answering: Answering, first: str, rest: Generator[str], head: dict[str, Any]) -> Iterator[str]:
    def chunk(delta: dict[str, Any], finish_reason: str | None = None) -> str:
        return _frame(head | {"choices": [{"index": 0, "delta": delta, "finish_reason": finish_reason}]})

    with closing(rest):
        try:
            yield chunk({"role": "assistant", "content": ""})
            for piece in chain([first], rest):
                yield chunk({"content": piece})
        except Exception as error:  # The status has been sent, so this is the only way left to say it.
            yield _frame(_error(503, jobs.explain(error)))
            return
    for index, call in enumerate(answering.client.tool_calls):
        yield chunk({"tool_calls": [call.as_sent() | {"index": index}]})
    yield chunk({}, answering.finish_reason)
    if answering.call.stream_options and answering.call.stream_options.include_usage:
        yield _frame(head | {"choices": [], "usage": _usage(answering)})
    yield "data: [DONE]\n\n"


def _frame(data: dict[str, Any]) -> str:
    return f"data: {json.dumps(data)}\n\n"


def _usage(answering: Answering) -> dict[str, int]:
    read, written = answering.client.usage.prompt_tokens, answering.client.usage.completion_tokens
    return {"prompt_tokens": read, "completion_tokens": written, "total_tokens": read + written}


def _model(name: str, token: ApiToken) -> dict[str, Any]:
    return {"id": name, "object": "model", "created": int(token.user.date_joined.timestamp()), "owned_by": "kith"}


def _refusal(status: int, reason: str, code: str | None = None) -> JsonResponse:
    return JsonResponse(_error(status, reason, code), status=status)


def _error(status: int, reason: str, code: str | None = None) -> dict[str, Any]:
    kind = ERROR_TYPES.get(status, "invalid_request_error")
    return {"error": {"message": reason, "type": kind, "param": None, "code": code}}
