"""What one step of an import did, so that it can be reported and undone."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, NamedTuple

from django.db.models import Model
from pydantic import Field

from core.models import User
from core.schemas import Shape
from engines.text.cleaning import clip, storable

EXAMPLES = 20


class Skipped(Shape):
    reason: str
    count: int = 0
    examples: list[str] = []


class Report(Shape):
    """Counts by kind of thing."""

    added: Counter[str] = Field(default_factory=Counter)
    changed: Counter[str] = Field(default_factory=Counter)
    already_there: Counter[str] = Field(default_factory=Counter)
    skipped: list[Skipped] = []
    # What arrived, but may not be as the person expects.
    remarks: list[Skipped] = []

    def skip(self, what: str, reason: str, count: int = 1) -> None:
        _note(self.skipped, what, reason, count)

    def remark(self, what: str, reason: str, count: int = 1) -> None:
        _note(self.remarks, what, reason, count)


def _note(entries: list[Skipped], what: str, reason: str, count: int) -> None:
    entry = _entry_for(entries, reason)
    entry.count += count
    examples = list(dict.fromkeys([*entry.examples, clip(storable(what), 140)]))
    entry.examples = examples if len(examples) <= EXAMPLES else [*examples[:EXAMPLES], "and more"]


def _entry_for(entries: list[Skipped], reason: str) -> Skipped:
    """It is added if there is none."""
    for entry in entries:
        if entry.reason == reason:
            return entry
    entries.append(Skipped(reason=reason))
    return entries[-1]


class Change(NamedTuple):
    item: Model
    before: dict[str, Any]
    after: dict[str, Any]


class Reading(NamedTuple):
    """A job that would learn from what was added, and the most model calls that it should take."""

    kind: str
    object_id: int
    at: datetime
    calls: int


@dataclass
class Ledger:
    user: User
    report: Report = field(default_factory=Report)
    # The ids that earlier steps of this import made, in this run or in one that was interrupted.
    made_earlier: Callable[[type[Model]], set[int]] = lambda model: set()
    made: list[Model] = field(default_factory=list)
    changes: list[Change] = field(default_factory=list)
    readings: list[Reading] = field(default_factory=list)
    # Rows that were there already, which must stay should the import that made them be undone.
    leaned_on: list[tuple[type[Model], int]] = field(default_factory=list)

    def added(self, items: Sequence[Model], *, counted: bool = True) -> None:
        self.made += items
        if counted:
            self.report.added.update(_kind(type(item)) for item in items)

    def found(self, model: type[Model], count: int = 1) -> None:
        if count:
            self.report.already_there[_kind(model)] += count

    def lean_on(self, model: type[Model], ids: Iterable[int]) -> None:
        self.leaned_on += [(model, pk) for pk in ids]

    def change(self, item: Model, *, counted: bool = True, **values: Any) -> None:
        """Save new values on something that was there before."""
        before, after = {}, {}
        for name, value in values.items():
            current = getattr(item, name)
            if current != value:
                before[name] = current
                after[name] = value
        if after:
            self.changes.append(Change(item, before, after))
            vars(item).update(after)
            item.save(update_fields=list(after))
        if counted:
            counts = self.report.changed if after else self.report.already_there
            counts[_kind(type(item))] += 1


# A step runs in one transaction, and running it again adds nothing.
Step = Callable[[Ledger], None]


def _kind(model: type[Model]) -> str:
    return str(model._meta.verbose_name_plural)
