"""Questions asked, answered and expired, week by week."""

from collections import Counter
from dataclasses import dataclass
from datetime import date, datetime, timedelta

from django.utils import timezone

from core.models import User
from curiosity.models import Question

WEEKS = 12
SERIES = ("asked", Question.Status.ANSWERED, Question.Status.EXPIRED)


@dataclass(frozen=True)
class Bar:
    series: str
    count: int
    height: int  # In percent of the tallest.


def by_week(user: User) -> dict[date, list[Bar]]:
    def monday(moment: datetime) -> date:
        day = moment.astimezone(user.profile.zone).date()
        return day - timedelta(day.weekday())

    counts = Counter[tuple[date, str]]()
    for asked_at, closed_at, status in Question.objects.filter(user=user).values_list(
        "asked_at", "closed_at", "status"
    ):
        counts[monday(asked_at), "asked"] += 1
        if closed_at:
            counts[monday(closed_at), status] += 1
    weeks = [monday(timezone.now()) - timedelta(weeks=ago) for ago in reversed(range(WEEKS))]
    tallest = 1
    for week in weeks:
        for series in SERIES:
            tallest = max(tallest, counts[week, series])
    bars: dict[date, list[Bar]] = {}
    for week in weeks:
        bars[week] = []
        for series in SERIES:
            count = counts[week, series]
            bars[week].append(Bar(series, count, 100 * count // tallest))
    return bars


def totals(weeks: dict[date, list[Bar]]) -> dict[str, int]:
    by_series: dict[str, int] = {}
    for bars in weeks.values():
        for bar in bars:
            by_series[bar.series] = by_series.get(bar.series, 0) + bar.count
    return by_series
