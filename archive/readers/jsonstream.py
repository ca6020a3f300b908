"""JSON read as a stream, in any encoding, within limits."""

import codecs
import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import ijson
import numpy as np

from archive import limits
from archive.bundles import File
from core.errors import InvalidError, TooLargeError

CHUNK = 2**18
# Escapes that PostgreSQL cannot store: NUL, and half of a surrogate pair. The first two are passed over.
UNSTORABLE = re.compile(rb"(\\\\|\\ud[89ab]\w\w\\ud[c-f]\w\w)|\\u(?:d[89a-f]\w\w|0000)", re.IGNORECASE)
SUSPECT = re.compile(rb"\\u(?:[dD][89a-fA-F]|0000)")
NOT_STRUCTURE = bytes(set(range(256)) - set(b'"[]{}'))
BEGINNING = re.compile(r'\s*(?:\{\s*(?:["\'}/]|\w+\s*:|$)|\[[\s\[]*(?:[{"/]|\]\s*$|$))')


def _as_windows(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeDecodeError)
    return error.object[error.start : error.end].decode("cp1252", "replace"), error.end


codecs.register_error("as-windows", _as_windows)


def opening(head: bytes) -> str:
    """The bracket that a file opens with, if it looks like JSON."""
    text = head.decode(json.detect_encoding(head), "replace").lstrip("\ufeff")
    return text.lstrip()[0] if BEGINNING.match(text) else ""


def items(file: File, prefix: str) -> Iterator[Any]:
    """The values at an ijson prefix: "" for the whole, and "item" for each entry of a list."""
    with _reading(file) as stream:
        for item in ijson.items(stream, prefix):
            stream.since_item = 0
            yield item


def whole(file: File) -> Any:
    return [*items(file, "")][0]  # noqa: RUF015 (reading to the end finds what is cut off or follows)


def list_named(file: File, name: str) -> str | None:
    """The key, as it is spelt, under which the outermost object holds a list."""
    with _reading(file) as stream:
        path: str
        for path, event, _ in ijson.parse(stream):
            if event == "start_array" and path.lower() == name:
                return path
        return None


@contextmanager
def _reading(file: File) -> Iterator["_Stream"]:
    stream = _Stream(file)
    try:
        yield stream
    except ijson.JSONError as error:
        if "premature EOF" in str(error):
            raise InvalidError(f"{file.name} is cut off before its end, so download or save it again.") from None
        cause = re.sub(r"^(?:b['\"])?\w+ error: ", "", re.split(r"\n|\\n", str(error))[0]).rstrip(". ")
        raise InvalidError(f"{file.name} is not valid JSON ({cause}), so correct it or export it again.") from None


class _Stream:
    """Gives the parser clean UTF-8, and stops it before a file can exhaust the memory."""

    def __init__(self, file: File) -> None:
        self.since_item = 0
        self._name, self._rest, self._depth, self._quotes = file.name, b"", 0, 0
        self._texts = codecs.iterdecode(file.chunks(CHUNK), json.detect_encoding(file.head()), "as-windows")

    def read(self, size: int) -> bytes:
        if not size:  # The parser's way of asking whether this gives bytes.
            return b""
        for text in self._texts:
            data = text.encode()
            self.since_item += len(data)
            if self.since_item > limits.ONE_ITEM:
                raise TooLargeError(
                    f"{self._name} has an entry of over {limits.ONE_ITEM // limits.MB} MB, so remove it."
                )
            # None of these stands in the middle of an escape.
            if cut := max(map(data.rfind, b'"[{,')) + 1:
                ready, self._rest = self._rest + data[:cut], data[cut:]
                return self._checked(ready)
            self._rest += data
        ready, self._rest = self._rest, b""
        return self._checked(ready)

    def _checked(self, data: bytes) -> bytes:
        marks = data.replace(b"\\\\", b"").replace(b'\\"', b"").translate(None, NOT_STRUCTURE)
        if marks:
            codes = np.frombuffer(marks, np.uint8)
            quotes = self._quotes + np.cumsum(codes == ord('"'))
            change = np.isin(codes, list(b"[{")).astype(int) - np.isin(codes, list(b"]}"))
            depths = self._depth + np.cumsum(change * (quotes % 2 == 0))
            if depths.max() > limits.JSON_DEEP:
                raise TooLargeError(
                    f"{self._name} nests more than {limits.JSON_DEEP} levels deep, which no export does."
                )
            self._quotes, self._depth = int(quotes[-1]), int(depths[-1])
        return UNSTORABLE.sub(rb"\1", data) if SUSPECT.search(data) else data
