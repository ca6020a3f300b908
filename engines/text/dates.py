"""Finds the days that a phrase such as "last March" or "ontem" stands for, in English and Portuguese."""

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, timedelta

Days = tuple[date, date]


def _numbered(names: str, start: int) -> dict[str, int]:
    return {name: number for number, group in enumerate(names.split(), start) for name in group.split("|")}


MONTHS = _numbered(
    """january|jan|janeiro february|feb|fevereiro march|março|marco april|apr|abril may|maio june|jun|junho
    july|jul|julho august|aug|agosto september|sept|sep|setembro october|oct|outubro november|nov|novembro
    december|dec|dezembro""",
    1,
)
WEEKDAYS = _numbered(
    """monday|segunda-feira tuesday|terça-feira|terça wednesday|quarta-feira thursday|quinta-feira
    friday|sexta-feira|sexta saturday|sábado|sabado sunday|domingo""",
    0,
)
NUMBERS = _numbered(
    "a|an|one|um|uma two|dois|duas three|três|tres four|quatro five|cinco six|seis seven|sete eight|oito "
    "nine|nove ten|dez",
    1,
)
UNITS = {
    "day": 1,
    "dia": 1,
    "week": 7,
    "semana": 7,
    "month": 30,
    "mês": 30,
    "mes": 30,
    "year": 365,
    "ano": 365,
}
NAMED_DAYS = {
    "the day before yesterday": -2,
    "anteontem": -2,
    "the day after tomorrow": 2,
    "depois de amanhã": 2,
    "yesterday": -1,
    "last night": -1,
    "ontem": -1,
    "tomorrow": 1,
    "amanhã": 1,
    "amanha": 1,
    "today": 0,
    "tonight": 0,
    "this morning": 0,
    "hoje": 0,
}
SHIFTS = {"last": -1, "this": 0, "next": 1, "passad": -1, "est": 0, "nest": 0, "próxim": 1, "que vem": 1}


@dataclass(frozen=True)
class Period:
    """From `first` to `last`, both included. `relative` if it is counted from the day it was said."""

    first: date
    last: date
    start: int
    end: int
    relative: bool
    yearly: bool = False  # It names a month but no year.


def find_period(text: str, today: date) -> Period | None:
    """The most exact period that the text names. A month or weekday alone is taken as the latest one."""
    for pattern, read in _READERS:
        for match in pattern.finditer(text.translate(_SMALL_ACCENTS)):
            with suppress(ValueError, OverflowError):  # 31 February, or ten thousand years ago.
                parts = {name: value.casefold() for name, value in match.groupdict().items() if value}
                relative = bool({"name", "count", "shift"} & set(parts))
                yearly = "month" in parts and "year" not in parts and not relative
                return Period(*read(parts, today), *match.span(), relative, yearly)
    return None


def mentions_time(text: str) -> bool:
    # Every imported passage is asked, and a set is many times faster than one pattern of all the words.
    text = text.lower()
    words = set(re.findall(r"\w+", text))
    if words & TIME_WORDS or any(YEAR_NUMBER.fullmatch(word) for word in words if word.isdigit()):
        return True
    return bool(words & PHRASE_WORDS and TIME_PHRASES.search(text))


def asks_when(text: str) -> bool:
    return bool(WHEN.search(text))


def _calendar_day(parts: dict[str, str], today: date) -> Days:
    month = MONTHS.get(parts["month"]) or int(parts["month"])
    day = date(int(parts.get("year", today.year)), month, int(parts["day"]))
    if "year" not in parts and day > today:
        day = day.replace(year=day.year - 1)
    return day, day


def _calendar_month(parts: dict[str, str], today: date) -> Days:
    month, shift = MONTHS[parts["month"]], SHIFTS.get(parts.get("shift", ""))
    years = {-1: -(month >= today.month), 0: 0, 1: month <= today.month, None: -(month > today.month)}[shift]
    return _month(int(parts.get("year", today.year + years)), month)


def _calendar_year(parts: dict[str, str], today: date) -> Days:
    return date(int(parts["year"]), 1, 1), date(int(parts["year"]), 12, 31)


def _named_day(parts: dict[str, str], today: date) -> Days:
    day = today + timedelta(NAMED_DAYS[parts["name"]])
    return day, day


def _weekday(parts: dict[str, str], today: date) -> Days:
    ahead = (WEEKDAYS[parts["weekday"]] - today.weekday()) % 7
    day = today + timedelta((ahead or 7) if SHIFTS.get(parts.get("shift", ""), -1) >= 0 else ahead - 7)
    return day, day


