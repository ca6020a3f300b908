"""Walks the XML, since python-docx's paragraphs leave out tracked insertions, form fields and text boxes."""

import io
import re
import zipfile
from collections.abc import Iterator
from typing import Any

from documents.readers import tables
from documents.readers.parts import Line, Part, UnreadableError, under_headings
from documents.readers.tables import WIDEST_SPAN

W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
CHARACTERS = {f"{W}tab": "\t", f"{W}br": "\n", f"{W}cr": "\n", f"{W}noBreakHyphen": "-"}
# Formatting, text that was moved away, and the second copy of a text box that is kept for old programs.
UNREAD = (f"{W}pPr", f"{W}moveFrom", "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback")
# What stands outside the body, by the name of its part without any number.
BESIDE_BODY = {
    "word/footnotes.xml": "Footnotes",
    "word/endnotes.xml": "Endnotes",
    "word/header.xml": "Page header",
    "word/footer.xml": "Page footer",
    "word/comments.xml": "Comments",
}


def read(data: bytes) -> list[Part]:
    try:
        return _parts(data, zipfile.ZipFile(io.BytesIO(data)))
    except Exception as error:  # A damaged file can make the parser raise anything.
        raise UnreadableError("it is corrupt; save it again from Word") from error


def _parts(data: bytes, archive: zipfile.ZipFile) -> list[Part]:
    import docx
    from docx.oxml.parser import parse_xml

    document = docx.Document(io.BytesIO(data))
    headings = set()
    for style in document.styles:
        if re.match("Heading|Title", style.name or ""):
            headings.add(style.style_id)
    notes = []
    for name in archive.namelist():
        place = BESIDE_BODY.get(re.sub(r"\d", "", name))
        if place and any(map(str.isalpha, text := _text(parse_xml(archive.read(name))))):
            notes.append((place, text))
    return under_headings(_lines(document.element.body, headings)) + list(dict.fromkeys(notes))


def _lines(parent: Any, headings: set[str]) -> Iterator[Line]:
    for element in parent:
        if element.tag == f"{W}p":
            yield element.style in headings, _text(element).rstrip()
        elif element.tag == f"{W}tbl":
            for line in tables.lines_of(_rows(element)):
                if line:
                    yield False, line
        else:
            yield from _lines(element, headings)


def _rows(parent: Any) -> Iterator[list[str]]:
    """A cell that spans columns is followed by empty ones, so that the rest stay under their names."""
    for element in parent:
        if element.tag != f"{W}tr":
            yield from _rows(element)
            continue
        row = []
        for cell in element:
            if cell.tag in (f"{W}tc", f"{W}sdt"):
                span = min(getattr(cell, "grid_span", 1), WIDEST_SPAN)
                row.append(_text(cell))
                row += [""] * (span - 1)
        yield row


def _text(element: Any) -> str:
    if element.tag == f"{W}t":
        return element.text or ""
    pieces = []
    for child in element:
        if child.tag not in UNREAD:
            pieces.append(_text(child))
    inside = "".join(pieces)
    return f"{inside}\n" if element.tag == f"{W}p" else CHARACTERS.get(element.tag, inside)
