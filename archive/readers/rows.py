"""The rows of a Kith archive, checked against the models that they are for."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from math import isfinite
from typing import Any

from django.core.exceptions import ValidationError
from django.db.models import Field, Model

from archive import layout
from archive.bundles import File
from archive.readers import jsonstream
from core.errors import InvalidError
from core.transfer.tables import Table


@dataclass(frozen=True)
class Row:
    """`references` gives, for a field's name, the model and number of the row that it names."""

    values: dict[str, Any] = field(default_factory=dict)
    references: dict[str, tuple[type[Model], int]] = field(default_factory=dict)


def read(table: Table, file: File, counts: Mapping[str, int]) -> Iterator[Row]:
    keys, number = layout.keys_of(table), 0
    columns = [(keys[column.name], column, table.target(column)) for column in table.fields]
    for number, given in enumerate(jsonstream.items(file, "item"), 1):
        row, name = Row(), "id"
        try:
            if given["id"] != number:
                raise ValueError
            for name, column, target in columns:
                if name not in given and (column.has_default() or column.blank or column.null):
                    continue  # The archive is older than the field.
                if given[name] is None and column.null:
                    row.values[column.attname] = None
                elif target is None:
                    row.values[column.attname] = _value(column, given[name])
                elif given[name] != 0 or column.is_relation:
                    row.references[column.name] = _reference(layout.BY_MODEL[target], given[name], counts)
            for pointer in table.pointers:
                name = keys[pointer.name]
                if to := given[name]:
                    row.references[pointer.name] = _reference(layout.BY_NAME[to["table"]], to["id"], counts)
        except (ValidationError, LookupError, TypeError, ValueError, OverflowError):
            raise InvalidError(f"Row {number} of {file.path} has no usable “{name}”, so export it again.") from None
        yield row
    if number != counts[table.name]:
        raise InvalidError(f"{file.path} holds {number} rows and should hold {counts[table.name]}, so export it again.")


def _value(column: Field[Any, Any], given: object) -> object:
    value = column.to_python(given)
    if value is None or (isinstance(value, float) and not isfinite(value)):
        raise ValueError
    if isinstance(value, datetime) and not (value.tzinfo and 1 < value.year < 9999):
        raise ValueError
    if column.choices and value != "" and value not in dict(column.flatchoices):
        raise ValueError
    column.run_validators(value)
    return value


def _reference(table: Table, number: object, counts: Mapping[str, int]) -> tuple[type[Model], int]:
    if not isinstance(number, int) or not 1 <= number <= counts[table.name]:
        raise ValueError
    return table.model, number
