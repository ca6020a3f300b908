"""Whole-database backups, made with PostgreSQL's own programs."""

import os
import subprocess
import tempfile
from pathlib import Path

from django.conf import settings
from django.db import connection
from django.utils import timezone

from core.db.base import cluster
from engines import progress
from engines.errors import KithError

MAGIC = b"PGDMP"


def back_up(path: Path | None = None) -> Path:
    """A consistent copy, even while Kith runs. It appears whole or not at all, readable by its owner alone."""
    # To the microsecond, since a restore makes two within a second, and must not write over the one it reads.
    name = f"kith-{timezone.now():%Y%m%d-%H%M%S-%f}.dump"
    path = path.expanduser().resolve() if path else settings.KITH_HOME / "backups" / name
    path = path / name if path.is_dir() else path
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent) as folder, progress.step("Backing up"):
        draft = Path(folder) / name
        _run("pg_dump", "--format=custom", "--schema=public", f"--file={draft}")
        draft.chmod(0o600)
        return draft.replace(path)


def restore(path: Path) -> Path:
    """Replace all the data, in one transaction. Returns a backup of what was there."""
    with path.expanduser().open("rb") as file:
        if file.read(len(MAGIC)) != MAGIC:
            raise KithError(f"{path} is not a file from `kith backup`; an export goes to `kith import`.")
    with tempfile.TemporaryDirectory(dir=settings.KITH_HOME) as folder, progress.step("Restoring"):
        script = Path(folder) / "restore.sql"
        _run(
            "pg_restore",
            "--no-owner",
            "--no-privileges",
            "--schema=public",
            f"--file={script}",
            str(path.expanduser()),
        )
        before = back_up()
        # Every table goes, so that an older backup is then migrated like any older database.
        tables = ", ".join(map(connection.ops.quote_name, connection.introspection.table_names()))
        _run(
            "psql",
            "-X",
            "--single-transaction",
            "--set=ON_ERROR_STOP=1",
            f"--command=DROP TABLE {tables} CASCADE",
            f"--file={script}",
        )
    return before


def _run(program: str, *arguments: str) -> None:
    connection.ensure_connection()
    names = {
        "PGHOST": "HOST",
        "PGPORT": "PORT",
        "PGUSER": "USER",
        "PGPASSWORD": "PASSWORD",
        "PGDATABASE": "NAME",
    }
    login = {}
    for variable, key in names.items():
        if connection.settings_dict[key]:
            login[variable] = str(connection.settings_dict[key])
    for key, value in connection.settings_dict["OPTIONS"].items():
        if key in ("host", "sslmode", "sslrootcert", "sslcert", "sslkey"):
            login[f"PG{key.upper()}"] = value
    done = subprocess.run(
        [cluster().programs() / program, *arguments], env=os.environ | login, capture_output=True, text=True
    )
    if done.returncode:
        reason = (done.stderr.strip().splitlines() or ["no reason given"])[0].rpartition("error: ")[2]
        raise KithError(
            f"{program} failed ({reason}), and nothing was changed; check the file and the free disk space."
        )
