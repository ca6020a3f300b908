"""The files of a folder that belong in a project."""

import re
from collections.abc import Iterator
from pathlib import Path

from pathspec import GitIgnoreSpec

from engines.text.decoding import decode

NEVER = re.compile(
    r"\.(?:git|hg|svn|venv|ssh|DS_Store|gitignore|netrc|envrc)|node_modules|__pycache__"
    r"|\.env(?:\..*)?|.*\.(?:env|pem|key|p12)|id_(?:rsa|ecdsa|ed25519)",
    re.IGNORECASE,
)

Rules = tuple[tuple[Path, GitIgnoreSpec], ...]


def is_private(name: str) -> bool:
    return bool(NEVER.fullmatch(name))


def files_in(folder: Path, rules: Rules = ()) -> Iterator[Path]:
    """Without links, secrets and whatever a .gitignore on the way names. A closed folder is yielded itself."""
    try:
        paths = sorted(folder.iterdir())
        if (folder / ".gitignore").is_file():
            patterns = (decode((folder / ".gitignore").read_bytes()) or "").splitlines()
            rules = ((folder, GitIgnoreSpec.from_lines(filter(_is_valid, patterns))), *rules)
    except PermissionError:
        yield folder
        return
    for path in paths:
        if path.is_symlink() or is_private(path.name) or _is_ignored(path, rules):
            continue
        if path.is_dir():
            yield from files_in(path, rules)
        elif path.is_file():
            yield path


def _is_ignored(path: Path, rules: Rules) -> bool:
    """The nearest .gitignore that has something to say decides."""
    verdicts = (spec.check_file(f"{path.relative_to(base)}{'/' * path.is_dir()}").include for base, spec in rules)
    return next((verdict for verdict in verdicts if verdict is not None), False)


def _is_valid(pattern: str) -> bool:
    try:
        GitIgnoreSpec.from_lines([pattern])
    except (ValueError, re.error):  # Git passes over such a line too.
        return False
    return True
