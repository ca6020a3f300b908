"""Markdown or text that the person wrote. It is kept as their own words, a paragraph to a message."""

import re
from collections import Counter
from collections.abc import Iterator
from datetime import tzinfo
from pathlib import PurePosixPath

from django.utils import timezone

from archive.bundles import File
from archive.readers import dates
from archive.readers.entry_dates import EntryDates, may_date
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
DATED = re.compile(r"^(?:date|created)\s*:.*", re.IGNORECASE | re.MULTILINE)

UNDATED = "No date was found for these, so they carry the time at which their file was last changed."
ONLY_THE_YEAR = "Only the year could be read from these headings, so the day of their entries is a guess."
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
    name = PurePosixPath(file.name).stem
    candidates = [line[:200] for line in body.split("\n") if may_date(line)]
    own_order = dates.is_day_first([date_line, name, *candidates])
    calendar = EntryDates(zone, day_first if own_order is None else own_order)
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
    for words in calendar.ambiguous:
        yield ReportRemark(f"{file.path}: {words}", AMBIGUOUS)
    for words in calendar.only_the_year:
        yield ReportRemark(f"{file.path}: {words}", ONLY_THE_YEAR)
    if undated := sum(line.former is None for line in lines):
        yield ReportRemark(file.path, UNDATED, undated)
    yield Thread(session_id, without_secrets(title[:500]), lines)


def _paragraphs(body: str, calendar: EntryDates) -> Iterator[str]:
    """A heading stays with what follows it, and a block of code stays whole. Each comes while its date holds."""
    held: list[str] = []
    in_code = has_words = tells_something = False
    for line in map(str.rstrip, body.split("\n")):
        in_code ^= line.lstrip().startswith("```")
        is_date = not in_code and calendar.date_of(line) is not None
        ends_paragraph = has_words and not line
        ends_entry = is_date and (has_words or tells_something)
        if not in_code and (ends_paragraph or ends_entry):
            yield "\n".join(held)
            held, has_words, tells_something = [], False, False
        if line or in_code:
            held.append(line)
            is_bare_date = is_date and calendar.is_only_a_date(line)
            has_words = in_code or not (is_bare_date or line.startswith("#"))
            tells_something |= is_date and not is_bare_date  # “## 5 May 2021: moved house” needs no more.
        if not in_code:
            calendar.pass_by(line)
    if held:
        yield "\n".join(held)


def _identity(text: str) -> str:
    return fingerprint(" ".join(fold(text).split()))