def _ago(parts: dict[str, str], today: date) -> Days:
    unit, count = UNITS[parts["unit"]], NUMBERS.get(parts["count"]) or int(parts["count"])
    middle, margin = today - timedelta(unit * count), timedelta(unit // 2)
    return middle - margin, middle + margin


def _shifted(parts: dict[str, str], today: date) -> Days:
    shift, unit = SHIFTS[parts["shift"]], UNITS.get(parts["unit"])
    if unit == 365:
        return _calendar_year({"year": str(today.year + shift)}, today)
    if unit == 30:
        return _month(today.year, today.month + shift)
    monday = today + timedelta(7 * shift - today.weekday())
    return monday + timedelta(0 if unit else 5), monday + timedelta(6)


def _month(year: int, month: int) -> Days:
    first, following = (date(year + (m - 1) // 12, (m - 1) % 12 + 1, 1) for m in (month, month + 1))
    return first, following - timedelta(1)


def _any(name: str, options: dict[str, int]) -> str:
    return f"(?P<{name}>{'|'.join(sorted(options, key=len, reverse=True))})"


_MONTH, _WEEKDAY = _any("month", MONTHS), _any("weekday", WEEKDAYS)
_DAY, _YEAR = r"(?P<day>\d{1,2})(?:st|nd|rd|th)?", r"(?P<year>(?:19|20)\d\d)"
_COUNT = rf"(?P<count>\d{{1,4}}|{'|'.join(NUMBERS)}) {_any('unit', UNITS)}(?:es|s)?"
_SPAN = r"(?P<unit>weekend|fim de semana|week|semana|month|mês|mes|year|ano)"
_BEFORE = r"(?:n[oa] )?(?P<shift>last|this|next|est|nest|próxim)(?:(?<=est)[ae]|(?<=xim)[oa])?"
_AFTER = r"(?P<shift>passad|que vem)[oa]?"
_RULES: list[tuple[str, Callable[[dict[str, str], date], Days]]] = [
    (rf"{_YEAR}-(?P<month>\d\d)-(?P<day>\d\d)", _calendar_day),
    (rf"{_DAY} (?:of |de )?{_MONTH}(?:,? ?(?:de )?{_YEAR})?", _calendar_day),
    (rf"{_MONTH} (?:the )?{_DAY}(?:,? ?{_YEAR}|(?!\d))", _calendar_day),
    (rf"{_MONTH},? (?:of |de )?{_YEAR}", _calendar_month),
    (_any("name", NAMED_DAYS), _named_day),
    (rf"{_COUNT} (?:ago|atrás)", _ago),
    (rf"h[aá] {_COUNT}", _ago),
    (rf"{_BEFORE} {_WEEKDAY}", _weekday),
    (rf"(?:n[oa] )?{_WEEKDAY} {_AFTER}", _weekday),
    (rf"(?:on|n[oa]) {_WEEKDAY}", _weekday),
    (rf"(?!this may){_BEFORE} {_MONTH}", _calendar_month),
    (rf"(?:em )?{_MONTH} {_AFTER}", _calendar_month),
    (rf"(?:in|during|since|early|late|em|desde) {_MONTH}", _calendar_month),
    (rf"(?<!the ){_BEFORE} {_SPAN}", _shifted),
    (rf"(?:n[oa] )?{_SPAN} {_AFTER}", _shifted),
    (rf"(?:in|during|of|em|de) {_YEAR}", _calendar_year),
]
# ASCII case folding, so that no other script's letter can pass for one of the names above.
_READERS = [(re.compile(rf"(?<!\w)(?ai:{rule})(?!\w)"), read) for rule, read in _RULES]
_SMALL_ACCENTS = str.maketrans("ÁÃÇÊÓ", "áãçêó")

TIME_WORDS = {
    *NAMED_DAYS,
    *WEEKDAYS,
    *MONTHS.keys() - {"may"},
    *("ago", "recently", "since", "years", "months", "weeks"),
    *("passado", "passada", "atrás", "desde", "anos", "meses", "semanas"),
}
YEAR_NUMBER = re.compile(_YEAR)
PHRASE_WORDS = {"last", "next", "this", "other", "feira"}
TIME_PHRASES = re.compile(
    r"\b(?:(?:last|next|this) (?:week|weekend|month|year|spring|summer|autumn|fall|winter|mon|tue|tues|wed|fri|sat)"
    r"|last night|this morning|the other day|(?:segunda|quarta|quinta)-feira)\b"
)
WHEN = re.compile(
    r"^\W*(?:when|quando)\b|\b(?:how long|(?:what|which) (?:year|month|day|date)|quanto tempo|que (?:ano|mês|dia))\b",
    re.IGNORECASE,
)
