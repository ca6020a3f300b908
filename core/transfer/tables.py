"""How an app describes its part of a person's archive."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from django.contrib.contenttypes.fields import GenericForeignKey
from django.db.models import Field, Model, Q, QuerySet

from core.models import User
from core.transfer.ledger import Step


@dataclass(frozen=True, eq=False)
class Table:
    """A model's rows. Every field needs a key in `archive.keys` unless it is omitted, so none is left behind."""

    name: str
    model: type[Model]
    # Tells whether a row is already there. The default suits settings, of which a person has one row.
    key: Callable[[Any], object] = lambda row: None
    omit: Sequence[str] = ()
    owned_by: Callable[[User], Q] = lambda user: Q(user=user)
    # Whether a row that is already there gives way to the archive's.
    gives_way: Callable[[Any], bool] | None = None
    # Checks or corrects an arriving row. It may raise ValueError.
    adjust: Callable[[Any], object] = lambda row: None
    # A reference: the row is added only along with what it points at.
    part_of: str = ""
    # Number fields that mean "up to this row" of another model.
    marks: Mapping[str, type[Model]] = field(default_factory=dict)

    def rows(self, user: User) -> QuerySet[Any]:
        return self.model._base_manager.filter(self.owned_by(user)).order_by("pk")

    @cached_property
    def pointers(self) -> list[GenericForeignKey]:
        return [each for each in self.model._meta.private_fields if isinstance(each, GenericForeignKey)]

    @cached_property
    def fields(self) -> list[Field[Any, Any]]:
        left_out = ["id", "user", *self.omit]
        for pointer in self.pointers:
            left_out += [pointer.ct_field, pointer.fk_field]
        return [column for column in self.model._meta.fields if column.name not in left_out]

    def target(self, column: Field[Any, Any]) -> type[Model] | None:
        """The model whose row a field names, if it does."""
        return column.related_model if isinstance(column.related_model, type) else self.marks.get(column.name)


@dataclass(frozen=True)
class Part:
    """Tables come after those that they refer to. `pages` gives paths and their Markdown."""

    tables: Sequence[Table]
    pages: Callable[[User], Iterator[tuple[str, str]]]
    after_import: Step = lambda ledger: None


def always(row: object) -> bool:
    return True
