from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from core.commands import KithCommand, Result
from core.db import backups
from core.db.schema import migrate_if_needed
from engines.errors import KithError
from engines.locks import is_held
from ops.children import halves_lock, supervisor_lock


class Command(KithCommand):
    help = "Replace everyone's data with a backup. What was there is backed up first."
    takes_user = False

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("path", type=Path, help="a file from `kith backup`")
        parser.add_argument("--yes", action="store_true", help="accepted for scripts; nothing is asked")

    def run(self, **options: Any) -> Result:
        if is_held(supervisor_lock()) or is_held(halves_lock()):
            raise KithError("Kith is running, so stop it before you restore.")
        before = backups.restore(options["path"])
        migrate_if_needed()
        return Result({"success": True, "previous": str(before)}, f"Restored. What was there before is in {before}")
