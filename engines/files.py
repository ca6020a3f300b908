"""Files that appear whole or not at all."""

import hashlib
import os
import shutil
import tempfile
from collections.abc import Callable
from pathlib import Path

from engines.errors import KithError
from engines.locks import locked


def write_private(path: Path, text: str) -> None:
    """Replace a file in one step with one that only its owner can read."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.NamedTemporaryFile("w", dir=path.parent, delete=False, encoding="utf-8") as file:
        file.write(text)
        file.flush()
        os.fsync(file.fileno())
    Path(file.name).replace(path)


def build_once(path: Path, build: Callable[[Path], object]) -> Path:
    """Make a file or folder unless it exists. `build` writes to a draft, which then takes its place."""
    if not path.exists():
        with locked(path.with_name(f"{path.name}.lock")):
            if not path.exists():
                draft = path.with_name(f"{path.name}.draft")
                if draft.is_dir():
                    shutil.rmtree(draft)
                build(draft)
                draft.rename(path)
    return path


def require_space(folder: Path, size: int, purpose: str) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    free = shutil.disk_usage(folder).free
    if free < size:
        raise KithError(
            f"The disk is too full for {purpose}: it needs {size / 1e6:,.0f} MB in {folder} and "
            f"{free / 1e6:,.0f} MB are free, so free some space and run this again."
        )


def fingerprint(value: str | bytes) -> str:
    """A short name for a value, safe in a path."""
    return hashlib.sha256(value.encode() if isinstance(value, str) else value).hexdigest()[:12]
