"""How far the first-time setup has come. `start` writes it, and the pages read it."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path

from django.conf import settings

from engines.files import write_private


@dataclass(frozen=True)
class Status:
    label: str = "Starting"
    done: int = 0
    total: int | None = None
    failed: bool = False

    def __str__(self) -> str:
        return f"{self.label}: {self.done / self.total:.0%}" if self.total else self.label


def write(status: Status) -> None:
    write_private(_path(), json.dumps(asdict(status)))


def read() -> Status:
    return Status(**json.loads(_path().read_text())) if _path().exists() else Status()


def _path() -> Path:
    return Path(settings.KITH_HOME) / "run" / "setup.json"
