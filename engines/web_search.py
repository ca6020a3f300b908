"""SearXNG. Only its list of results is read: no result page is ever fetched."""

import time
from dataclasses import dataclass

import httpx2
from pydantic import BaseModel, ValidationError

from engines.errors import KithError
from engines.llm.endpoint import Endpoint, checked_url
from engines.text.cleaning import clip, storable

TIMEOUT, MAX_BYTES, MAX_URL = 20, 2_000_000, 2000


class SearchError(KithError):
    pass


class RateLimitedError(SearchError):
    pass


@dataclass(frozen=True)
class Page:
    url: str
    title: str
    excerpt: str


class _Result(BaseModel):
    url: str | None = None
    title: str | None = None
    content: str | None = None


class _Answer(BaseModel):
    results: list[_Result] = []
    unresponsive_engines: list[object] = []


def search(base_url: str, topic: str, limit: int = 3) -> list[Page]:
    try:
        answer = _Answer.model_validate_json(_get(f"{base_url.removesuffix('/search')}/search", topic))
    except ValidationError:
        raise SearchError("KITH_SEARXNG_URL does not answer as SearXNG does, so check the address.") from None
    if answer.unresponsive_engines and not answer.results:
        raise SearchError("SearXNG could reach none of its search engines, so try again later.")
    pages = []
    for result in answer.results:
        if result.url and _is_web_address(result.url):
            title = _plain(result.title or result.url, 120)
            pages.append(Page(result.url, title, _plain(result.content or "", 300)))
    return pages[:limit]


def _get(url: str, topic: str) -> bytes:
    body, deadline, params = b"", time.monotonic() + TIMEOUT, {"q": topic, "format": "json"}
    try:
        # The environment's proxy cannot reach a server on this machine, and need not see the topic.
        with httpx2.stream(
            "GET", url, params=params, timeout=TIMEOUT, trust_env=bool(Endpoint(url, "").remote_host)
        ) as reply:
            if reply.status_code == 429:
                raise RateLimitedError("SearXNG is limiting requests, so wait or switch its limiter off.")
            if reply.status_code == 403:
                raise SearchError("SearXNG refuses JSON, so add json to search.formats in its settings.")
            if not reply.is_success:
                raise SearchError(f"SearXNG answered with status {reply.status_code}, so check KITH_SEARXNG_URL.")
            for chunk in reply.iter_bytes():
                if len(body := body + chunk) > MAX_BYTES or time.monotonic() > deadline:
                    raise SearchError("SearXNG's answer was too large or too slow, so check KITH_SEARXNG_URL.")
    except httpx2.RequestError as error:
        raise SearchError("SearXNG could not be reached, so check that it is running.") from error
    return body


def _plain(text: str, length: int) -> str:
    """SearXNG's JSON holds plain text, in which “a < b” is no tag."""
    return clip(storable(text), length)


def _is_web_address(url: str) -> bool:
    try:
        return bool(checked_url(url)) and url.isprintable() and len(url) <= MAX_URL and not set(url) & set("<>\\")
    except ValueError:
        return False
