"""Markdown or text that the person wrote. It is kept as their own words, a paragraph to a message."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import date, datetime, time, tzinfo

from django.utils import timezone
from semantic_text_splitter import TextSplitter

from archive.bundles import File
from core.models import Message
from core.portable import Line, Thread
from core.reading import without_secrets
from engines.files import fingerprint
from engines.text.cleaning import fold
from interests.formats import FRONT_MATTER

# About what one reading for facts takes in.
PARAGRAPH = 1500
DAY = re.compile(r"\b(?:19|20)\d\d-\d\d-\d\d(?!\d)")
DATED = re.compile(r"^(?:date|created)\s*:.*", re.IGNORECASE | re.MULTILINE)

_splitter = TextSplitter(PARAGRAPH)


def read(file: File, text: str, zone: tzinfo) -> Iterator[Thread]:
    front = FRONT_MATTER.match(text)
    body = FRONT_MATTER.sub("", text).strip() or text.strip()
    dated = DATED.search(front[1]) if front else None
    at = _day(dated[0] if dated else "", zone) or _day(file.name, zone) or file.modified or timezone.now()
    title = body.partition("\n")[0].lstrip("# ")
    # Named after its words, so that a renamed or lengthened note is still the same one.
    session_id, lines = f"note:{_identity(title + (dated[0] if dated else ''))}", []
    for paragraph in _paragraphs(body):
        headings = re.findall(r"^(?:#.*|.{10}$)", paragraph, re.MULTILINE)
        at = next(filter(None, (_day(each, zone) for each in reversed(headings))), at)
        for piece in _splitter.chunks(paragraph):
            lines.append(Line(f"{session_id}:{_identity(piece)}", Message.Role.USER, piece, at))
    yield Thread(session_id, without_secrets(title[:500]), lines)


def _paragraphs(body: str) -> Iterator[str]:
    """A heading stays with what follows it, and a block of code stays whole."""
    held: list[str] = []
    in_code = False
    for line in map(str.rstrip, body.split("\n")):
        in_code ^= line.lstrip().startswith("```")
        if line or in_code:
            held.append(line)
        elif held and not (held[-1].startswith("#") or DAY.fullmatch(held[-1])):
            yield "\n".join(held)
            held = []
    if held:
        yield "\n".join(held)


def _identity(text: str) -> str:
    return fingerprint(" ".join(fold(text).split()))


def _day(text: str, zone: tzinfo) -> datetime | None:
    if match := DAY.search(text):
        with suppress(ValueError):
            return datetime.combine(date.fromisoformat(match[0]), time(12), zone)
    return None
