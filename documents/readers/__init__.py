"""Gets the text out of a file, in parts that can be cited: pages, headings or lines."""

import io
import re
import zipfile
from contextlib import suppress
from dataclasses import dataclass
from pathlib import PurePath

from documents.readers import html, pdf, plain, spreadsheet, tables, word
from documents.readers.parts import NoTextError, Part, UnreadableError
from engines.text.chunks import without_embedded_files
from engines.text.cleaning import clip, printable, storable
from engines.text.decoding import decode, describe_guess

__all__ = ["MAX_BYTES", "NoTextError", "Part", "UnreadableError", "read"]

MAX_BYTES, MAX_UNPACKED, MAX_CHARACTERS = 20_000_000, 100_000_000, 5_000_000
OLE = b"\xd0\xcf\x11\xe0"  # Old Office files, and new ones that are encrypted.
SAMPLE = 4096
# What would split or hide a word: soft hyphens, zero-width spaces, byte order marks and terminal colours.
INVISIBLE = re.compile("[\xad\u200b\ufeff]|\x1b\\[[0-9;]*[A-Za-z]")
NOT_TEXT = "it is not text, Markdown, code, HTML, CSV, PDF, DOCX or XLSX"


@dataclass(frozen=True)
class Contents:
    parts: list[Part]
    pages_without_text: list[int]
    guessed_encoding: str = ""


def read(name: str, data: bytes) -> Contents:
    """The content says what kind of file it is, and the name only where the content cannot."""
    suffix = PurePath(name).suffix.lower()
    if len(data) > MAX_BYTES:
        if suffix not in (".pdf", ".docx", ".xlsx") and _text(data[:SAMPLE]) is None:
            raise NoTextError(NOT_TEXT)
        raise UnreadableError(f"it is larger than {MAX_BYTES // 1_000_000} MB; split it")
    parts = [(clip(_clean(place), 120), _clean(text)) for place, text in _parts(suffix, data)]
    if sum(len(text) for _, text in parts) > MAX_CHARACTERS:
        raise UnreadableError(f"it holds more than {MAX_CHARACTERS:,} characters; split it")
    with_text, without_text = [], []
    for number, (place, text) in enumerate(parts, 1):
        if text:
            with_text.append((place, text))
        else:
            without_text.append(number)
    if with_text:
        if _is_pdf(suffix, data):
            return Contents(with_text, without_text)
        guess = "" if data.startswith(b"PK") else describe_guess(data)
        return Contents(with_text, [], guess)
    raise (UnreadableError if suffix in (".docx", ".xlsx") else NoTextError)("it holds no text")


def _parts(suffix: str, data: bytes) -> list[Part]:
    if not data:
        raise NoTextError("it is empty")
    if _is_pdf(suffix, data):
        return pdf.read(data)
    if data.startswith(OLE) and suffix in (".docx", ".doc"):
        raise UnreadableError("it is encrypted or in Word's old format; save it as a plain .docx")
    if suffix in (".xls", ".ods", ".numbers") or (data.startswith(OLE) and suffix == ".xlsx"):
        raise UnreadableError("it is encrypted or in another spreadsheet format; save it as a plain .xlsx")
    if data.startswith(b"{\\rtf") or suffix in (".odt", ".pages"):
        raise UnreadableError("it is in another word processor's format; save it as .docx")
    if data.startswith(b"PK") and (suffix == ".docx" or b"word/document.xml" in data):
        return word.read(_within_limit(data))
    if data.startswith(b"PK") and (suffix == ".xlsx" or b"xl/workbook.xml" in data):
        return spreadsheet.read(_within_limit(data))
    if suffix in (".pdf", ".docx", ".xlsx"):
        raise UnreadableError(f"it is corrupt, or not really a {suffix} file")
    if (text := _text(data)) is None:
        raise NoTextError(NOT_TEXT)
    if suffix in (".html", ".htm", ".xhtml") or re.match(r"\s*<(?:!doctype html|html)", text, re.IGNORECASE):
        return html.read(text)
    if suffix in (".csv", ".tsv"):
        return tables.separated(text)
    text = without_embedded_files(text)
    return plain.markdown(text) if suffix in (".md", ".markdown", ".mdx") else plain.by_lines(text)


def _is_pdf(suffix: str, data: bytes) -> bool:
    return data.lstrip().startswith(b"%PDF-") or (suffix == ".pdf" and b"%PDF-" in data[:SAMPLE])


def _within_limit(packed: bytes) -> bytes:
    with suppress(zipfile.BadZipFile, NotImplementedError, ValueError):  # Its reader then says that it is corrupt.
        members = zipfile.ZipFile(io.BytesIO(packed)).infolist()
        if sum(member.file_size for member in members) > MAX_UNPACKED:
            raise UnreadableError(f"it unpacks to more than {MAX_UNPACKED // 1_000_000} MB; split it")
    return packed


def _text(data: bytes) -> str | None:
    is_crashed_log = 0 < data.count(0) <= 2 + len(data) // 100
    return decode(data) or (decode(data.replace(b"\0", b"")) if is_crashed_log else None)


def _clean(text: str) -> str:
    return printable(INVISIBLE.sub("", storable(text).replace("\f", "\n"))).strip()
