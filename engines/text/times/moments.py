"""The moment that a phrase names, and how often it comes again."""

import re
from dataclasses import replace
from datetime import UTC, date, datetime, time, timedelta

from engines.text.times import phrases
from engines.text.times.days import ANY_MONTH, days_in
from engines.text.times.phrases import Phrase, take
from engines.text.times.words import UNKNOWN, WEEKDAYS, notation

SECONDS = {"second": 1, "minute": 60, "hour": 3600}
REPEATS = {"day": "daily", "workday": "weekdays", "week": "weekly", "month": "monthly", "year": "yearly"}
USUAL_HOURS = {"morning": 9, "afternoon": 15, "evening": 19, "night": 21}


def moment_of(phrase: str, language: str, now: datetime) -> datetime | None:
    """When a reminder is first due, in the zone of `now`. None without a time of day, or if it is past."""
    return _moment(phrases.read(phrase, language), now)


def moment_in_answer(answer: str, earlier: str, language: str, now: datetime) -> datetime | None:
    """What the answer leaves out is taken from the earlier phrase: “Friday”, and then “at 6pm”."""
    read, known = phrases.read(answer, language), phrases.read(earlier, language)
    if read.days.isdecimal() and not read.clock:  # “Make it 7.”
        read = replace(read, days="", clock={"hour": read.days})
    if _wait(read.days) and not read.clock:
        return _moment(read, now)
    if not (read.clock or read.part_of_day):
        read = replace(read, clock=known.clock, part_of_day=known.part_of_day)
    elif not read.clock and "minute" not in known.clock:  # “At 6”, and then “in the evening”.
        read = replace(read, clock=known.clock)
    elif not (read.days or read.part_of_day):
        read = replace(read, part_of_day=known.part_of_day or _same_half_of_day(read, known))
    if not read.days:
        read = replace(read, days=known.days, repeats=read.repeats or known.repeats)
    return _moment(read, now)


def is_understood(phrase: str, language: str) -> bool:
    """Whether it holds only time words, and is not counted back from an event. It may still lack a time of day."""
    words = notation(phrase, language).split()
    return bool(words) and UNKNOWN not in words and "ago" not in words


def _same_half_of_day(read: Phrase, known: Phrase) -> str:
    """Something at 18:00 that is moved “to 7” stays in the evening."""
    hour = read.clock["hour"]
    if "minute" not in known.clock or hour.startswith("0") or "exact" in read.clock or not 5 <= int(hour) < 12:
        return ""
    if int(known.clock["hour"]) > 12:
        return "afternoon"
    return "morning" if known.clock["hour"].startswith("0") else ""


def _moment(read: Phrase, now: datetime) -> datetime | None:
    # Hours pass and compare in UTC, since the wall clock skips or repeats one when it changes.
    instant = now.astimezone(UTC)
    if not (read.clock or read.part_of_day):
        wait = _wait(read.days)
        return (instant + wait).astimezone(now.tzinfo) if wait and not read.repeats else None
    for day in _due_days(read, now.date()):
        for since_midnight in _times_of_day(read, is_today=day == now.date()):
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
    if not text and unit == "workday":
        return [day for day in coming if day.weekday() < 5]
    if not text and unit in ("", "day"):
        return coming
    if read.repeats and text in WEEKDAYS:
        return [day for day in coming if WEEKDAYS[day.weekday()] == text]
    if weeks := re.fullmatch(r"in (\d\d?) week", text):
        return [today + timedelta(weeks=int(weeks[1]))]
    counted_from = coming[:2] if read.repeats else [today]
    days = []
    for day in counted_from:
        span = days_in(text, day, is_ahead=True)
        if span and span[0] == span[1]:
            days.append(span[0])
    return days


def _times_of_day(read: Phrase, *, is_today: bool) -> list[timedelta]:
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
    elif is_today and read.days in ("", "+0day") and not read.repeats:
        hours = [hour, hour + 12]
    else:
        hours = [hour] if hour > 6 else []  # "Friday at 6" is an early start as often as it is dinner.
    return [timedelta(hours=hour, minutes=minute) for hour in hours]
