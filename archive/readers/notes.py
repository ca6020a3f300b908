"""Markdown or text that the person wrote. It is kept as their own words, a paragraph to a message."""

import re
from collections import Counter
from collections.abc import Iterator
from datetime import datetime, tzinfo
from pathlib import PurePosixPath

from django.utils import timezone

from archive.bundles import File
from archive.readers import dates
from archive.readers.threads import ReportRemark, Skip
from core.models import Message
from core.portable import Line, Thread
from core.talk.reading import without_secrets
from engines.files import fingerprint
from engines.text import chunks
from engines.text.cleaning import fold
from interests.formats import FRONT_MATTER

# About what one reading for facts takes in.
PARAGRAPH = 1500
# A line that is no heading dates what follows only if it is a date and no more.
LONGEST_DATE_LINE, LONGEST_HEADING = 40, 120
ISO_DAY = re.compile(r"(?:19|20)\d\d-\d\d-\d\d")
DATED = re.compile(r"^(?:date|created)\s*:.*", re.IGNORECASE | re.MULTILINE)

UNDATED = "No date was found for these, so they carry the time at which their file was last changed."
AMBIGUOUS = "These dates could have the day or the month first, so they were not used. Write them as 2024-03-21."


def read(file: File, text: str, zone: tzinfo, day_first: bool | None = None) -> Iterator[Thread | Skip | ReportRemark]:
    """`day_first` is what the names of the files beside it show."""
    front = FRONT_MATTER.match(text)
    whole = FRONT_MATTER.sub("", text).strip() or text.strip()
    if (body := chunks.without_embedded_files(whole)) != whole:
        yield Skip(file.path, "The pictures that are embedded in these notes were left out.")
    if front and DATED.sub("", front[1]).strip():
        yield Skip(file.path, "Of the front matter of these notes, only the date was read.")

    dated = DATED.search(front[1]) if front else None
    title, date_line = body.partition("\n")[0].lstrip("# "), dated[0] if dated else ""
    name, candidates = PurePosixPath(file.name).stem, list(filter(_may_date, body.split("\n")))
    own_order = dates.is_day_first([date_line, name, *candidates])
    calendar = _Calendar(zone, day_first if own_order is None else own_order)
    for words in (name, date_line):
        calendar.look_in(words)

    # Named after its words, so that a renamed or lengthened note is still the same one.
    session_id, lines = f"note:{_identity(title + date_line)}", []
    seen: Counter[str] = Counter()
    for paragraph in _paragraphs(body, calendar):
        for piece in chunks.cut(paragraph, PARAGRAPH):
            undated_id = f"{session_id}:{_identity(piece)}"
            external_id = f"{undated_id}:{calendar.at.date()}" if calendar.at else undated_id
            seen[external_id] += 1
            if seen[external_id] > 1:
                external_id += f"#{seen[external_id]}"
            at = calendar.at or file.modified or timezone.now()
            former = Line.Former(undated_id, is_misdated=not calendar.is_iso) if calendar.at else None
            lines.append(Line(external_id, Message.Role.USER, piece, at, former=former))
    yield from (ReportRemark(f"{file.path}: {words}", AMBIGUOUS) for words in calendar.ambiguous)
    if undated := sum(line.former is None for line in lines):
        yield ReportRemark(file.path, UNDATED, undated)
    yield Thread(session_id, without_secrets(title[:500]), lines)


class _Calendar:
    """The date that holds at the place being read."""

    def __init__(self, zone: tzinfo, day_first: bool | None) -> None:
        self.zone, self.day_first = zone, day_first
        self.at: datetime | None = None
        self.is_iso = False
        self.ambiguous: list[str] = []

    def look_in(self, words: str) -> None:
        self._move_to(dates.find(words, self.zone, day_first=self.day_first), words)

    def date_of(self, line: str) -> datetime | None:
        words = line.strip("#*_:\t ")
        if not _may_date(line) or (self.day_first is None and dates.is_ambiguous(words)):
            return None
        if not line.startswith("#"):
            is_dated = dates.YEAR.search(words) or dates.NUMERIC.search(words)
            return dates.read(words, self.zone, day_first=self.day_first, needs_day=True) if is_dated else None
        if dates.YEAR.search(words) or dates.NUMERIC.search(words):
            return dates.find(words, self.zone, day_first=self.day_first) or dates.read(words, self.zone)
        is_spelled = any(map(str.isalpha, words))  # “21 March”, in the year of the entry before it.
        return dates.read(f"{words} {self.at.year}", self.zone, needs_day=True) if self.at and is_spelled else None

    def pass_by(self, line: str) -> None:
        words = line.strip("#*_:\t ")
        is_about_a_date = line.startswith("#") or dates.NUMERIC.fullmatch(words)
        self._move_to(self.date_of(line), words if is_about_a_date or ISO_DAY.fullmatch(words) else "")

    def _move_to(self, at: datetime | None, words: str) -> None:
        if at:
            self.at, self.is_iso = at, bool(ISO_DAY.search(words))
        elif self.day_first is None and dates.is_ambiguous(words):
            self.ambiguous.append(words)


def _may_date(line: str) -> bool:
    longest = LONGEST_HEADING if line.startswith("#") else LONGEST_DATE_LINE
    return len(line) <= longest and any(map(str.isdigit, line))


def _paragraphs(body: str, calendar: _Calendar) -> Iterator[str]:
    """A heading stays with what follows it, and a block of code stays whole. Each comes while its date holds."""
    held: list[str] = []
    in_code = has_words = False
    for line in map(str.rstrip, body.split("\n")):
        in_code ^= line.lstrip().startswith("```")
        is_date = not in_code and calendar.date_of(line) is not None
        if has_words and not in_code and (is_date or not line):
            yield "\n".join(held)
            held, has_words = [], False
        if line or in_code:
            held.append(line)
            has_words = in_code or not (is_date or line.startswith("#"))
        if not in_code:
            calendar.pass_by(line)
    if held:
        yield "\n".join(held)


def _identity(text: str) -> str:
    return fingerprint(" ".join(fold(text).split()))
