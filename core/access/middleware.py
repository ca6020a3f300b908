from collections.abc import Callable
from urllib.parse import urlsplit, urlunsplit

from django.conf import settings
from django.db import OperationalError
from django.http import HttpRequest, HttpResponse, HttpResponseBase, JsonResponse
from django.shortcuts import render
from django.urls import reverse
from django.utils import timezone
from django_htmx.http import HttpResponseClientRedirect

from core.errors import explain_to_anyone
from core.http import status_of
from engines.errors import KithError

POLICY = (
    "default-src 'self'; img-src 'self' data:; object-src 'none'; base-uri 'none'; "
    "form-action 'self'; frame-ancestors 'none'"
)


class PageMiddleware:
    """What every page shares: the person's time zone, the content policy, and refusals in words."""

    def __init__(self, get_response: Callable[[HttpRequest], HttpResponseBase]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponseBase:
        try:
            zone = request.user.profile.zone if request.user.is_authenticated else None
        except OperationalError as error:
            return _refusal(request, explain_to_anyone(error), 503)
        with timezone.override(zone):
            response = self.get_response(request)
        if response.status_code == 302 and "HX-Request" in request.headers:
            # htmx would follow it, and put a whole page where a fragment belongs.
            if request.user.is_authenticated:
                return HttpResponseClientRedirect(response["Location"])
            return _sign_in_again(request)
        if response.status_code == 405 and request.path.startswith("/api/"):  # django-ninja answers in plain text.
            failure = {"success": False, "error": f"This route takes {response['Allow']}."}
            return JsonResponse(failure, status=405, headers={"Allow": response["Allow"]})
        if not settings.DEBUG and request.path != "/api/docs":  # Both rely on inline styles.
            response.headers.setdefault("Content-Security-Policy", POLICY)
        response.headers.setdefault("Cache-Control", "no-store")
        return response

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if isinstance(error, KithError):
            return _refusal(request, str(error), status_of(error))
        if isinstance(error, OperationalError | OSError):
            return _refusal(request, explain_to_anyone(error), 503)
        return None


def _refusal(request: HttpRequest, reason: str, status: int) -> HttpResponse:
    if request.path.startswith(("/api/", "/mcp")):
        return JsonResponse({"success": False, "error": reason}, status=status)
    if "HX-Request" in request.headers:
        return HttpResponse(reason, status=status, content_type="text/plain; charset=utf-8")
    return render(request, "refusal.html", {"reason": reason}, status=status)


def _sign_in_again(request: HttpRequest) -> HttpResponse:
    """A failure, so that the page keeps what was typed. Signing in leads back to that page."""
    page = urlsplit(request.headers.get("HX-Current-URL", "/"))
    address = reverse("login", query={"next": urlunsplit(("", "", page.path, page.query, ""))})
    reason = "You have been signed out. What you typed is kept."
    return HttpResponse(reason, status=401, content_type="text/plain; charset=utf-8", headers={"HX-Redirect": address})
