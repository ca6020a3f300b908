"""What a fact says about time, counted from the day it was said. That goes into fields, and its words stay."""

from dataclasses import dataclass
from datetime import date, datetime, time, timedelta, tzinfo

from core.talk import reading
from engines.reader import Reading, Tag
from engines.text.times import Days, days_of
from ucm.models import UserFact

# A plan is kept this long after its date, so that Kith can ask how it went.
GRACE = timedelta(days=7)
UNDATED = timedelta(days=30)


@dataclass(frozen=True)
class Timing:
    happened: Days | None = None
    last_day: date | None = None

    def put_on(self, fact: UserFact, zone: tzinfo) -> None:
        first, last = self.happened or (None, None)
        fact.happened_on, fact.happened_by = first, last if last != first else None
        fact.expires_at = self.last_day and datetime.combine(self.last_day + timedelta(1), time(), zone)


def timing_of(text: str, said_on: date, clause: str = "") -> Timing:
    """`clause` is where it was said, which may hold a date that the fact's wording left out."""
    readings = []
    for words in (text, clause):
        if words:
            readings.append(reading.read(words))
    ahead = _days(readings, Tag.AHEAD, said_on)
    until = _days(readings, Tag.UNTIL, said_on)
    happened = ahead or _days(readings, Tag.PAST, said_on)
    if until and until[1] >= said_on:
        return Timing(happened, until[1])
    # To lose a lasting fact costs more than to keep a passing one, so both wordings must be passing.
    for read in readings:
        if not read.tagged(Tag.PASSING) or read.tagged(Tag.FACT, Tag.STANDING):
            return Timing(happened)
    return Timing(happened, max(ahead[1], said_on) + GRACE if ahead else said_on + UNDATED)


def _days(readings: list[Reading], tag: Tag, said_on: date) -> Days | None:
    """Of the last such phrase, since “moved from Tuesday to Friday” ends with what holds."""
    for each in readings:
        for part in reversed(each.tagged(tag)):
            if days := days_of(part.text, each.language, said_on, is_ahead=tag != Tag.PAST):
                return days
    return None


def dates_of(fact: UserFact) -> str:
    """To stand beside its words, which may say “yesterday”."""
    dates = [f"said {fact.day_of(fact.said_at)}"]
    if fact.yearly_on:
        dates.append(f"every {fact.yearly_on:%-d %B}")
    elif fact.happened:
        dates.append(f"refers to {fact.happened}")
    if fact.expires_at:
        dates.append(f"holds until {fact.last_day}")
    return ", ".join(dates)
