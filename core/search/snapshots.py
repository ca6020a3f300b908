"""This process's snapshots, kept level with the database."""

import threading
from collections import OrderedDict
from typing import Any

import numpy as np
import psycopg
from django.conf import settings
from django.db import connection, transaction

from core.search.snapshot import PassageRow, Snapshot
from core.search.subjects import Subjects

MAX_BYTES = 400_000_000

_snapshots: OrderedDict[tuple[int, str], Snapshot] = OrderedDict()
_lock = threading.Lock()

# By hand for the sake of the binary protocol, which reads vectors several times faster than the ORM can.
CHANGES = """
    SELECT id, project_id, thread, at, speaker, terms, CASE WHEN embedding_model = %s THEN halfvec_send(embedding) END
    FROM core_passage WHERE user_id = %s AND kind = %s AND revision > %s AND revision <= %s
"""


def revision_of(user_id: int) -> int:
    rows = _fetch("SELECT revision FROM core_indexstate WHERE user_id = %s", user_id)
    return int(rows[0][0]) if rows else 0


def current(user_id: int, kind: str, revision: int, subjects: Subjects | None) -> Snapshot:
    """The snapshot as of `revision`. It may still list passages that have been deleted."""
    snapshot = _snapshots.get((user_id, kind))
    if (
        snapshot is None
        or snapshot.subjects is not subjects
        or snapshot.revision > revision
        or _is_mostly_dead(snapshot)
    ):
        snapshot = Snapshot(subjects)
    if snapshot.revision < revision:
        model = settings.KITH_EMBEDDING_MODEL if subjects else None
        rows = _fetch(CHANGES, model, user_id, kind, snapshot.revision, revision)
        snapshot = snapshot.extended([PassageRow(*row) for row in rows], revision)
    _keep((user_id, kind), snapshot)
    return snapshot


def swept(user_id: int, kind: str, snapshot: Snapshot) -> Snapshot:
    """Without the passages that have been deleted."""
    rows = _fetch("SELECT id FROM core_passage WHERE user_id = %s AND kind = %s", user_id, kind)
    snapshot = snapshot.keeping(np.isin(snapshot.ids, [row[0] for row in rows]))
    _keep((user_id, kind), snapshot)
    return snapshot


def _fetch(sql: str, *values: object) -> list[tuple[Any, ...]]:
    # Django's own cursor comes first, since it opens the connection or replaces a broken one.
    with connection.cursor(), connection.wrap_database_errors, psycopg.Cursor(connection.connection) as cursor:
        return cursor.execute(sql, values, binary=True, prepare=False).fetchall()


def _is_mostly_dead(snapshot: Snapshot) -> bool:
    return bool(np.count_nonzero(snapshot.alive) < 0.7 * len(snapshot.alive))


def _keep(key: tuple[int, str], snapshot: Snapshot) -> None:
    # What was read inside a transaction may yet be rolled back.
    transaction.on_commit(lambda: _share(key, snapshot))


def _share(key: tuple[int, str], snapshot: Snapshot) -> None:
    with _lock:
        changed = _snapshots.get(key) is not snapshot
        _snapshots[key] = snapshot
        _snapshots.move_to_end(key)
        while changed and len(_snapshots) > 4 and sum(each.size for each in _snapshots.values()) > MAX_BYTES:
            _snapshots.popitem(last=False)
