from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.db import connection

from core.commands import KithCommand, Result
from core.db import backups


class Command(KithCommand):
    help = "Save everyone's data to one file. It works while Kith is running."
    takes_user = False

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("path", nargs="?", help="a file or folder; by default, backups in Kith's home")

    def prepare(self) -> None:
        if not connection.introspection.table_names():  # Any other database is saved as it stands.
            super().prepare()

    def run(self, **options: Any) -> Result:
        given = options["path"]
        if given and given.endswith("/"):  # A Path drops the slash, and a new folder would become a file.
            Path(given).expanduser().mkdir(parents=True, exist_ok=True)
        path = backups.back_up(Path(given) if given else None)
        return Result({"path": str(path)}, f"Saved {path}")
