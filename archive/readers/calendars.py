"""An iCalendar file. Its coming events join the agenda."""

import re
from collections import defaultdict
from collections.abc import Iterator
from datetime import date, datetime, timedelta, tzinfo
from functools import partial
from typing import Any

import recurring_ical_events
from django.utils import timezone
from icalendar import Calendar

from archive.readers.threads import ReportRemark, Skip
from core.errors import InvalidError
from core.transfer.ledger import Step
from ucm.portable import Planned, add_planned

NOT_ENTRIES = ("VTIMEZONE", "VALARM")
DETAILS = ("DESCRIPTION", "ATTENDEE", "ATTACH", "URL")
# Unless the next line goes on from this one.
TRAILING_SPACE = re.compile(r"(?<![ \t])[ \t]++(?=\r?\n(?![ \t]))")


def is_calendar(text: str) -> bool:
    return text.lstrip()[:15].upper() == "BEGIN:VCALENDAR"


def steps(name: str, text: str, zone: tzinfo) -> Iterator[Step]:
    try:
        calendars = Calendar.from_ical(TRAILING_SPACE.sub("", text.strip()), multiple=True)
    except ValueError:
        calendars = []
    if not calendars or not text.rstrip().upper().endswith("END:VCALENDAR"):
        raise InvalidError(f"{name} is cut off or is not a valid calendar, so export it again.")
    for calendar in calendars:
        series = defaultdict(list)  # An event that repeats has one more entry for each time that was changed.
        for number, entry in enumerate(calendar.subcomponents):
            if entry.name == "VEVENT":
                series[str(entry.get("UID", number))].append(entry)
            elif entry.name not in NOT_ENTRIES:
                yield Skip(_title(entry), "Only events are read, and no to-dos or journal entries.")
        for events in series.values():
            yield from _next_of(events, calendar, name, zone)


def _next_of(events: list[Any], calendar: Any, name: str, zone: tzinfo) -> Iterator[Step]:
    title, alone = _title(events[0]), calendar.copy()
    alone.subcomponents = events
    try:
        coming = recurring_ical_events.of(alone).after(timezone.localtime(timezone=zone))
        event = _first_not_cancelled(coming)
    except (ValueError, KeyError, TypeError, AttributeError, OverflowError):
        yield Skip(title, "The dates of these events cannot be read.")
        return
    if event is None:
        yield Skip(title, "These events are over, or were cancelled.")
        return

    rule = _rule_of(events)
    is_yearly = isinstance(rule, dict) and rule.get("FREQ") == ["YEARLY"] and not rule.keys() - {"FREQ", "WKST"}
    yield partial(add_planned, event=_planned(event, zone, f"the calendar {name}", is_yearly=is_yearly))
    if not is_yearly and (rule or any("RDATE" in each for each in events)):
        yield ReportRemark(title, "Of these repeating events, only the next time joins the agenda.")
    if any(detail in event for detail in DETAILS):
        yield Skip(title, "The descriptions, links and guests of these events were left out.")


def _first_not_cancelled(coming: Iterator[Any]) -> Any:
    for event, _ in zip(coming, range(100), strict=False):
        if not _is_cancelled(event):
            return event
    return None


def _rule_of(events: list[Any]) -> Any:
    for event in events:
        if "RRULE" in event:
            return event["RRULE"]
    return None


def _planned(event: Any, zone: tzinfo, origin: str, *, is_yearly: bool) -> Planned:
    start, end = _local(event["DTSTART"].dt, zone), _local(event["DTEND"].dt, zone)
    # An end is the first moment, or day, that is no longer part of it.
    before_end = end - (timedelta(seconds=1) if isinstance(end, datetime) else timedelta(days=1))
    first, last = _day(start), max(_day(start), _day(before_end))
    if is_yearly:
        when = f"every {first:%-d %B}"
    elif first == last:
        when = f"on {first:%A %-d %B %Y}"
    else:
        when = f"from {first:%-d %B %Y} to {last:%-d %B %Y}"
    if isinstance(start, datetime):
        when += f" at {start:%H:%M}"
    where = f", at {event['LOCATION']}" if event.get("LOCATION") else ""
    return Planned(f"{_title(event)} {when}{where}.", first, last, origin, is_yearly)


def _local(moment: date, zone: tzinfo) -> date:
    return moment.astimezone(zone) if isinstance(moment, datetime) and moment.tzinfo else moment


def _day(moment: date) -> date:
    return moment.date() if isinstance(moment, datetime) else moment


def _title(entry: Any) -> str:
    return str(entry.get("SUMMARY") or "An event with no title").strip()[:200]


def _is_cancelled(event: Any) -> bool:
    return str(event.get("STATUS", "")).upper() == "CANCELLED"
