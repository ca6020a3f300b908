"""Keeps pages quick on a busy web server.

Its threads share one interpreter, so a page among twenty turns would get a twentieth of it. Instead, while a page is
being made, the other threads pause before their next query.
"""

import threading
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.backends.signals import connection_created

# Counted from when a page was asked for, so that neither a slow page nor one that needs a paused thread's lock stops the chat.
HEAD_START_SECONDS = 1.0
NOT_PAGES = ("/api/", "/v1/", "/mcp", "/static/")


@dataclass(frozen=True)
class Page:
    is_made: threading.Event
    head_start_ends: float


class PagesFirst:
    """WSGI middleware."""

    def __init__(self, application: WSGIApplication) -> None:
        self._application = application
        self._pages_by_thread: dict[int, Page] = {}
        connection_created.connect(self._watch)

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        if not _asks_for_page(environ):
            return self._application(environ, start_response)
        page = Page(threading.Event(), time.monotonic() + HEAD_START_SECONDS)
        self._pages_by_thread[threading.get_ident()] = page
        try:
            return self._application(environ, start_response)
        finally:
            del self._pages_by_thread[threading.get_ident()]
            page.is_made.set()

    def _watch(self, connection: BaseDatabaseWrapper, **details: Any) -> None:
        if self._give_way not in connection.execute_wrappers:
            connection.execute_wrappers.insert(0, self._give_way)

    def _give_way(self, execute: Callable[..., Any], sql: str, params: Any, many: bool, context: dict[str, Any]) -> Any:
        pages = self._pages_by_thread.copy()
        if threading.get_ident() not in pages:
            for page in pages.values():
                page.is_made.wait(page.head_start_ends - time.monotonic())
        return execute(sql, params, many, context)


def _asks_for_page(environ: WSGIEnvironment) -> bool:
    """For a whole one. A request of htmx's may be waiting for the very turn that it would pause."""
    is_part = "HTTP_HX_REQUEST" in environ
    return environ["REQUEST_METHOD"] == "GET" and not is_part and not environ["PATH_INFO"].startswith(NOT_PAGES)
