"""Finds time words in a query or a passage. Search only ranks by them, so it does without the reader."""

import re
from dataclasses import dataclass
from datetime import date
from functools import cache

from dateutil import parser

from engines.text.cleaning import fold
from engines.text.language import NAMES, code_of
from engines.text.times import phrases
from engines.text.times.days import days_in
from engines.text.times.words import MONTHS, UNKNOWN, WEEKDAYS, library_words, notation

WORD = re.compile(r"\d+(?:-\d+)*[a-z]*|[\u3400-\u9fff]|[^\W\d\u3400-\u9fff]+")
YEAR = re.compile(r"\b(?:19|20)\d\d\b")
DATE_IN_DIGITS = re.compile(r"\b\d\d?([./])\d\d?\1(?:19|20)\d\d\b")
LONGEST_PHRASE = 7  # In words.
ASKS_WHEN = re.compile(
    r"^\W*(?:when|quando|cuando|quand|wann)\b|什么时候"
    r"|\b(?:how long|(?:what|which) (?:year|month|day|date)|quanto tempo|que (?:ano|mes|dia))\b"
)
# English ones that name no day, and so are not in the library.
VAGUE_TIMES = ("recently", "since", "years", "months", "weeks", "last night", "this morning", "the other day")
SEASONS = ("weekend", "spring", "summer", "autumn", "fall", "winter", "mon", "tue", "tues", "wed", "fri", "sat")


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
    """The period that the text names in the most words. A month or weekday alone is taken as the latest one."""
    language, words = code_of(text), list(WORD.finditer(text))
    if (digits := DATE_IN_DIGITS.search(text)) and (day := _day_in_digits(digits[0], language)):
        return Period(day, day, digits.start(), digits.end(), relative=False)
    for length in range(LONGEST_PHRASE, 0, -1):
        for first, last in zip(words, words[length - 1 :], strict=False):
            if period := _period(text, first.start(), last.end(), language, today):
                return period
    return None


def mentions_time(text: str) -> bool:
    # Every imported passage is asked, and sets are many times faster than reading its phrases.
    language, words = code_of(text), WORD.findall(fold(text))
    openers = _first_words(language)
    runs = set()
    for start, word in enumerate(words):
        if word in openers:
            for length in (1, 2, 3):
                runs.add(" ".join(words[start : start + length]))
    return bool(runs & _time_words(language) or YEAR.search(text))


@cache
def _first_words(language: str) -> frozenset[str]:
    return frozenset(phrase.partition(" ")[0] for phrase in _time_words(language))


def asks_when(text: str) -> bool:
    return bool(ASKS_WHEN.search(fold(text)))


def _day_in_digits(digits: str, language: str) -> date | None:
    """The day comes first, but for English with slashes, where either may."""
    try:
        day_first, month_first = parser.parse(digits, dayfirst=True), parser.parse(digits)
    except parser.ParserError:
        return None
    is_unclear = language == "en" and "/" in digits and day_first != month_first
    return None if is_unclear else day_first.date()


def _period(text: str, start: int, end: int, language: str, today: date) -> Period | None:
    phrase = text[start:end]
    written = notation(phrase, language).split()
    if not written or UNKNOWN in written or not _names_a_time(phrase, written, language):
        return None
    read = phrases.read(phrase, language)
    days = None if read.repeats or read.clock else days_in(read.days, today, is_ahead="next" in written)
    if days is None:
        return None
    has_year, has_month = bool(YEAR.search(phrase)), not set(written).isdisjoint(MONTHS)
    is_shifted = not set(written).isdisjoint(("last", "this", "next"))
    relative = not has_year and (is_shifted or not has_month)
    return Period(*days, start, end, relative, yearly=has_month and not has_year and not is_shifted)


def _names_a_time(phrase: str, written: list[str], language: str) -> bool:
    """By itself, “march” or “2019” may be something else, and so may “the first” and “this may”."""
    words = WORD.findall(phrase)
    if len(words) > 1 and notation(phrase.removesuffix(words[-1]), language).split() == written:
        return False  # Its last word adds nothing.
    if len(words) == 1:
        return written[0][0] in "+-" or "-" in phrase
    if words[-1] == "may" and "this" in written:
        return False
    return bool(set(written) - {"the", "in", "a", "th", *filter(str.isdigit, written)} or YEAR.search(phrase))


@cache
def _time_words(language: str) -> set[str]:
    known = library_words(language if language in NAMES else "en")
    words = set()
    for name, meaning in known.items():
        is_shift = meaning[:1] in ("+", "-") and meaning[1:2].isdigit()
        if not (is_shift or meaning in (*MONTHS, *WEEKDAYS, "ago")):
            continue
        # Three letters are as often another word: “may”, “sun”, “mar”.
        if len(name) > 3 or not name.isascii():
            words.add(" ".join(WORD.findall(fold(name))))
    seasons = set()
    for shift in ("last", "next", "this"):
        for season in SEASONS:
            seasons.add(f"{shift} {season}")
    return (words - {"before"}) | {"ago", "tonight", *VAGUE_TIMES, *seasons}
