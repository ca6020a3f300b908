"""PostgreSQL's advisory locks. They hold across machines, and are released when their holder dies."""

import zlib
from collections.abc import Iterator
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


def _call(function: str, name: str) -> bool:
    kind, _, identifier = name.rpartition(":")
    key = zlib.crc32(kind.encode()) << 31 ^ (int(identifier) if identifier.isdecimal() else zlib.crc32(name.encode()))
    with connection.cursor() as cursor:
        cursor.execute(f"SELECT {function}(%s::bigint)", [key])
        return cursor.fetchone()[0] is True
