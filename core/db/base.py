"""The PostgreSQL backend for Kith's private cluster. Connecting starts it, so every Django command works."""

from functools import cache
from typing import Any

import psycopg
from django.conf import settings
from django.db.backends.postgresql import base

from engines import postgres


@cache
def cluster() -> postgres.Cluster:
    return postgres.Cluster(settings.KITH_HOME, settings.KITH_CACHE)


class DatabaseWrapper(base.DatabaseWrapper):
    def __init__(self, settings_dict: dict[str, Any], alias: str = "default") -> None:
        settings_dict.update(HOST=str(cluster().sockets), PORT=5432, USER=postgres.USER)
        super().__init__(settings_dict, alias)

    def get_new_connection(self, conn_params: dict[str, Any]) -> psycopg.Connection[Any]:
        cluster().join()
        return super().get_new_connection(conn_params)  # type: ignore[no-any-return]
