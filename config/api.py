"""The API's root: who may call it, and the one shape of its errors."""

from typing import Any

from django.contrib.auth.decorators import login_not_required
from django.core.exceptions import RequestDataTooBig
from django.db import OperationalError
from django.http import HttpRequest, HttpResponse
from django.views.decorators.csrf import csrf_exempt
from ninja import NinjaAPI
from ninja.errors import AuthenticationError, HttpError, ValidationError
from ninja.openapi.schema import OpenAPISchema

from core.access.api_auth import Bearer, Cookie
from core.errors import explain_to_anyone
from core.http import status_of
from core.schemas import Failure
from engines.errors import KithError

REFUSALS = {
    401: "There is no valid token or session.",
    403: "The token can only read, the CSRF check failed, or facts are off.",
    404: "There is no such thing, or it is someone else's.",
    413: "The request is too large.",
    422: "The request is malformed.",
    429: "There were too many requests.",
    503: "The model or the database cannot be used just now.",
}
FRAMES = {
    "schema": {"type": "string", "description": "`data: {type, data}` frames: `token`, then `answer` or `error`."}
}


class KithAPI(NinjaAPI):
    def get_openapi_schema(self, **options: Any) -> OpenAPISchema:
        """Any route can meet the handlers below, so their answers are declared here and not on each."""
        schema = super().get_openapi_schema(**options)
        schema["components"]["schemas"]["Failure"] = Failure.model_json_schema(mode="serialization")
        content = {"application/json": {"schema": {"$ref": "#/components/schemas/Failure"}}}
        for path, operations in schema["paths"].items():
            for operation in operations.values():
                if "security" in operation:
                    for status, meaning in REFUSALS.items():
                        operation["responses"][status] = {"description": meaning, "content": content}
                if path.endswith("/persona_chat"):
                    operation["responses"][200]["content"]["text/event-stream"] = FRAMES
        return schema


# The bearer comes first: the cookie's CSRF check would refuse a valid token.
api = KithAPI(title="Kith", version="1", auth=[Bearer(), Cookie()])
for app in ("core", "chat", "ucm", "interests", "abm", "curiosity", "reminders", "channels"):
    api.add_router("", f"{app}.api.router", tags=[app])


def urls() -> Any:
    """The API authenticates for itself, and answers 401 where pages redirect."""
    patterns = api.urls
    for pattern in patterns[0]:
        login_not_required(pattern.callback)  # type: ignore[type-var]
    return patterns


def failure(request: HttpRequest, status: int, reason: str) -> HttpResponse:
    return api.create_response(request, Failure(error=reason).model_dump(), status=status)


@csrf_exempt
@login_not_required
def unknown_route(request: HttpRequest) -> HttpResponse:
    return failure(request, 404, "There is no such route; /api/docs lists them.")


@api.exception_handler(KithError)
def refused(request: HttpRequest, error: KithError) -> HttpResponse:
    return failure(request, status_of(error), str(error))


@api.exception_handler(AuthenticationError)
def unauthenticated(request: HttpRequest, error: AuthenticationError) -> HttpResponse:
    return failure(request, 401, "Sign in, or send a token as “Authorization: Bearer …”.")


@api.exception_handler(ValidationError)
def invalid(request: HttpRequest, error: ValidationError) -> HttpResponse:
    problem = error.errors[0]
    place = problem["loc"][2:] or problem["loc"][1:]
    return failure(request, 422, f"{'.'.join(map(str, place))}: {problem['msg']}.")


@api.exception_handler(HttpError)
def unreadable(request: HttpRequest, error: HttpError) -> HttpResponse:
    if isinstance(error.__cause__, RequestDataTooBig):
        return too_big(request, error.__cause__)
    if error.status_code == 400:
        return failure(request, 422, "The body is not valid JSON.")
    return failure(request, error.status_code, str(error))


@api.exception_handler(RequestDataTooBig)
def too_big(request: HttpRequest, error: RequestDataTooBig) -> HttpResponse:
    return failure(request, 413, "The request is too large, so send it in parts.")


@api.exception_handler(OperationalError)
@api.exception_handler(OSError)
def machine_failed(request: HttpRequest, error: OperationalError | OSError) -> HttpResponse:
    return failure(request, 503, explain_to_anyone(error))
