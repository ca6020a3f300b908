"""Importing a Kith archive, into an empty account or on top of what is there."""

import hashlib
from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from itertools import islice
from typing import Any

from django.contrib.contenttypes.models import ContentType
from django.db import DataError, IntegrityError
from django.db.models import Model, prefetch_related_objects

from archive import layout
from archive.bundles import File
from archive.readers import jsonstream, rows, threads
from archive.readers.threads import Skip
from core.errors import InvalidError
from core.models import Message, Searchable
from core.search.indexing import index
from core.transfer.ledger import Ledger, Step
from core.transfer.tables import Table

BATCH = 300


def steps(files: list[File]) -> Iterator[Step]:
    manifest = layout.Manifest.read(jsonstream.whole(files[0]))
    if manifest.format != layout.FORMAT:
        raise InvalidError("Its kith.json is not that of a Kith archive, so check that it is the right file.")
    if not 1 <= manifest.version <= layout.VERSION:
        raise InvalidError(f"The archive is of version {manifest.version}, so update Kith to import it.")
    for name in manifest.rows.keys() - layout.BY_NAME.keys():
        yield Skip(name, "This Kith does not know these rows; a newer one may.", manifest.rows[name])
    named = {file.name: file for file in files}
    restorer = _Restorer()
    counts = {name: manifest.rows.get(name, 0) for name in layout.BY_NAME}
    for table in layout.TABLES:
        if not counts[table.name]:
            continue
        if (file := named.get(f"{table.name}.json")) is None:
            raise InvalidError(f"The archive lacks {layout.path_of(table)}, so export it again.")
        found = rows.read(table, file, counts)
        while batch := list(islice(found, BATCH)):
            yield partial(restorer.store, table, batch)
    for table in layout.TABLES:
        if issubclass(table.model, Searchable) or _refers_to_itself(table):
            for start in range(0, counts[table.name], BATCH):
                yield partial(restorer.finish, table, start)
    for start in range(0, len(manifest.unlearned), BATCH):
        yield partial(restorer.learn_later, manifest.unlearned[start : start + BATCH])
    for part in layout.PARTS:
        yield part.after_import


class _Restorer:
    """Resuming calls every step again, which finds the same rows and so rebuilds what is held here."""

    def __init__(self) -> None:
        # Our id for each of the archive's rows, or None where it was left out.
        self._ids: defaultdict[type[Model], list[int | None]] = defaultdict(list)
        self._made: dict[type[Model], set[int]] = {}
        self._unmatched: dict[bytes, list[int]] = {}
        # References within a table may point ahead, so they wait until all of it is stored.
        self._waiting: defaultdict[tuple[type[Model], int], dict[str, int]] = defaultdict(dict)

    def store(self, table: Table, batch: list[rows.Row], ledger: Ledger) -> None:
        if table.model not in self._made:
            self._begin(table, ledger)
        try:
            items = [self._place(table, row, ledger) for row in batch]
            unsaved = []
            for item in items:
                if item and item.pk is None:
                    unsaved.append(item)
            new = table.model._base_manager.bulk_create(unsaved)
        except (ValueError, TypeError, IntegrityError, DataError):
            raise InvalidError(
                f"The rows of {layout.path_of(table)} do not fit together, so export it again."
            ) from None
        ledger.added(new, counted=_is_counted(table))
        self._made[table.model].update(item.pk for item in new)
        for row, item in zip(batch, items, strict=True):
            self._ids[table.model].append(item.pk if item else None)
            for name, (model, number) in row.references.items():
                if item and model is table.model:
                    self._waiting[model, item.pk][f"{name}_id"] = number

    def finish(self, table: Table, start: int, ledger: Ledger) -> None:
        """Tie the new rows to one another, and index them."""
        model, ids = table.model, self._ids[table.model]
        made = self._made[model].intersection(ids[start : start + BATCH])
        items = list(table.rows(ledger.user).filter(pk__in=made))
        linked = []
        columns = set()
        for item in items:
            if link := self._waiting.get((model, item.pk)):
                linked.append(item)
                for name, number in link.items():
                    vars(item)[name] = ids[number - 1]
                    columns.add(name)
        if linked:
            model._base_manager.bulk_update(linked, columns)
        if issubclass(model, Searchable):
            if hasattr(model, "conversation"):
                prefetch_related_objects(items, "conversation")
            index(ledger.user, items)

    def learn_later(self, numbers: list[int], ledger: Ledger) -> None:
        ids = []
        for number in numbers:
            if 1 <= number <= len(self._ids[Message]):
                ids.append(self._ids[Message][number - 1])
        arrived = self._made.get(Message, set()).intersection(ids)
        threads.learn_later(ledger, Message.objects.by_person().usable().filter(pk__in=arrived))

    def _begin(self, table: Table, ledger: Ledger) -> None:
        self._made[table.model], self._unmatched = ledger.made_earlier(table.model), {}
        for item in table.rows(ledger.user).reverse().iterator():
            self._unmatched.setdefault(_key(table, item), []).append(item.pk)

    def _place(self, table: Table, row: rows.Row, ledger: Ledger) -> Model | None:
        """An unsaved row, or one with the id of its match. None if what it is a part of was here already."""
        item = table.model(**row.values)
        if hasattr(table.model, "user"):
            item.user = ledger.user  # type: ignore[attr-defined]
        for name, (model, number) in row.references.items():
            if model is not table.model:
                pk = self._ids[model][number - 1] if number <= len(self._ids[model]) else None
                if name == table.part_of and pk not in self._made.get(model, ()):
                    return None
                vars(item).update(_columns(table, name, model, pk))
        table.adjust(item)
        # Each row here matches one of the archive's, so that true twins both arrive.
        if matches := self._unmatched.get(_key(table, item)):
            item.pk = matches.pop()
            self._merge(table, item, ledger)
        return item

    def _merge(self, table: Table, item: Model, ledger: Ledger) -> None:
        if table.gives_way and item.pk not in self._made[table.model]:
            ours = table.model._base_manager.get(pk=item.pk)
            if table.gives_way(ours):
                values = {}
                for column in table.fields:
                    if not table.target(column):
                        values[column.attname] = getattr(item, column.attname)
                ledger.change(ours, **values)
                return
        ledger.found(table.model, int(_is_counted(table)))
        ledger.lean_on(table.model, [item.pk])


def _columns(table: Table, name: str, model: type[Model], pk: int | None) -> dict[str, Any]:
    for pointer in table.pointers:
        if pointer.name == name:
            return {f"{pointer.ct_field}_id": ContentType.objects.get_for_model(model).pk, pointer.fk_field: pk}
    return {name if name in table.marks else f"{name}_id": pk}


def _key(table: Table, item: Model) -> bytes:
    return hashlib.blake2b(repr(table.key(item)).encode(), digest_size=16).digest()


def _refers_to_itself(table: Table) -> bool:
    return any(table.target(column) is table.model for column in table.fields)


def _is_counted(table: Table) -> bool:
    """Rows that only tie others together would crowd the report."""
    return hasattr(table.model, "user")
