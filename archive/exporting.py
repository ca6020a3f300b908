"""Everything about one person, as a zip of JSON with readable Markdown."""

import json
import zipfile
from bisect import bisect_right
from collections.abc import Iterator
from typing import IO, Any

from django.contrib.contenttypes.models import ContentType
from django.db import connection, transaction
from django.db.models import Model
from django.utils import timezone
from pydantic_core import to_json

from archive import layout
from archive.bundles import MANIFEST
from archive.models import Format, Lesson
from core import audit
from core.models import Job, Message, User
from core.transfer.tables import Table
from interests import files

FILE_NAMES = {Format.KITH: "kith.zip", Format.INTERESTS: "user-interests.md", Format.GRAPH: "interest-graph.json"}
README = """# Your Kith archive

The Markdown files are for reading. `data/` holds everything in full, and `kith.json` says what is there.
To bring it into another Kith, upload the zip there or run `kith import` on it.
"""

Ids = dict[type[Model], list[int]]


def export(user: User, kind: Format, target: IO[bytes]) -> None:
    outermost = not connection.in_atomic_block
    with transaction.atomic():
        if outermost:  # One moment's view of every table, without holding up the chat.
            connection.cursor().execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ")
        if kind == Format.INTERESTS:
            target.write(files.listing_of(user).encode())
        elif kind == Format.GRAPH:
            target.write(to_json(files.graph_of(user), indent=2) + b"\n")
        else:
            _write_archive(user, target)
    audit.record("exported", user, actor="person", format=kind.value)


def _write_archive(user: User, target: IO[bytes]) -> None:
    ids = {}
    for table in layout.TABLES:
        ids[table.model] = list(table.rows(user).values_list("pk", flat=True))
    counts = dict.fromkeys(layout.BY_NAME, 0)
    with zipfile.ZipFile(target, "w", zipfile.ZIP_DEFLATED) as archive:
        for table in layout.TABLES:
            member = zipfile.ZipInfo(layout.path_of(table), timezone.now().timetuple()[:6])
            member.compress_type, member.external_attr = zipfile.ZIP_DEFLATED, 0o600 << 16
            with archive.open(member, "w", force_zip64=True) as file:
                file.write(b"[")
                for number, row in enumerate(_rows(table, user, ids), 1):
                    file.write(b"\n" if number == 1 else b",\n")
                    file.write(to_json({"id": number, **row}))
                    counts[table.name] = number
                file.write(b"\n]\n")
        for part in layout.PARTS:
            for path, text in part.pages(user):
                archive.writestr(path, f"{text.rstrip()}\n")
        manifest = {"format": layout.FORMAT, "version": layout.VERSION, "exportedAt": timezone.now().isoformat()}
        contents = {"rows": counts, "unlearned": _unlearned(user, ids[Message])}
        archive.writestr(MANIFEST, json.dumps({**manifest, **contents}, indent=2))
        archive.writestr("README.md", README)


def _unlearned(user: User, message_ids: list[int]) -> list[int]:
    held = Lesson.objects.filter(batch__user=user, kind="facts", held=True)
    queued = Job.objects.filter(user=user, kind="facts")
    waiting = {*held.values_list("object_id", flat=True), *queued.values_list("object_id", flat=True)}
    return [number for number, pk in enumerate(message_ids, 1) if pk in waiting]


def _rows(table: Table, user: User, ids: Ids) -> Iterator[dict[str, Any]]:
    """Rows are numbered from 1 in each table, so that the database's own ids stay out of the archive."""
    keys = layout.keys_of(table)
    for item in table.rows(user).iterator(500):
        row = {}
        for column in table.fields:
            value = getattr(item, column.attname)
            if (target := table.target(column)) and value is not None:
                value = bisect_right(ids[target], value)
            row[keys[column.name]] = value
        try:
            for pointer in table.pointers:
                row[keys[pointer.name]] = _pointer(item, pointer.ct_field, pointer.fk_field, ids)
        except LookupError:  # What it pointed at is gone.
            continue
        yield row


def _pointer(item: Model, type_field: str, id_field: str, ids: Ids) -> dict[str, Any] | None:
    if (pk := getattr(item, id_field)) is None:
        return None
    model: Any = ContentType.objects.get_for_id(getattr(item, f"{type_field}_id")).model_class()
    number = bisect_right(ids[model], pk)
    if ids[model][number - 1] != pk:
        raise LookupError
    return {"table": layout.BY_MODEL[model].name, "id": number}
