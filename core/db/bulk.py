from collections.abc import Sequence

from django.db import connections
from django.db.models import Model


def copy_in(rows: Sequence[Model]) -> None:
    """Insert new rows of one model several times faster than `bulk_create`, but without learning their ids."""
    if not rows:
        return
    meta, database = rows[0]._meta, connections["default"]
    fields = [field for field in meta.concrete_fields if not field.primary_key]
    columns = ", ".join(f'"{field.column}"' for field in fields)
    with (
        database.cursor() as cursor,
        database.wrap_database_errors,
        cursor.copy(f'COPY "{meta.db_table}" ({columns}) FROM STDIN') as copy,
    ):
        for row in rows:
            values = [field.get_db_prep_save(field.pre_save(row, True), database) for field in fields]
            copy.write_row(values)
