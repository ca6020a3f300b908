"""The date that holds at each line of a note or a diary."""

import re
from datetime import datetime, timedelta, tzinfo

from django.utils import timezone

from archive.readers import dates

# A line that is no heading dates what follows only if it is a date and no more, or opens with one and a colon or dash.
LONGEST_DATE_LINE, LONGEST_HEADING = 40, 120
AFTER_OPENING = re.compile(r":\s|\s[-–—]\s")
ISO_DAY = re.compile(r"(?:19|20)\d\d-\d\d-\d\d")
# “2 January” is in another year than the entry before it, if that brings the two this close.
ACROSS_NEW_YEAR = timedelta(days=62)


class EntryDates:
    def __init__(self, zone: tzinfo, day_first: bool | None) -> None:
        self.zone, self.day_first = zone, day_first
        self.at: datetime | None = None
        self.is_iso = False
        self.ambiguous: list[str] = []
        self.only_the_year: list[str] = []
        # That of the last dated heading: 2 for “##”.
        self._level = 0

    def look_in(self, words: str) -> None:
        self._move_to(dates.find(words, self.zone, day_first=self.day_first), words)

    def date_of(self, line: str) -> datetime | None:
        """A day that is still ahead is a plan, and not when something was written."""
        at = self._day_in(line) or self._year_in(line)
        return at if at and at < timezone.now() + timedelta(days=1) else None

    def is_only_a_date(self, line: str) -> bool:
        words = _bare(line)
        with_year = words if _has_year(words) or not self.at else f"{words} {self.at.year}"
        return dates.read(with_year, self.zone, day_first=self.day_first) is not None

    def pass_by(self, line: str) -> None:
        words, at = _dating_words(line), self.date_of(line)
        if at and not self._day_in(line):
            self.only_the_year.append(words)
        is_about_a_date = line.startswith("#") or dates.NUMERIC.fullmatch(words) or ISO_DAY.fullmatch(_bare(line))
        self._move_to(at, words if is_about_a_date else "")
        if at:
            self._level = _level_of(line)

    def _day_in(self, line: str) -> datetime | None:
        words = _dating_words(line)
        if not may_date(line) or (self.day_first is None and dates.is_ambiguous(words)):
            return None
        if not line.startswith("#"):
            return dates.read(words, self.zone, day_first=self.day_first, needs_day=True) if _has_year(words) else None
        if _has_year(words):
            return dates.find(words, self.zone, day_first=self.day_first) or dates.read(words, self.zone)
        return self._near_last_entry(words) if any(map(str.isalpha, words)) else None

    def _near_last_entry(self, day_and_month: str) -> datetime | None:
        if self.at is None:
            return None
        same_year = dates.read(f"{day_and_month} {self.at.year}", self.zone, needs_day=True)
        for year in (self.at.year + 1, self.at.year - 1) if same_year else ():
            other = dates.read(f"{day_and_month} {year}", self.zone, needs_day=True)
            if other and abs(other - self.at) <= ACROSS_NEW_YEAR:
                return other
        return same_year

    def _year_in(self, line: str) -> datetime | None:
        """For “Summer 2022” or a mistyped day, among dated headings of the same level."""
        year = dates.YEAR.search(line)
        if not (year and self.at and self._level and _level_of(line) == self._level) or dates.is_ambiguous(line):
            return None
        return self.at if self.at.year == int(year[0]) else datetime(int(year[0]), 1, 1, 12, tzinfo=self.zone)

    def _move_to(self, at: datetime | None, words: str) -> None:
        if at:
            self.at, self.is_iso = at, bool(ISO_DAY.search(words))
        elif self.day_first is None and dates.is_ambiguous(words):
            self.ambiguous.append(words)


def may_date(line: str) -> bool:
    words = _dating_words(line)
    longest = LONGEST_HEADING if line.startswith("#") else LONGEST_DATE_LINE
    return len(words) <= longest and any(map(str.isdigit, words))


def _dating_words(line: str) -> str:
    return _bare(line if line.startswith("#") else AFTER_OPENING.split(line, maxsplit=1)[0])


def _bare(line: str) -> str:
    return line.strip("#*_:\t ")


def _has_year(words: str) -> bool:
    return bool(dates.YEAR.search(words) or dates.NUMERIC.search(words))


def _level_of(line: str) -> int:
    return len(line) - len(line.lstrip("#"))
