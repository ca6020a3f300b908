"""Turns what goes wrong on the wire into sentences. A server's own words stay out: they may quote a prompt."""

import json
import re
import time
from collections.abc import Iterator
from contextlib import contextmanager
from email.utils import mktime_tz, parsedate_tz

import httpx2
import openai

from engines.llm.endpoint import Endpoint
from engines.llm.errors import BAD_KEY, NO_CREDIT, ModelError, TooLongError, UnavailableError, unreachable

TOO_LONG = re.compile(r"context[ _](length|size|window)|maximum context|too long|exceed_context", re.IGNORECASE)
# Statuses do not tell these apart: Groq's rate limit is a 413, and Anthropic's and Gemini's faults are 400s.
RATE_LIMITED = re.compile(r"rate_limit_exceeded|tokens per minute", re.IGNORECASE)
OUT_OF_CREDIT = re.compile(r"credit balance|insufficient[ _](quota|credits|balance)|API usage limits", re.IGNORECASE)
KEY_REFUSED = re.compile(r"(valid|incorrect) API.key|API.key.(not valid|invalid|expired)", re.IGNORECASE)
# llama.cpp refuses tools, and reports a chat template's refusal, with a 500. OpenRouter refuses tools with a 404.
DISGUISED_REFUSAL = re.compile(r"tools param|support tool use|jinja|system message|roles must", re.IGNORECASE)
MINUTE, WAIT_FOR_CREDIT, LONGEST_WAIT = 60, 300, 24 * 3600


def complaint(error: openai.APIError) -> str:
    """What the server said. The library's own message leaves out the code, and all of Gemini's list of errors."""
    body = error.body
    if isinstance(body, list) and body and isinstance(body[0], dict):
        body = body[0].get("error")
    if not isinstance(body, dict):
        return str(body or error.message)
    said = []
    for name in ("message", "detail", "code", "type", "metadata"):
        if name in body:
            said.append(str(body[name]))
    return " ".join(said)


def is_too_long(error: openai.APIError) -> bool:
    if RATE_LIMITED.search(complaint(error)):
        return False
    return bool(TOO_LONG.search(complaint(error))) or getattr(error, "status_code", None) == 413


def blames_request(error: openai.APIStatusError) -> bool:
    """Whether other arguments might do."""
    return not is_too_long(error) and (
        error.status_code in (400, 422) or bool(DISGUISED_REFUSAL.search(complaint(error)))
    )


def too_slow(endpoint: Endpoint) -> UnavailableError:
    return UnavailableError(f"The model on {endpoint.name} took too long, so try again or raise KITH_MODEL_TIMEOUT.")


def not_a_model_server(endpoint: Endpoint) -> UnavailableError:
    return UnavailableError(
        f"The server on {endpoint.name} does not answer as a model server does, so check its address."
    )


@contextmanager
def explained(endpoint: Endpoint) -> Iterator[None]:
    try:
        yield
    except (openai.APITimeoutError, httpx2.TimeoutException) as error:
        raise too_slow(endpoint) from error
    except (openai.APIConnectionError, httpx2.TransportError) as error:
        raise unreachable(endpoint) from error
    except openai.APIError as error:
        raise _refusal(error, f"The model server on {endpoint.name}", endpoint.model) from None
    except json.JSONDecodeError:
        raise not_a_model_server(endpoint) from None


def _refusal(error: openai.APIError, server: str, model: str) -> ModelError:
    if is_too_long(error):
        return TooLongError("That is too long for the model, so shorten it or correct KITH_MODEL_CONTEXT.")
    if not isinstance(error, openai.APIStatusError):
        return UnavailableError(f"{server} failed in mid-reply, so try again.")
    if error.status_code == 402 or OUT_OF_CREDIT.search(complaint(error)):
        return UnavailableError(f"{server} {NO_CREDIT}", WAIT_FOR_CREDIT)
    if error.status_code in (401, 403) or KEY_REFUSED.search(complaint(error)):
        return UnavailableError(f"{server} {BAD_KEY}")
    match error.status_code:
        case 404 if not model:
            return UnavailableError(f"{server} has nothing at that address, so check it (most end in /v1).")
        case 404:
            return UnavailableError(
                f"{server} has no model “{model}” at that address, so check both (addresses usually end in /v1)."
            )
        case 413:
            return UnavailableError(
                f"{server} allows only so many tokens a minute, so wait a little or lower KITH_MODEL_CONTEXT.",
                _wait(error) or MINUTE,
            )
        case 429:
            return UnavailableError(
                f"{server} is limiting requests, so wait a little or check the account's quota.", _wait(error)
            )
        case status if status >= 500 or status == 408:
            return UnavailableError(f"{server} failed with error {status}, so try again.", _wait(error))
        case status:
            return ModelError(f"{server} refused the request with error {status}, so look at its log.")


def _wait(error: openai.APIStatusError) -> float | None:
    """Retry-After is a number of seconds or a date."""
    value = error.response.headers.get("retry-after", "")
    if re.fullmatch(r"[0-9]+(\.[0-9]+)?", value):
        seconds = float(value)
    else:
        try:
            seconds = mktime_tz(date) - time.time() if (date := parsedate_tz(value)) else 0
        except (ValueError, OverflowError):  # No calendar has that day.
            return None
    return min(seconds, LONGEST_WAIT) if seconds > 0 else None
