"""This process's shelves, kept level with the database."""

import threading
from collections import OrderedDict
from typing import Any

import numpy as np
import psycopg
from django.conf import settings
from django.db import connection, transaction

from core.search.shelf import Row, Shelf
from core.search.subjects import Subjects

MAX_BYTES = 400_000_000

_shelves: OrderedDict[tuple[int, str], Shelf] = OrderedDict()
_lock = threading.Lock()

# By hand for the sake of the binary protocol, which reads vectors several times faster than the ORM can.
CHANGES = """
    SELECT id, project_id, thread, at, speaker, terms, CASE WHEN embedding_model = %s THEN halfvec_send(embedding) END
    FROM core_passage WHERE user_id = %s AND kind = %s AND revision > %s AND revision <= %s
"""


def revision_of(user_id: int) -> int:
    rows = _fetch("SELECT revision FROM core_indexstate WHERE user_id = %s", user_id)
    return int(rows[0][0]) if rows else 0


def current(user_id: int, kind: str, revision: int, subjects: Subjects | None) -> Shelf:
    """The shelf as of `revision`. It may still list passages that have been deleted."""
    shelf = _shelves.get((user_id, kind))
    if shelf is None or shelf.subjects is not subjects or shelf.revision > revision or _is_mostly_dead(shelf):
        shelf = Shelf(subjects)
    if shelf.revision < revision:
        model = settings.KITH_EMBEDDING_MODEL if subjects else None
        rows = _fetch(CHANGES, model, user_id, kind, shelf.revision, revision)
        shelf = shelf.extended([Row(*row) for row in rows], revision)
    _keep((user_id, kind), shelf)
    return shelf


def swept(user_id: int, kind: str, shelf: Shelf) -> Shelf:
    """Without the passages that have been deleted."""
    rows = _fetch("SELECT id FROM core_passage WHERE user_id = %s AND kind = %s", user_id, kind)
    shelf = shelf.keeping(np.isin(shelf.ids, [row[0] for row in rows]))
    _keep((user_id, kind), shelf)
    return shelf


def _fetch(sql: str, *values: object) -> list[tuple[Any, ...]]:
    # Django's own cursor comes first, since it opens the connection or replaces a broken one.
    with connection.cursor(), connection.wrap_database_errors, psycopg.Cursor(connection.connection) as cursor:
        return cursor.execute(sql, values, binary=True, prepare=False).fetchall()


def _is_mostly_dead(shelf: Shelf) -> bool:
    return bool(np.count_nonzero(shelf.alive) < 0.7 * len(shelf.alive))


def _keep(key: tuple[int, str], shelf: Shelf) -> None:
    # What was read inside a transaction may yet be rolled back.
    transaction.on_commit(lambda: _share(key, shelf))


def _share(key: tuple[int, str], shelf: Shelf) -> None:
    with _lock:
        changed = _shelves.get(key) is not shelf
        _shelves[key] = shelf
        _shelves.move_to_end(key)
        while changed and len(_shelves) > 4 and sum(each.size for each in _shelves.values()) > MAX_BYTES:
            _shelves.popitem(last=False)
