"""The kinds of row that can hold a person's words. Each app lists its own in `forgettable.py`."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from django.db.models import Q, QuerySet
from django.utils.module_loading import autodiscover_modules

from core.models import Owned, User


@dataclass(frozen=True)
class Holder:
    kind: str
    model: type[Owned]
    # The fields whose text is searched.
    fields: tuple[str, ...]
    # Where search keeps its passages, if it does.
    indexed_as: str = ""
    spared: Q = field(default_factory=Q)
    # A row is found only if it holds all of the subject's words, and never for its meaning.
    needs_every_word: bool = False

    def rows(self, user: User) -> QuerySet[Any]:
        return self.model._base_manager.filter(user=user).exclude(self.spared)


_holders: list[Holder] = []


def register(*holders: Holder) -> None:
    _holders.extend(holders)


def all_holders() -> list[Holder]:
    autodiscover_modules("forgettable")
    return _holders


def kind_of(item: Owned) -> str:
    return next(holder.kind for holder in all_holders() if isinstance(item, holder.model))


def key_of(item: Owned) -> str:
    """How a caller names a row: `message:12`."""
    return f"{kind_of(item)}:{item.pk}"


def rows_named(user: User, keys: Iterable[str]) -> list[Owned]:
    """The person's own rows that have these keys. One that has gone is passed over."""
    ids: dict[str, list[int]] = {}
    for key in keys:
        kind, _, number = key.partition(":")
        if number.isdecimal() and len(number) < 19:
            ids.setdefault(kind, []).append(int(number))
    found: list[Owned] = []
    for holder in all_holders():
        found += holder.rows(user).filter(pk__in=ids.get(holder.kind, []))
    return found
