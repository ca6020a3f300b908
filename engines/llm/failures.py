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
from engines.llm.errors import ModelError, TooLongError, UnavailableError

TOO_LONG = re.compile(r"context[ _](length|size|window)|maximum context|too long|exceed_context", re.IGNORECASE)
LONGEST_WAIT = 24 * 3600


def is_too_long(error: openai.APIError) -> bool:
    return bool(TOO_LONG.search(error.message)) or getattr(error, "status_code", None) == 413


def blames_request(error: openai.APIStatusError) -> bool:
    """Whether other arguments might do. llama.cpp refuses `tools` with a 500."""
    return not is_too_long(error) and (error.status_code in (400, 422) or "tools param" in error.message)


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
        raise UnavailableError(
            f"The model server on {endpoint.name} could not be reached, so check that it is running."
        ) from error
    except openai.APIError as error:
        raise _refusal(error, f"The model server on {endpoint.name}", endpoint.model) from None
    except json.JSONDecodeError:
        raise not_a_model_server(endpoint) from None


def _refusal(error: openai.APIError, server: str, model: str) -> ModelError:
    if is_too_long(error):
        return TooLongError("That is too long for the model, so shorten it or correct KITH_MODEL_CONTEXT.")
    if not isinstance(error, openai.APIStatusError):
        return UnavailableError(f"{server} failed in mid-reply, so try again.")
    match error.status_code:
        case 401 | 403:
            return UnavailableError(f"{server} refused the API key, so check the key.")
        case 404:
            return UnavailableError(
                f"{server} has no model “{model}” at that address, so check both (addresses usually end in /v1)."
            )
        case 402 | 429:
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
