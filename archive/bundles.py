"""Finds the files worth reading in what a person gave: a file, a zip or a folder."""

import hashlib
import os
import re
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, Self

from archive import limits
from core.errors import InvalidError, NotFoundError, TooLargeError
from engines.text.cleaning import storable

CHUNK = 4 * limits.MB
MANIFEST = "kith.json"
CHATS = re.compile(r"conversations(?:[-_ ]?\(?\d+\)?)?\.json")
OPEN_WEBUI = re.compile(r"(?:all-)?chats?-export.*\.json")
MEMORIES = re.compile(r"(?:.*/)?memories(?:/[^/]+)?\.json")
CARD = "card.json"  # In a .charx file.
LOOSE = (".md", ".markdown", ".txt", ".csv", ".tsv", ".jsonl", ".ics", "interest-graph.json", "curiosity.json")


@dataclass(frozen=True)
class File:
    path: str
    size: int
    open: Callable[[], IO[bytes]]
    modified: datetime | None = None

    @classmethod
    def at(cls, path: Path, name: str = "") -> Self:
        status = path.stat()
        modified = datetime.fromtimestamp(status.st_mtime, UTC)
        return cls(storable(name or path.name), status.st_size, lambda: path.open("rb"), modified)

    @property
    def name(self) -> str:
        return PurePosixPath(self.path).name

    def chunks(self, size: int = CHUNK) -> Iterator[bytes]:
        try:
            with self.open() as stream:
                yield from iter(partial(stream.read, size), b"")
        except (zipfile.BadZipFile, zlib.error, EOFError):
            raise InvalidError(f"{self.name} is damaged inside its zip, so download the zip again.") from None
        except RuntimeError:  # zipfile's word for a password, or for a packing method that it lacks.
            raise InvalidError("The zip is encrypted or packed in a rare way, so unpack it first.") from None

    def head(self) -> bytes:
        return next(self.chunks(4096), b"")

    def whole(self, limit: int) -> bytes:
        if self.size > limit:
            raise TooLargeError(f"{self.name} is larger than {limit // limits.MB} MB, so split it.")
        return b"".join(self.chunks())


@dataclass(frozen=True)
class Bundle:
    name: str
    files: list[File]
    left_out: list[str] = field(default_factory=list)

    def digest(self) -> str:
        digest = hashlib.sha256()
        for file in self.files:
            for chunk in file.chunks():
                digest.update(chunk)
        return digest.hexdigest()


def from_path(path: Path, stack: ExitStack) -> Bundle:
    if path.is_dir():
        return _choose(storable(path.resolve().name), _walk(path), stack, depth=0)
    if not path.is_file():
        raise NotFoundError(f"There is no file or folder {storable(str(path))}, so check the path.")
    return from_file(File.at(path), stack)


def from_file(file: File, stack: ExitStack) -> Bundle:
    if not _is_zip(file):
        return Bundle(file.name, _check_size([file]))
    return _choose(file.name, _members(file, stack.enter_context(file.open())), stack, depth=1)


def spool(chunks: Iterator[bytes], stack: ExitStack, name: str) -> File:
    """A temporary copy, for what must be read more than once or out of order."""
    path = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="kith-"))) / "file"
    with path.open("wb") as copy:
        copy.writelines(chunks)
    return File(name, path.stat().st_size, lambda: path.open("rb"))


