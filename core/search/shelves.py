"""This process's shelves, kept level with the database."""

import threading
from collections import OrderedDict
from collections.abc import Iterable

import psycopg
from django.conf import settings
from django.db import connection

from core.search.shelf import Row, Shelf

MAX_BYTES = 400_000_000

_shelves: OrderedDict[tuple[int, str, str], Shelf] = OrderedDict()
_lock = threading.Lock()

# By hand for the sake of the binary protocol, which reads vectors several times faster than the ORM can.
CHANGES = """
    SELECT id, project_id, thread, at, speaker, terms, CASE WHEN embedding_model = %s THEN halfvec_send(embedding) END
    FROM core_passage WHERE user_id = %s AND kind = %s AND revision > %s AND revision <= %s ORDER BY id
"""


def current(user_id: int, kind: str, revision: int, dimension: int) -> Shelf:
    """The shelf as of `revision`. A `dimension` of 0 leaves out the vectors."""
    model = settings.KITH_EMBEDDING_MODEL if dimension else None
    key = user_id, kind, settings.KITH_EMBEDDING_MODEL
    shelf = _shelves.get(key)
    if shelf is None or shelf.dimension != dimension or shelf.revision > revision or _is_mostly_dead(shelf):
        shelf = Shelf(dimension)
    if shelf.revision < revision:
        connection.ensure_connection()
        with connection.wrap_database_errors, psycopg.Cursor(connection.connection) as cursor:
            cursor.execute(CHANGES, [model, user_id, kind, shelf.revision, revision], binary=True, prepare=False)
            shelf = shelf.extended([Row(*row) for row in cursor.fetchall()], revision)
    _keep(key, shelf)
    return shelf


def discard(user_id: int, ids: Iterable[int]) -> None:
    """Strike out passages that turned out to have been deleted."""
    with _lock:
        for key in [key for key in _shelves if key[0] == user_id]:
            _shelves[key] = _shelves[key].without(ids)


def _is_mostly_dead(shelf: Shelf) -> bool:
    return bool(shelf.alive.sum() < 0.7 * len(shelf.alive))


def _keep(key: tuple[int, str, str], shelf: Shelf) -> None:
    with _lock:
        changed = _shelves.get(key) is not shelf
        _shelves[key] = shelf
        _shelves.move_to_end(key)
        while changed and len(_shelves) > 4 and sum(each.size for each in _shelves.values()) > MAX_BYTES:
            _shelves.popitem(last=False)
