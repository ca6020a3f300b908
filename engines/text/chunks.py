"""Cuts a text into pieces of a given length, in a time that grows no faster than the text."""

import re
from collections.abc import Iterator

from semantic_text_splitter import TextSplitter

# The splitter's time grows with the square of a line's length, so it is given this much at once.
BLOCK = 10_000
BREAKS = ("\n\n", "\n", ". ", "。", " ")
EMBEDDED_FILE = re.compile(r"data:[\w.+-]{1,40}/[\w.+-]{1,60};base64,[A-Za-z0-9+/=]+")


def cut(text: str, length: int, overlap: int = 0) -> list[str]:
    splitter = TextSplitter(length, overlap=overlap)
    pieces: list[str] = []
    for block in _blocks(text):
        pieces += splitter.chunks(block)
    return pieces


def without_embedded_files(text: str) -> str:
    """A picture that is pasted into Markdown is megabytes of letters, and no words."""
    return EMBEDDED_FILE.sub("embedded", text)


def _blocks(text: str) -> Iterator[str]:
    start = 0
    while len(text) - start > BLOCK:
        end = start + BLOCK
        for mark in BREAKS:
            if (place := text.rfind(mark, start + BLOCK // 2, end)) >= 0:
                end = place + len(mark)
                break
        yield text[start:end]
        start = end
    yield text[start:]
