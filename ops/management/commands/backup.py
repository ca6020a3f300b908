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
        parser.add_argument("path", nargs="?", type=Path, help="a file or folder; by default, backups in Kith's home")

    def prepare(self) -> None:
        if not connection.introspection.table_names():  # Any other database is saved as it stands.
            super().prepare()

    def run(self, **options: Any) -> Result:
        path = backups.back_up(options["path"])
        return Result({"path": str(path)}, f"Saved {path}")
