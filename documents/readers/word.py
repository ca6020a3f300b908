"""Walks the XML, since python-docx's paragraphs leave out tracked insertions, form fields and text boxes."""

import io
import re
import zipfile
from collections.abc import Iterator
from typing import Any

from documents.readers.parts import Line, Part, UnreadableError, under_headings

MAX_UNPACKED = 100_000_000
W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
CHARACTERS = {f"{W}tab": "\t", f"{W}br": "\n", f"{W}cr": "\n", f"{W}noBreakHyphen": "-"}
# Formatting, text that was moved away, and the second copy of a text box that is kept for old programs.
UNREAD = (f"{W}pPr", f"{W}moveFrom", "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback")
NOTES = {"word/footnotes.xml": "Footnotes", "word/endnotes.xml": "Endnotes"}


def read(data: bytes) -> list[Part]:
    try:
        archive = zipfile.ZipFile(io.BytesIO(data))
        fits = sum(member.file_size for member in archive.infolist()) <= MAX_UNPACKED
        parts = _parts(data, archive) if fits else []
    except Exception as error:  # A damaged file can make the parser raise anything.
        raise UnreadableError("it is corrupt; save it again from Word") from error
    if not fits:
        raise UnreadableError(f"it unpacks to more than {MAX_UNPACKED // 1_000_000} MB; split it")
    return parts


def _parts(data: bytes, archive: zipfile.ZipFile) -> list[Part]:
    import docx
    from docx.oxml.parser import parse_xml

    document = docx.Document(io.BytesIO(data))
    headings = {style.style_id for style in document.styles if re.match("Heading|Title", style.name or "")}
    notes = [
        (place, _text(parse_xml(archive.read(name)))) for name, place in NOTES.items() if name in archive.namelist()
    ]
    return under_headings(_lines(document.element.body, headings)) + notes


def _lines(parent: Any, headings: set[str]) -> Iterator[Line]:
    for element in parent:
        if element.tag == f"{W}p":
            yield element.style in headings, _text(element).rstrip()
        elif element.tag == f"{W}tr":
            yield False, " | ".join(_text(cell).strip() for cell in element if cell.tag in (f"{W}tc", f"{W}sdt"))
        else:
            yield from _lines(element, headings)


def _text(element: Any) -> str:
    if element.tag == f"{W}t":
        return element.text or ""
    inside = "".join(_text(child) for child in element if child.tag not in UNREAD)
    return f"{inside}\n" if element.tag == f"{W}p" else CHARACTERS.get(element.tag, inside)
