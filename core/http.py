from collections.abc import Container, Iterable
from typing import Any, TypeVar

from django.db.models import Model, QuerySet
from django.http import HttpRequest, QueryDict
from django_htmx.middleware import HtmxDetails

from core.errors import ForbiddenError, InvalidError, NotFoundError, TooLargeError, TooManyError
from core.models import User
from engines.errors import KithError

M = TypeVar("M", bound=Model)

STATUSES = {TooLargeError: 413, InvalidError: 422, NotFoundError: 404, ForbiddenError: 403, TooManyError: 429}


class Request(HttpRequest):
    """A request of someone who is signed in."""

    user: User
    htmx: HtmxDetails


def status_of(error: KithError) -> int:
    """Whatever is not the caller's fault is the model's or the setup's, and may pass."""
    for kind, status in STATUSES.items():
        if isinstance(error, kind):
            return status
    return 503


def owned(source: type[M] | QuerySet[M], user: User, **lookup: Any) -> M:
    """One of the person's own objects. Someone else's is as absent as one that does not exist."""
    objects = source if isinstance(source, QuerySet) else source._default_manager.all()
    try:
        found = objects.filter(user=user, **lookup).first()
    except ValueError:  # Not a value that the field can hold.
        found = None
    if found is None:
        raise NotFoundError(f"There is no such {objects.model._meta.verbose_name}, so check its id.")
    return found


def number(data: QueryDict, name: str, allowed: Container[int] = range(2**63), default: int | None = None) -> int:
    try:
        value = int(data.get(name) or (default if default is not None else ""))
    except ValueError:
        value = None
    if value is None or value not in allowed:
        raise InvalidError(f"The request has no usable “{name}”, so reload the page and try again.")
    return value


def numbers(values: Iterable[str]) -> list[int]:
    """Those of the values that can be ids."""
    ids = []
    for value in values:
        if value.isdecimal() and len(value) < 18:
            ids.append(int(value))
    return ids
