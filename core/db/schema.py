from django.core.management import call_command
from django.db import DatabaseError, connection
from django.db.migrations.executor import MigrationExecutor

from core.db.backups import back_up
from core.db.locks import advisory_lock
from engines import progress
from engines.errors import KithError


def migrate_if_needed() -> None:
    """Any command may be the first to run after an upgrade, so the backup is made here."""
    if is_behind():
        with advisory_lock("migrate", wait=True):
            if is_behind():
                if connection.settings_dict["ENGINE"] == "core.db" and connection.introspection.table_names():
                    back_up()
                with progress.step("Preparing the database"):
                    _require_pgvector()
                    call_command("migrate", verbosity=0, skip_checks=True)


def is_behind() -> bool:
    executor = MigrationExecutor(connection)
    return bool(executor.migration_plan(executor.loader.graph.leaf_nodes()))


def _require_pgvector() -> None:
    try:
        with connection.cursor() as cursor:
            cursor.execute("CREATE EXTENSION IF NOT EXISTS vector; SELECT '[1]'::halfvec")
    except DatabaseError:
        raise KithError(
            "The database lacks pgvector 0.7 or later, so install it and have an administrator "
            "run CREATE EXTENSION vector."
        ) from None
