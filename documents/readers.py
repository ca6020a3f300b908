"""Gets the text out of a file, in parts that can be cited: pages, headings or lines."""

import io
import logging
import re
import zipfile
from collections.abc import Iterable, Iterator
from html.parser import HTMLParser
from itertools import groupby
from pathlib import PurePath

from markdown_it import MarkdownIt

from engines.errors import KithError
from engines.text.cleaning import clip, storable
from engines.text.decoding import decode

MAX_BYTES, MAX_UNPACKED, MAX_CHARACTERS = 20_000_000, 100_000_000, 5_000_000
LINES_PER_PART = 40
OLE = b"\xd0\xcf\x11\xe0"  # Old Office files, and new ones that are encrypted.

Part = tuple[str, str]  # The place, and its text.

logging.getLogger("pypdf").setLevel(logging.CRITICAL)  # Its warnings quote the file.


class UnreadableError(KithError):
    """Its message completes "This file was skipped because …"."""


class NotTextError(UnreadableError):
    pass


def check_size(size: int) -> None:
    if size > MAX_BYTES:
        raise UnreadableError(f"it is larger than {MAX_BYTES // 1_000_000} MB; split it")


def read(name: str, data: bytes) -> list[Part]:
    """The content says what kind of file it is, and the name only where the content cannot."""
    check_size(len(data))
    parts = [(clip(storable(place), 120), storable(text).strip()) for place, text in _parts(name, data)]
    if sum(len(text) for _, text in parts) > MAX_CHARACTERS:
        raise UnreadableError(f"it holds more than {MAX_CHARACTERS:,} characters; split it")
    if parts := [part for part in parts if part[1]]:
        return parts
    raise UnreadableError("it holds no text")


def _parts(name: str, data: bytes) -> list[Part]:
    suffix = PurePath(name).suffix.lower()
    if data.lstrip().startswith(b"%PDF-"):
        return _pdf(data)
    if data.startswith(OLE) and suffix in (".docx", ".doc"):
        raise UnreadableError("it is encrypted or in Word's old format; save it as a plain .docx")
    if data.startswith(b"PK") and (suffix == ".docx" or b"word/document.xml" in data):
        return _docx(data)
    if suffix in (".pdf", ".docx"):
        raise UnreadableError(f"it is corrupt, or not really a {suffix} file")
    if (text := decode(data)) is None:
        raise NotTextError("it is not text, Markdown, code, HTML, PDF or DOCX")
    if suffix in (".html", ".htm", ".xhtml") or re.match(r"\s*<(?:!doctype html|html)", text, re.IGNORECASE):
        return _html(text)
    if suffix in (".md", ".markdown", ".mdx"):
        return _markdown(text)
    return list(_by_lines(text))


def _pdf(data: bytes) -> list[Part]:
    from pypdf import PdfReader

    try:
        pdf = PdfReader(io.BytesIO(data))
        locked = pdf.is_encrypted and not pdf.decrypt("")
        pages = [] if locked else [(f"page {n}", page.extract_text()) for n, page in enumerate(pdf.pages, 1)]
    except Exception as error:  # A damaged file can make the parser raise anything.
        raise UnreadableError("it is corrupt; export the PDF again") from error
    if locked:
        raise UnreadableError("it is encrypted; save a copy without its password")
    if not any(text.strip() for _, text in pages):
        raise UnreadableError("it is scanned, with no text to read; run it through OCR first")
    return pages


def _docx(data: bytes) -> list[Part]:
    import docx
    from docx.table import Table

    try:
        if sum(member.file_size for member in zipfile.ZipFile(io.BytesIO(data)).infolist()) > MAX_UNPACKED:
            raise UnreadableError(f"it unpacks to more than {MAX_UNPACKED // 1_000_000} MB; split it")
        lines: list[tuple[bool, str]] = []
        for block in docx.Document(io.BytesIO(data)).iter_inner_content():
            if isinstance(block, Table):
                lines += [(False, " | ".join(cell.text for cell in row.cells)) for row in block.rows]
            else:
                style = block.style.name if block.style else ""
                lines.append((bool(re.match("Heading|Title", style or "")), block.text))
    except UnreadableError:
        raise
    except Exception as error:  # As for a PDF.
        raise UnreadableError("it is corrupt; save it again from Word") from error
    return _under_headings(lines)


def _markdown(text: str) -> list[Part]:
    lines = [(False, line) for line in text.split("\n")]
    tokens = MarkdownIt().parse(text)
    for token, content in zip(tokens, tokens[1:], strict=False):
        if token.type == "heading_open" and token.map:
            first, end = token.map
            lines[first:end] = [(True, content.content)] + [(False, "")] * (end - first - 1)
    return _under_headings(lines)


class _Page(HTMLParser):
    HIDDEN = ("script", "style", "template", "noscript", "title")
    INLINE = (
        "a",
        "b",
        "i",
        "em",
        "strong",
        "span",
        "code",
        "sub",
        "sup",
        "small",
        "mark",
        "u",
        "abbr",
        "td",
        "th",
    )

    def __init__(self) -> None:
        super().__init__()
        self.lines: list[tuple[bool, str]] = [(False, "")]
        self._hidden = False

    def handle_starttag(self, tag: str, attrs: object) -> None:
        self._hidden |= tag in self.HIDDEN
        if tag not in self.INLINE:
            self.lines.append((bool(re.fullmatch("h[1-6]", tag)), ""))
        elif tag in ("td", "th"):
            self.handle_data(" ")

    def handle_endtag(self, tag: str) -> None:
        self._hidden &= tag not in self.HIDDEN
        if tag not in self.INLINE:
            self.lines.append((False, ""))

    def handle_data(self, data: str) -> None:
        if not self._hidden:
            self.lines[-1] = self.lines[-1][0], self.lines[-1][1] + data


def _html(text: str) -> list[Part]:
    page = _Page()
    page.feed(text)
    page.close()
    return _under_headings((is_heading, " ".join(line.split())) for is_heading, line in page.lines if line.strip())


def _under_headings(lines: Iterable[tuple[bool, str]]) -> list[Part]:
    """A heading with nothing under it is kept as its own text."""
    parts: list[tuple[str, list[str]]] = [("", [])]
    for is_heading, line in lines:
        if is_heading and line.strip():
            parts.append((line, []))
        else:
            parts[-1][1].append(line)
    return [(heading, "\n".join(body).strip() or heading) for heading, body in parts]


def _by_lines(text: str) -> Iterator[Part]:
    lines = text.rstrip().split("\n")
    for _, group in groupby(enumerate(lines, 1), lambda line: (line[0] - 1) // LINES_PER_PART):
        numbers, part = zip(*group, strict=True)
        yield f"lines {numbers[0]}–{numbers[-1]}" if len(lines) > LINES_PER_PART else "", "\n".join(part)
