"""A spreadsheet's column of dates. Whether the day or the month comes first is decided for the whole column."""

import re
from collections.abc import Mapping
from contextlib import suppress
from datetime import date, datetime, time, timedelta, tzinfo
from time import strptime

from core.errors import InvalidError

NUMERIC = re.compile(r"(\d{1,2})([./-]) ?(\d{1,2})\2 ?(\d{4}|\d\d)")
CLOCK = re.compile(r"[ ,T]+(\d{1,2}):(\d\d)(?::(\d\d))?\s*([ap]m)?$", re.IGNORECASE)
SPELLED = ("%Y %m %d", "%d %B %Y", "%d %b %Y", "%B %d %Y", "%b %d %Y", "%d %b %y", "%A %B %d %Y", "%A %d %B %Y")
SPREADSHEET_EPOCH = date(1899, 12, 30)


def read_column(cells: Mapping[int, str], zone: tzinfo) -> dict[int, datetime]:
    """Cells by line number."""
    day_first, moments = _is_day_first(cells), {}
    for line, cell in cells.items():
        try:
            moment = _read(cell, day_first)
            if not 1900 <= moment.year <= 2200:
                raise ValueError
        except ValueError:
            raise InvalidError(f"“{cell[:40]}” on line {line} is not a date, so write it as 2024-03-21.") from None
        moments[line] = moment if moment.tzinfo else moment.replace(tzinfo=zone)
    return moments


def _is_day_first(cells: Mapping[int, str]) -> bool:
    found = {line: match for line, cell in cells.items() if (match := NUMERIC.fullmatch(CLOCK.sub("", cell)))}
    day_first = any(int(match[1]) > 12 or match[2] == "." for match in found.values())
    month_first = any(int(match[3]) > 12 for match in found.values())
    for line, match in found.items():
        if day_first == month_first and int(match[1]) != int(match[3]):
            raise InvalidError(
                f"“{match[0]}” on line {line} could have the day or the month first, so write dates as 2024-03-21."
            )
    return day_first


def _read(cell: str, day_first: bool) -> datetime:
    with suppress(ValueError):
        if ":" in cell:
            return datetime.fromisoformat(cell.removesuffix(" UTC"))
    moment = time(12)
    if clock := CLOCK.search(cell):
        hour = int(clock[1]) % 12 + 12 * (clock[4].lower() == "pm") if clock[4] else int(clock[1])
        moment = time(hour, int(clock[2]), int(clock[3] or 0))
    return datetime.combine(_day(CLOCK.sub("", cell), day_first), moment)


def _day(text: str, day_first: bool) -> date:
    if re.fullmatch(r"[1-6]\d{4}(?:[.,]\d+)?", text):  # A date that lost its formatting.
        return SPREADSHEET_EPOCH + timedelta(int(text[:5]))
    shapes: tuple[str, ...] = ("%Y%m%d",) if re.fullmatch(r"\d{8}", text) else SPELLED
    if match := NUMERIC.fullmatch(text):
        shapes = (f"{'%d %m' if day_first else '%m %d'} {'%Y' if len(match[4]) == 4 else '%y'}",)
    words = " ".join(re.findall(r"[^\W_]+", re.sub(r"(?<=\d)(?:st|nd|rd|th)\b", "", text)))
    for shape in shapes:
        with suppress(ValueError):
            return date(*strptime(words, shape)[:3])
    raise ValueError(text)
