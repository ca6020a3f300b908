from collections.abc import Callable

from django.conf import settings
from django.http import HttpRequest, HttpResponse, HttpResponseBase, JsonResponse
from django.shortcuts import render
from django.utils import timezone
from django_htmx.http import HttpResponseClientRedirect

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
        with timezone.override(request.user.profile.zone if request.user.is_authenticated else None):
            response = self.get_response(request)
        if response.status_code == 302 and "HX-Request" in request.headers:
            # htmx would follow it, and put a whole page where a fragment belongs.
            signed_out = not request.user.is_authenticated
            return HttpResponseClientRedirect("/" if signed_out else response["Location"])
        if response.status_code == 405 and request.path.startswith("/api/"):  # django-ninja answers in plain text.
            failure = {"success": False, "error": f"This route takes {response['Allow']}."}
            return JsonResponse(failure, status=405, headers={"Allow": response["Allow"]})
        if not settings.DEBUG and request.path != "/api/docs":  # Both rely on inline styles.
            response.headers.setdefault("Content-Security-Policy", POLICY)
        response.headers.setdefault("Cache-Control", "no-store")
        return response

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if not isinstance(error, KithError):
            return None
        if "HX-Request" in request.headers:
            return HttpResponse(str(error), status=status_of(error), content_type="text/plain; charset=utf-8")
        return render(request, "refusal.html", {"reason": str(error)}, status=status_of(error))