def _choose(name: str, files: list[File], stack: ExitStack, depth: int) -> Bundle:
    visible = [file for file in files if not re.search(r"(^|/)(\.\w|__MACOSX)", file.path)]
    files = sorted(visible, key=lambda file: file.path)
    if manifests := [file for file in files if file.name == MANIFEST]:
        if len(manifests) > 1:
            raise InvalidError(f"{name} holds several Kith archives, so import one at a time.")
        data = manifests[0].path.removesuffix(MANIFEST) + "data/"
        tables = [file for file in files if file.path.startswith(data)]
        return Bundle(name, _check_size(manifests + tables))
    if any(file.name == "[Content_Types].xml" for file in files):
        raise InvalidError(f"{name} is an Office file, so save it as CSV or text, or add it to a project.")
    chosen = [file for file in files if CHATS.fullmatch(file.name.lower())]
    inner = [file for file in files if file.name.lower().endswith(".zip")]
    if not chosen and inner:
        if depth >= limits.ZIPS_DEEP:
            raise TooLargeError(f"{name} nests more than {limits.ZIPS_DEEP} zips, so unpack it first.")
        # The others hold media.
        telling = [file for file in inner if re.search("conversation|memories", file.name.lower())]
        inner = telling or inner
        for packed in _check_size(inner):
            members = _members(packed, stack.enter_context(spool(packed.chunks(), stack, packed.name).open()))
            chosen += _find_chats(name, members, stack, depth + 1)
    chosen += [file for file in files if MEMORIES.fullmatch(file.path.lower())]
    chosen = chosen or _choose_without_chats(files)
    if not chosen:
        raise InvalidError(
            f"{name} holds no conversations.json, Kith archive or notes, so check that it is the export."
        )
    used = {file.path for file in chosen + inner}
    left_out = [file.path for file in files if file.path not in used]
    return Bundle(name, _check_size(chosen), left_out)


def _choose_without_chats(files: list[File]) -> list[File]:
    if cards := [file for file in files if file.path.lower() == CARD]:
        return cards
    if loose := [file for file in files if _is_loose(file)]:
        return loose
    if len(files) == 1:
        return [files[0]]
    for file in files:
        if file.name.lower().startswith("manifest"):
            return [file]
    return []


def _find_chats(name: str, members: list[File], stack: ExitStack, depth: int) -> list[File]:
    for member in members:
        is_export = CHATS.fullmatch(member.name.lower()) or MEMORIES.fullmatch(member.path.lower())
        if is_export or member.name.lower().endswith((".zip", MANIFEST)):
            return _choose(name, members, stack, depth).files
    return []


def _is_loose(file: File) -> bool:
    return file.name.lower().endswith(LOOSE) or bool(OPEN_WEBUI.fullmatch(file.name.lower()))


def _is_zip(file: File) -> bool:
    return file.head().startswith((b"PK\x03\x04", b"PK\x05\x06"))


def _members(file: File, stream: IO[bytes]) -> list[File]:
    try:
        archive = zipfile.ZipFile(stream)
    except (zipfile.BadZipFile, NotImplementedError, ValueError):
        raise InvalidError(f"{file.name} is cut off or damaged, so download it again.") from None
    members = [member for member in archive.infolist() if not member.is_dir()]
    _check_count(len(members))
    unpacked = sum(member.file_size for member in members)
    if unpacked > max(limits.RATIO_FROM, limits.PACKING_RATIO * file.size):
        raise TooLargeError(f"{file.name} unpacks to over {limits.PACKING_RATIO} times its size, which no export does.")
    files = []
    for member in members:
        path = storable(member.filename).replace("\\", "/")
        files.append(File(path, member.file_size, partial(archive.open, member), _date(member)))
    return files


def _date(member: zipfile.ZipInfo) -> datetime | None:
    with suppress(ValueError):
        if member.date_time[0] > 1980:  # The year that stands for "unknown".
            return datetime(*member.date_time, tzinfo=UTC)
    return None


def _walk(root: Path) -> list[File]:
    files: list[File] = []
    for folder, folders, names in os.walk(root):
        folders[:] = [name for name in folders if not name.startswith(".")]
        for name in names:
            path = Path(folder, name)
            if path.is_file():
                files.append(File.at(path, path.relative_to(root).as_posix()))
        _check_count(len(files))
    return files


def _check_count(count: int) -> None:
    if count > limits.MEMBERS:
        raise TooLargeError(f"That is over {limits.MEMBERS:,} files, so import only the conversations or notes.")


def _check_size(files: list[File]) -> list[File]:
    if sum(file.size for file in files) > limits.UNPACKED:
        raise TooLargeError(f"That is over {limits.UNPACKED // limits.MB:,} MB to read, so import it in parts.")
    return files
