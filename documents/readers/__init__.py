"""Gets the text out of a file, in parts that can be cited: pages, headings or lines."""

import re
from dataclasses import dataclass
from pathlib import PurePath

from documents.readers import html, pdf, plain, word
from documents.readers.parts import NoTextError, Part, UnreadableError
from engines.text.cleaning import clip, printable, storable
from engines.text.decoding import decode

__all__ = ["MAX_BYTES", "NoTextError", "Part", "UnreadableError", "read"]

MAX_BYTES, MAX_CHARACTERS = 20_000_000, 5_000_000
OLE = b"\xd0\xcf\x11\xe0"  # Old Office files, and new ones that are encrypted.
SAMPLE = 4096
# What would split or hide a word: soft hyphens, zero-width spaces, byte order marks and terminal colours.
INVISIBLE = re.compile("[\xad\u200b\ufeff]|\x1b\\[[0-9;]*[A-Za-z]")
NOT_TEXT = "it is not text, Markdown, code, HTML, PDF or DOCX"


@dataclass(frozen=True)
class Contents:
    parts: list[Part]
    pages_without_text: list[int]


def read(name: str, data: bytes) -> Contents:
    """The content says what kind of file it is, and the name only where the content cannot."""
    suffix = PurePath(name).suffix.lower()
    if len(data) > MAX_BYTES:
        if suffix not in (".pdf", ".docx") and _text(data[:SAMPLE]) is None:
            raise NoTextError(NOT_TEXT)
        raise UnreadableError(f"it is larger than {MAX_BYTES // 1_000_000} MB; split it")
    parts = [(clip(_clean(place), 120), _clean(text)) for place, text in _parts(suffix, data)]
    if sum(len(text) for _, text in parts) > MAX_CHARACTERS:
        raise UnreadableError(f"it holds more than {MAX_CHARACTERS:,} characters; split it")
    if with_text := [part for part in parts if part[1]]:
        pages = parts if _is_pdf(suffix, data) else []
        return Contents(with_text, [number for number, (_, text) in enumerate(pages, 1) if not text])
    raise (UnreadableError if suffix == ".docx" else NoTextError)("it holds no text")


def _parts(suffix: str, data: bytes) -> list[Part]:
    if _is_pdf(suffix, data):
        return pdf.read(data)
    if data.startswith(OLE) and suffix in (".docx", ".doc"):
        raise UnreadableError("it is encrypted or in Word's old format; save it as a plain .docx")
    if data.startswith(b"{\\rtf") or suffix in (".odt", ".pages"):
        raise UnreadableError("it is in another word processor's format; save it as .docx")
    if data.startswith(b"PK") and (suffix == ".docx" or b"word/document.xml" in data):
        return word.read(data)
    if suffix in (".pdf", ".docx"):
        raise UnreadableError(f"it is corrupt, or not really a {suffix} file")
    if (text := _text(data)) is None:
        raise NoTextError(NOT_TEXT)
    if suffix in (".html", ".htm", ".xhtml") or re.match(r"\s*<(?:!doctype html|html)", text, re.IGNORECASE):
        return html.read(text)
    return plain.markdown(text) if suffix in (".md", ".markdown", ".mdx") else plain.by_lines(text)


def _is_pdf(suffix: str, data: bytes) -> bool:
    return data.lstrip().startswith(b"%PDF-") or (suffix == ".pdf" and b"%PDF-" in data[:SAMPLE])


def _text(data: bytes) -> str | None:
    text = decode(data, _declared_encoding(data))
    if text is None and data.count(0) <= 2 + len(data) // 100:  # As a crash leaves in a log.
        text = decode(data.replace(b"\0", b""))
    # Not every binary file has a zero near its start, but all have more control characters than a coloured log.
    sample = (text or "")[:SAMPLE].replace("\x1b", "")
    return text if len(sample) - len(printable(sample)) <= 2 + len(sample) // 50 else None


def _declared_encoding(data: bytes) -> str | None:
    """As HTML, XML, Python and Ruby name it."""
    match = re.search(rb"""(?:charset|coding)\s*[=:]\s*["']?([\w-]+)""", data[:1024], re.IGNORECASE)
    return match[1].decode() if match else None


def _clean(text: str) -> str:
    return printable(INVISIBLE.sub("", storable(text).replace("\f", "\n"))).strip()
