"""PostgreSQL's advisory locks. They hold across machines, and are released when their holder dies."""

import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress

from django.db import Error, connection


@contextmanager
def advisory_lock(name: str, *, wait: bool = False) -> Iterator[bool]:
    """Yield whether the lock was taken."""
    taken = _call("pg_advisory_lock" if wait else "pg_try_advisory_lock", name) or wait
    try:
        yield taken
    finally:
        if taken:
            with suppress(Error):  # A lost connection has released it already.
                _call("pg_advisory_unlock", name)


def lock_until_commit(name: str) -> None:
    _call("pg_advisory_xact_lock", name)


def lock_all_until_commit(names: Iterable[str]) -> None:
    """Always in one order, so that two callers cannot each wait for the other."""
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_advisory_xact_lock(key) FROM unnest(%s::bigint[]) AS key", [sorted(map(_key, names))])


def taken_by_anyone(names: Iterable[str]) -> set[str]:
    by_key = {_key(name): name for name in names}
    with connection.cursor() as cursor:
        cursor.execute(
            "SELECT classid::bigint << 32 | objid::bigint FROM pg_locks WHERE locktype = 'advisory' AND granted"
            " AND database = (SELECT oid FROM pg_database WHERE datname = current_database())"
        )
        taken = set()
        for (key,) in cursor.fetchall():
            if key in by_key:
                taken.add(by_key[key])
        return taken


def _call(function: str, name: str) -> bool:
    with connection.cursor() as cursor:
        cursor.execute(f"SELECT {function}(%s::bigint)", [_key(name)])
        return cursor.fetchone()[0] is True


def _key(name: str) -> int:
    kind, _, identifier = name.rpartition(":")
    return zlib.crc32(kind.encode()) << 31 ^ (int(identifier) if identifier.isdecimal() else zlib.crc32(name.encode()))
