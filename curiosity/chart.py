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
    tallest = max(counts[week, series] for week in weeks for series in SERIES) or 1
    return {
        week: [Bar(series, counts[week, series], 100 * counts[week, series] // tallest) for series in SERIES]
        for week in weeks
    }
