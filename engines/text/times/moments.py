"""The moment that a phrase names, and how often it comes again."""

import re
from datetime import UTC, date, datetime, time, timedelta

from engines.text.times import phrases
from engines.text.times.days import ANY_MONTH, days_in
from engines.text.times.phrases import Phrase, take
from engines.text.times.words import WEEKDAYS

SECONDS = {"second": 1, "minute": 60, "hour": 3600}
REPEATS = {"day": "daily", "workday": "weekdays", "week": "weekly", "month": "monthly", "year": "yearly"}
USUAL_HOURS = {"morning": 9, "afternoon": 15, "evening": 19, "night": 21}


def moment_of(phrase: str, language: str, now: datetime) -> datetime | None:
    """When a reminder is first due, in the zone of `now`. None without a time of day, or if it is past."""
    read = phrases.read(phrase, language)
    # Hours pass and compare in UTC, since the wall clock skips or repeats one when it changes.
    instant = now.astimezone(UTC)
    if not (read.clock or read.part_of_day):
        wait = _wait(read.days)
        return (instant + wait).astimezone(now.tzinfo) if wait and not read.repeats else None
    for day in _due_days(read, now.date()):
        for since_midnight in _times_of_day(read):
            due = (datetime.combine(day, time(), now.tzinfo) + since_midnight).astimezone(UTC)
            if due > instant:
                return due.astimezone(now.tzinfo)
    return None


def repeat_of(phrase: str, language: str) -> str | None:
    """One of the values of REPEATS. None for any other rhythm, such as every other week."""
    read = phrases.read(phrase, language)
    unit, rest = _rhythm(read.days)
    if rest in WEEKDAYS and unit in ("", "week"):
        return "weekly"
    if not rest:
        return REPEATS.get(unit or ("day" if read.part_of_day else ""))
    if not days_in(rest, date(2000, 1, 1), is_ahead=True):
        return None
    if re.search(ANY_MONTH, rest):
        return "yearly" if unit in ("", "year") else None
    return "monthly" if unit == "month" or (not unit and rest.startswith("day ")) else None


def _rhythm(text: str) -> tuple[str, str]:
    """The unit that repeats, and the day within it. A counted unit ("3 month") stays in the latter."""
    found, rest = take(r"(?<!^\d )(?<!^\d\d )(?P<unit>workday|week|month|year|day(?! \d))", text)
    return found.get("unit", ""), rest


def _wait(text: str) -> timedelta | None:
    match = re.fullmatch(r"(?:in )?(a|\d{1,4}) (second|minute|hour|h)(?: (\d\d?) minute)?(?: in)?", text)
    if not match:
        return None
    count = 1 if match[1] == "a" else int(match[1])
    return timedelta(seconds=count * SECONDS.get(match[2], 3600), minutes=int(match[3] or 0))


def _due_days(read: Phrase, today: date) -> list[date]:
    unit, text = _rhythm(read.days) if read.repeats else ("", read.days)
    coming = [today + timedelta(count) for count in range(8)]
    if not text and unit in ("", "day", "workday"):
        return [day for day in coming if unit != "workday" or day.weekday() < 5]
    if read.repeats and text in WEEKDAYS:
        return [day for day in coming if WEEKDAYS[day.weekday()] == text]
    if weeks := re.fullmatch(r"in (\d\d?) week", text):
        return [today + timedelta(weeks=int(weeks[1]))]
    spans = [days_in(text, day, is_ahead=True) for day in coming[: 2 if read.repeats else 1]]
    return [span[0] for span in spans if span and span[0] == span[1]]


def _times_of_day(read: Phrase) -> list[timedelta]:
    """What the clock may mean, earliest first."""
    if not read.clock:
        return [timedelta(hours=USUAL_HOURS[read.part_of_day])]
    hour, minute = int(read.clock["hour"]), int(read.clock.get("minute", 0))
    half = read.clock.get("half") or read.part_of_day
    if hour > 24 or minute > 59:
        return []
    if hour > 12:
        hours = [hour]
    elif half in ("night", "evening") and hour % 12 < 5:
        hours = [hour % 12 + 24]
    elif half:
        hours = [hour % 12 + (0 if half in ("am", "morning") else 12)]
    elif read.clock["hour"].startswith("0") or hour == 12 or ("exact" in read.clock and hour > 4):
        hours = [hour]
    elif hour < 5:
        hours = [hour + 12]
    elif read.days in ("", "+0day") and not read.repeats:
        hours = [hour, hour + 12]
    else:
        hours = [hour] if hour > 6 else []  # "Friday at 6" is an early start as often as it is dinner.
    return [timedelta(hours=hour, minutes=minute) for hour in hours]
