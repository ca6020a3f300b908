import tempfile
import zipfile
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from archive import home_file
from archive.exporting import FILE_NAMES, export
from archive.models import Format
from core.commands import KithCommand, Result
from core.errors import InvalidError, NotFoundError


class Command(KithCommand):
    help = """Export everything about a person as a zip, or only their interests.

  kith export ana.zip
  kith export user-interests.md
  kith export interest-graph.json"""

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("path", type=Path, help="the file to write, or a folder to write it in")
        kinds = [kind.value for kind in FILE_NAMES]
        parser.add_argument("--format", choices=kinds, help="needed only if the file's name does not say")
        parser.add_argument("--force", action="store_true", help="replace a file that is not a zip")

    def run(self, **options: Any) -> Result:
        user, path = self.person, options["path"].expanduser().resolve()
        kind = Format(options["format"] or (Format.KITH if path.is_dir() else _named_for(path)))
        path = path / FILE_NAMES[kind] if path.is_dir() else path
        if path == home_file.path().resolve():
            raise InvalidError("Kith never overwrites the user-interests.md in its home, so choose another path.")
        if not path.parent.is_dir():
            raise NotFoundError(f"There is no folder {path.parent}, so make it or choose another path.")
        if path.exists() and not path.is_file():
            raise InvalidError(f"{path} is not an ordinary file, so choose another path.")
        if (
            path.exists()
            and path.stat().st_size
            and not ((zipfile.is_zipfile(path) and kind == Format.KITH) or options["force"])
        ):
            raise InvalidError(f"{path} exists, so choose another path or add --force to replace it.")
        # It appears whole or not at all, and only its owner can read it.
        with tempfile.TemporaryDirectory(dir=path.parent, prefix=".kith-") as folder:
            (draft := Path(folder) / "draft").touch(0o600)
            with draft.open("wb") as file:
                export(user, kind, file)
            draft.replace(path)
        data = {"success": True, "path": str(path), "format": kind, "bytes": path.stat().st_size}
        return Result(data, f"Wrote {path} ({kind.label}, {data['bytes']:,} bytes).")


def _named_for(path: Path) -> Format:
    name = path.name.lower()
    if name.endswith(".md"):
        return Format.INTERESTS
    return Format.GRAPH if name.endswith(".json") and ("interest" in name or "graph" in name) else Format.KITH
