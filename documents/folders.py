"""The files of a folder that belong in a project."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from pathspec import GitIgnoreSpec

from engines.text.decoding import decode

NEVER = re.compile(
    r"\.(?:git|hg|svn|venv|ssh|DS_Store|gitignore|netrc|envrc)|node_modules|__pycache__"
    r"|\.env(?:\..*)?|.*\.(?:env|pem|key|p12)|id_(?:rsa|ecdsa|ed25519)",
    re.IGNORECASE,
)
# Made by tools: long, and nothing to ask about.
CLUTTER = re.compile(r".*\.(?:lock|min\.js|min\.css|js\.map|css\.map)|package-lock\.json|pnpm-lock\.yaml|~\$.*|\._.*")

Rules = tuple[tuple[Path, GitIgnoreSpec], ...]


def is_private(name: str) -> bool:
    return bool(NEVER.fullmatch(name))


def files_in(folder: Path) -> Iterator[Path]:
    """Without links, secrets and whatever a .gitignore names. A closed folder is yielded itself."""
    rules: Rules = ()
    repository = _repository_of(folder)
    with suppress(PermissionError):
        for parent in reversed(folder.parents):
            if parent.is_relative_to(repository):
                rules = _with_rules_of(parent, rules)
    # Whoever names an ignored folder wants it all the same.
    return _walk(folder, () if _is_ignored(folder, rules) else rules)


def _repository_of(folder: Path) -> Path:
    """The folder itself, if it is in none."""
    for candidate in (folder, *folder.parents):
        if os.path.lexists(candidate / ".git"):
            return candidate
    return folder


def _walk(folder: Path, rules: Rules) -> Iterator[Path]:
    try:
        paths, rules = sorted(folder.iterdir()), _with_rules_of(folder, rules)
    except PermissionError:
        yield folder
        return
    for path in paths:
        if path.is_symlink() or is_private(path.name) or CLUTTER.fullmatch(path.name) or _is_ignored(path, rules):
            continue
        if path.is_dir():
            yield from _walk(path, rules)
        elif path.is_file():
            yield path


def _with_rules_of(folder: Path, outer: Rules) -> Rules:
    if not (folder / ".gitignore").is_file():
        return outer
    patterns = (decode((folder / ".gitignore").read_bytes()) or "").splitlines()
    return (folder, GitIgnoreSpec.from_lines(filter(_is_valid, patterns))), *outer


def _is_ignored(path: Path, rules: Rules) -> bool:
    """The nearest .gitignore that has something to say decides."""
    ending = "/" if path.is_dir() else ""
    for base, spec in rules:
        verdict = spec.check_file(f"{path.relative_to(base)}{ending}").include
        if verdict is not None:
            return verdict
    return False


def _is_valid(pattern: str) -> bool:
    try:
        GitIgnoreSpec.from_lines([pattern])
    except (ValueError, re.error):  # Git passes over such a line too.
        return False
    return True
