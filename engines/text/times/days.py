"""The days that a phrase names."""

import re
from datetime import date, timedelta

from dateutil.relativedelta import relativedelta

from engines.text.times import phrases
from engines.text.times.phrases import take
from engines.text.times.words import MONTHS, WEEKDAYS

Days = tuple[date, date]

ANY_MONTH, ANY_WEEKDAY = "|".join(MONTHS), "|".join(WEEKDAYS)
STEPS = {
    "day": relativedelta(days=1),
    "week": relativedelta(weeks=1),
    "month": relativedelta(months=1),
    "year": relativedelta(years=1),
}


def days_of(phrase: str, language: str, today: date, *, is_ahead: bool) -> Days | None:
    """The first and the last day meant, or None if that is unclear."""
    read = phrases.read(phrase, language)
    return None if read.repeats else days_in(read.days, today, is_ahead)


def days_in(text: str, today: date, is_ahead: bool) -> Days | None:
    """`text` is in the notation, with no time of day."""
    end, text = take("(?:at |in |a )?(?:the )?(?P<end>end)", text)
    try:
        days = _counted(text, today, is_ahead) or _from_to(text, today, is_ahead)
        days = days or _named(f"this {text}" if end else text, today, is_ahead)
    except (ValueError, OverflowError):  # 31 February, or ten thousand years ago.
        return None
    if days and end:
        return max(days[0], days[1] - (days[1] - days[0]) // 3), days[1]
    return days


def _counted(text: str, today: date, is_ahead: bool) -> Days | None:
    """Reads "3 week ago", "in 3 week" and, as a stretch that begins or ends today, "next 3 week"."""
    found, rest = take(r"(?P<count>\d{1,3}|a) (?P<unit>day|week|month|year)", text)
    words = set(rest.split()) - {"the"}
    if not found or not words <= ({"in", "next"} if is_ahead else {"ago", "last"}):
        return None
    step = STEPS[found["unit"]] * (1 if found["count"] == "a" else int(found["count"]))
    day = today + step if is_ahead else today - step
    if "last" in words or (is_ahead and words != {"in"}):
        return min(today, day), max(today, day)
    return _whole(found["unit"], day)


def _from_to(text: str, today: date, is_ahead: bool) -> Days | None:
    """Reads "14-18 april", and "april 14 th 18 th", whose "to" the notation drops."""
    found, rest = take(r"(?P<first>\d\d?)(?: th)?[- ](?:the )?(?P<last>\d\d?)(?: th)?", text)
    month, rest = take(f"(?P<name>{ANY_MONTH})", rest)
    if not found or not month or int(found["first"]) >= int(found["last"]):
        return None
    last = _named(f"{found['last']} {month['name']} {rest}", today, is_ahead)
    return (last[0].replace(day=int(found["first"])), last[0]) if last else None


def _named(text: str, today: date, is_ahead: bool) -> Days | None:
    if re.fullmatch(r"\d{4}-\d\d-\d\d", text):
        return _whole("day", date.fromisoformat(text))
    if re.search(rf"\d th (?:{ANY_WEEKDAY})", text):  # "The 2nd Friday" is not Friday the 2nd.
        return None
    parts: dict[str, str] = {}
    for pattern in (
        r"(?P<year>(?:19|20|21)\d\d)(?: year)?",
        r"(?P<count>[-+]\d)(?P<unit>day|week|month|year)",
        rf"(?P<day>\d\d?)(?: th)? (?P<month>{ANY_MONTH})|(?P<month_>{ANY_MONTH})(?: (?:the )?(?P<day_>\d\d?)(?: th| day)?)?",
        r"(?:the|day) (?P<date>\d\d?)(?: th)?|(?P<date_>\d\d?) th",
        rf"(?P<weekday>{ANY_WEEKDAY})",
        r"(?P<span>weekend|week|month|year)",
        r"(?P<shift>last|this|next)",
    ):
        found, text = take(pattern, text)
        for name, value in found.items():
            parts[name.rstrip("_")] = value
    if not parts or set(text.split()) - {"the", "in", "a", "day" if "day" in parts else "a"}:
        return None

    shift = {"last": -1, "this": 0, "next": 1}.get(parts.pop("shift", ""))
    unit, count = parts.pop("unit", ""), int(parts.pop("count", 0))
    if not unit and shift is not None and parts.get("span") in STEPS:
        unit, count = parts.pop("span"), shift
    within = _whole(unit, today + STEPS[unit] * count) if unit else None
    if "year" in parts:
        if within:
            return None
        within = _whole("year", date(int(parts.pop("year")), 1, 1))
    if not parts:
        return within
    if within:
        if set(parts) == {"month"} and unit not in ("", "year"):  # "The last week of May."
            return None
        spans = _fitting(parts, *within)
        return spans[0] if len(spans) == 1 else None
    if shift and (shift > 0) != is_ahead:  # "The last Friday" of something, or "the next Monday" in a story.
        return None
    return _nearest(parts, today, is_ahead, shift)


def _nearest(parts: dict[str, str], today: date, is_ahead: bool, shift: int | None) -> Days | None:
    reach = timedelta(400 if "month" in parts else 62)
    spans = _fitting(parts, today, today + reach) if is_ahead else _fitting(parts, today - reach, today)[::-1]
    # Said on a Monday, "on Monday" and "last Monday" are not today. "This Monday" is.
    if shift or (shift is None and set(parts) == {"weekday"}):
        spans = [span for span in spans if not span[0] <= today <= span[1]]
    if not spans:
        return None
    # People disagree on whether "next Friday" can be this week's, and "in May", said in May, may be a year off.
    if shift == 1 and "month" not in parts and spans[0][0] <= _whole("week", today)[1]:
        return None
    if shift is None and spans[0] == _whole("month", today):
        return None
    return spans[0]


def _fitting(parts: dict[str, str], first: date, last: date) -> list[Days]:
    """The days, weekends or months that touch a stretch and agree with all that was said."""
    if parts.get("span", "weekend") != "weekend" or {"day", "date"} <= set(parts):
        return []
    number = parts.get("day") or parts.get("date")
    unit = "day" if number or "weekday" in parts else parts.get("span", "month")
    spans = set()
    for count in range((last - first).days + 1):
        day = first + timedelta(count)
        month, weekday = MONTHS[day.month - 1], WEEKDAYS[day.weekday()]
        is_named = parts.get("month", month) == month and parts.get("weekday", weekday) == weekday
        if is_named and int(number or day.day) == day.day and ("span" not in parts or day.weekday() > 4):
            spans.add(_whole(unit, day))
    if "month" in parts and not number and unit != "month":  # "A Friday in May."
        return []
    return sorted(spans)


def _whole(unit: str, day: date) -> Days:
    monday = day - timedelta(day.weekday())
    if unit == "weekend":
        return monday + timedelta(5), monday + timedelta(6)
    first = {"day": day, "week": monday, "month": day.replace(day=1), "year": date(day.year, 1, 1)}[unit]
    return first, first + STEPS[unit] - timedelta(1)
