"""When a repeating reminder comes next."""

from datetime import UTC, date, datetime, timedelta, tzinfo

from dateutil.rrule import rrulestr


def rule_for(repeats: str, begins_on: date) -> str:
    """As iCalendar writes it. A day that a month lacks becomes that month's last."""
    day = f"BYMONTHDAY={begins_on.day}"
    if begins_on.day > 28:
        day += ",-1;BYSETPOS=1"
    rules = {
        "daily": "FREQ=DAILY",
        "weekdays": "FREQ=WEEKLY;BYDAY=MO,TU,WE,TH,FR",
        "weekly": "FREQ=WEEKLY",
        "monthly": f"FREQ=MONTHLY;{day}",
        "yearly": f"FREQ=YEARLY;BYMONTH={begins_on.month};{day}",
    }
    return rules[repeats]


def next_after(after: datetime, repeats: str, start: datetime, zone: tzinfo) -> datetime:
    """`start` is by the wall clock. A time that the clocks skip comes an hour later, and one that they repeat, once."""
    rule = rrulestr(rule_for(repeats, start.date()), dtstart=start)
    day_before = after.astimezone(zone).replace(tzinfo=None) - timedelta(days=1)
    moments = (each.replace(tzinfo=zone).astimezone(UTC) for each in rule.xafter(day_before))
    upcoming: datetime = next(moment for moment in moments if moment > after)
    return upcoming
