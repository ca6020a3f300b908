"""Dates as people and spreadsheets write them. Whether the day or the month comes first is decided for a whole file."""

import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from datetime import date, datetime, time, timedelta, tzinfo
from functools import cache, lru_cache
from typing import Any

from core.errors import InvalidError
from engines.text.language import NAMES

NUMERIC = re.compile(r"(?<![\d./-])(\d{1,2})([./-]) ?(\d{1,2})\2 ?(\d{4}|\d\d)(?!\d)")
ISO = re.compile(r"(?<!\d)((?:19|20)\d\d)([-_./]?)(\d\d)\2(\d\d)(?!\d)")
YEAR = re.compile(r"(?<!\d)(?:19|20)\d\d(?!\d)")
SPREADSHEET_EPOCH = date(1899, 12, 30)
# In words: “Sunday the 21st of March 2021”.
LONGEST_DATE = 6


def read_column(cells: Mapping[int, str], zone: tzinfo) -> dict[int, datetime]:
    """Cells by line number. One that holds no date is left out."""
    day_first, moments = is_day_first(cells.values()), {}
    for line, cell in cells.items():
        if day_first is None and is_ambiguous(cell):
            raise InvalidError(
                f"“{cell[:40]}” on line {line} could have the day or the month first, so write dates as 2024-03-21."
            )
        if moment := read(cell, zone, day_first=day_first):
            moments[line] = moment
    return moments


def is_day_first(texts: Iterable[str]) -> bool | None:
    """None if nothing shows it, or if they disagree."""
    day_first = month_first = False
    for text in texts:
        if match := NUMERIC.search(text):
            day_first = day_first or int(match[1]) > 12 or match[2] == "."
            month_first = month_first or int(match[3]) > 12
    return None if day_first == month_first else day_first


def is_ambiguous(text: str) -> bool:
    match = NUMERIC.search(text)
    return bool(match and int(match[1]) != int(match[3]) and max(int(match[1]), int(match[3])) <= 12)


def read(text: str, zone: tzinfo, *, day_first: bool | None = None, needs_day: bool = False) -> datetime | None:
    """The text as a whole. With no time of day it is noon, and with no day the month's first."""
    moment = _parsed(text.strip()[:100], day_first, needs_day)
    if moment is None or not 1900 <= moment.year <= 2200:
        return None
    if ":" not in text and moment.time() == time():
        moment = moment.replace(hour=12)
    return moment if moment.tzinfo else moment.replace(tzinfo=zone)


def find(text: str, zone: tzinfo, *, day_first: bool | None) -> datetime | None:
    """A day among other words, as in a heading or a file's name."""
    if iso := ISO.search(text):
        with suppress(ValueError):
            return datetime(int(iso[1]), int(iso[3]), int(iso[4]), 12, tzinfo=zone)
    if numeric := NUMERIC.search(text):
        return None if day_first is None and is_ambiguous(text) else read(numeric[0], zone, day_first=day_first)
    words = text.replace("_", " ").split()
    for end, word in enumerate(words, 1):
        if not YEAR.search(word):
            continue
        for start in range(max(end - LONGEST_DATE, 0), end):
            if moment := read(" ".join(words[start:end]).strip("*:()[]"), zone, needs_day=True):
                return moment
    return None


@lru_cache(maxsize=4096)
def _parsed(text: str, day_first: bool | None, needs_day: bool) -> datetime | None:
    with suppress(ValueError):
        return datetime.fromisoformat(text.removesuffix(" UTC"))
    if re.fullmatch(r"[1-6]\d{4}(?:[.,]\d+)?", text):  # A date that lost its formatting.
        return datetime.combine(SPREADSHEET_EPOCH + timedelta(int(text[:5])), time())
    order = None
    if numeric := NUMERIC.match(text):
        order = "DMY" if day_first or int(numeric[1]) > 12 else "MDY"
    elif YEAR.match(text):
        order = "YMD"
    moment: datetime | None = _parser(order, needs_day).get_date_data(text).date_obj
    return moment


@cache
def _parser(order: str | None, needs_day: bool) -> Any:
    from dateparser.date import DateDataParser  # It is slow to import, and most files never need it.

    settings: Any = {
        "PARSERS": ["timestamp", "absolute-time"],
        "REQUIRE_PARTS": ["day", "month", "year"] if needs_day else ["month", "year"],
        "PREFER_DAY_OF_MONTH": "first",
        "TIMEZONE": "UTC",
    }
    return DateDataParser(languages=list(NAMES), settings=settings | ({"DATE_ORDER": order} if order else {}))
