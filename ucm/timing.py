"""What a fact says about time, counted from the day it was said."""

import re
from dataclasses import dataclass
from datetime import date, timedelta

from engines.text.dates import NUMBERS, UNITS, Period, find_period
from engines.text.language import language_of

# A plan is kept this long after its date, so that Kith can ask how it went.
GRACE = timedelta(days=7)
UNDATED_STAY = timedelta(days=90)

LASTS = re.compile(
    rf"\b(?:for the next|(?:n|pel)[oa]s próxim[oa]s) (\d{{1,3}}|{'|'.join(NUMBERS)}) ({'|'.join(UNITS)})",
    re.IGNORECASE,
)
UNTIL = re.compile(r"\b(?:until|till|até)(?: the end of| ao?| o fim de)? (?=\w)", re.IGNORECASE)
FOR_NOW = re.compile(r"\b(?:temporar(?:il)?y|for now|for the time being|por enquanto|temporariamente)\b", re.IGNORECASE)
# Being away somewhere, a mood, or a pastime counted up: news for a week, and history after that.
PASSING = re.compile(
    r"(?:I(?:'m| am) (?:visiting|on holiday|on vacation)\b|(?:Eu e|E)stou (?:de férias|a visitar|visitando)\b"
    r"|(?:I(?:'m| am) in|(?:Eu e|E)stou (?:em|n[oa])) [A-ZÀ-Þ]\w+(?:\.?$| (?:a visitar|visitando|visiting))"
    r"|I(?:'m| am) (?:\w+ )?(?:nervous|worried|excited|stressed) about (?:the|this|it|my (?:interview|exam|test|trip))\b"
    r"|I played (?:a|two|three|four|five|some|a few) (?:games?|match(?:es)?|rounds?)\b)"
)
ONE_OFF = re.compile(
    r"\b(?:interview|exam|test|appointment|flight|operation|surgery|wedding|deadline|party|concert|race|presentation|will|"
    r"I'll|I(?:'m| am) (?:going to|flying|leaving|moving|starting)|entrevista|exame|consulta|voo|casamento|prazo|festa)\b",
    re.IGNORECASE,
)
AHEAD = re.compile(r"\b(?:have|I've got|is|are|will|I'll|I'm|am|tenho|é|vou)\b", re.IGNORECASE)
RECURS = re.compile(
    r"\b(?:every|each|always|usually|weekly|\w+ings|nights|afternoons|sempre|tod[oa]s)\b", re.IGNORECASE
)
YEARLY = re.compile(r"\b(?:birthday|anniversary|aniversário|faço anos)\b(?! (?:party|dinner|trip))", re.IGNORECASE)
PAST = re.compile(r"\b(?:\w{3,}ed|was|were|had|did|used to|\w{2,}(?:ei|ava))\b", re.IGNORECASE)


@dataclass(frozen=True)
class Timing:
    text: str
    happened_on: date | None = None
    last_day: date | None = None


def anchor(text: str, said_on: date, clause: str = "") -> Timing:
    """Put dates in place of words like "yesterday". `clause` is where it was said, which may hold one it left out."""
    period = find_period(text, said_on)
    if period and (day := _appointed_day(text, period, said_on)):
        preposition = {"on ": "on ", "no ": "em ", "na ": "em "}.get(text[period.start :][:3].lower(), "")
        return Timing(f"{text[: period.start]}{preposition}{day}{text[period.end :]}", day, day + GRACE)
    if period is None and (spoken := find_period(clause, said_on)) and spoken.relative and spoken.first != said_on:
        text = f"{text.rstrip('. ')} {clause[spoken.start : spoken.end]}."
        period = find_period(text, said_on)
    last_day = _last_day(text, said_on, period)
    if period is None or not period.relative:
        return Timing(text, period.first if period and str(period.first.year) in text else None, last_day)
    before, phrase, after = text[: period.start], text[period.start : period.end], text[period.end :]
    if period.first == period.last:
        preposition = "em " if language_of(text) == "portuguese" else "on "
        governed = re.search(r"\b(?:on|since|until|till|from|of|by|desde|até|de|em) $", before, re.IGNORECASE)
        phrase = f"{'' if governed else preposition}{period.first}"
    elif "(" not in after[:2]:
        phrase += f" ({_span(period)})"
    return Timing(f"{before}{phrase}{after}", period.first, last_day)


def _appointed_day(text: str, period: Period, said_on: date) -> date | None:
    """“On Tuesday” or “on 3 June” is the next one, when it is said of something that is to happen once."""
    is_one_day = period.first == period.last and not period.relative and str(period.first.year) not in text
    is_ahead = AHEAD.search(text[: period.start]) and not PAST.search(text)
    if not (is_one_day and is_ahead and ONE_OFF.search(text)) or RECURS.search(text) or YEARLY.search(text):
        return None
    if not period.yearly:
        return period.first + timedelta(7)
    following = find_period(text, said_on + timedelta(364))
    return following.first if following else None


def _span(period: Period) -> str:
    middle, days = period.first + (period.last - period.first) / 2, (period.last - period.first).days
    return f"{period.first} to {period.last}" if days < 20 else f"{middle:%Y-%m}" if days < 300 else str(middle.year)


def _last_day(text: str, said_on: date, period: Period | None) -> date | None:
    if match := LASTS.search(text):
        count = NUMBERS.get(match[1].lower()) or int(match[1])
        return said_on + timedelta(count * UNITS.get(match[2].lower(), 1))
    if (until := UNTIL.search(text)) and not PAST.search(text[: until.start()]):
        rest = text[until.end() :]
        ending = find_period(f"next {rest}", said_on) or find_period(rest, said_on)
        if ending and ending.start == 0 and ending.last >= said_on:
            return ending.last
    if period and period.relative and period.last >= said_on and not (PAST.search(text) or YEARLY.search(text)):
        is_this_week = 0 < (period.last - period.first).days < 7
        if period.first > said_on or is_this_week:
            return period.last + GRACE
    if PASSING.match(text):
        return said_on + GRACE
    return said_on + UNDATED_STAY if FOR_NOW.search(text) else None
