from collections.abc import Iterable

from engines.errors import KithError

Part = tuple[str, str]  # The place, and its text.
Line = tuple[bool, str]  # Whether it is a heading, and its text.


class UnreadableError(KithError):
    """Its message completes "This file was skipped because …"."""


class NoTextError(UnreadableError):
    """Nothing is wrong with the file: it is a picture, say, or empty."""


def under_headings(lines: Iterable[Line]) -> list[Part]:
    """A heading with nothing under it is kept as its own text."""
    parts: list[tuple[str, list[str]]] = [("", [])]
    for is_heading, line in lines:
        if is_heading and line.strip():
            parts.append((line, []))
        else:
            parts[-1][1].append(line)
    return [(heading, "\n".join(body).strip() or heading) for heading, body in parts]
