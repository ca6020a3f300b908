"""Cuts text into sentences without losing a character, also while it is still arriving."""

import re
from collections.abc import Iterable, Iterator

FENCE = re.compile(r"[ \t]*(```|~~~)")  # Inside a list it is indented.
BOUNDARY = re.compile(r"[.!?…]+[\"'”’)\]*_]*[ \t]+|[。！？]+(?=[^。！？])|\n")
# A full stop that ends an abbreviation, an initial or the number of a list item.
NOT_AN_END = re.compile(
    r"(?:\b(?i:mr|mrs|ms|dr|dra|sr|sra|prof|st|vs|e\.g|i\.e|approx|ex)|\b[A-HJ-Z]|^\W*\d+)\.[ \t]+$"
)
# Text with no sentence end is let through at a space once this much has gathered.
LONGEST = 600


def stream_sentences(chunks: Iterable[str]) -> Iterator[str]:
    """Yield each sentence, with its trailing space, as soon as it is known to be whole. Code goes by lines."""
    pending, in_code = "", False
    for chunk in chunks:
        pending += chunk
        while end := _first_end(pending, in_code):
            sentence, pending = pending[:end], pending[end:]
            in_code ^= is_fence(sentence)
            yield sentence
    if pending:
        yield pending


def split_sentences(text: str) -> list[str]:
    return [sentence.strip() for sentence in stream_sentences([text]) if sentence.strip()]


def is_fence(line: str) -> bool:
    """Whether a line opens or closes a code block. "```ls```" does neither."""
    return bool(FENCE.match(line)) and "```" not in line.lstrip(" \t`")


def without_code(text: str) -> str:
    return re.sub(r"(?ms)```[^`\n]+```|^[ \t]*(```|~~~).*?(?:^[ \t]*\1[^\n]*$|\Z)|`[^`\n]+`", " ", text)


def _first_end(text: str, in_code: bool) -> int:
    if in_code or FENCE.match(text):
        return text.find("\n") + 1
    for boundary in BOUNDARY.finditer(text, 0, LONGEST):
        if not NOT_AN_END.search(text[: boundary.end()]) or boundary[0] == "\n":
            return boundary.end()
    return (text.rfind(" ", 0, LONGEST) + 1 or LONGEST) if len(text) > LONGEST else 0
