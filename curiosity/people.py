"""Whom to ask after: someone whose birthday is near, or who matters and has not come up for long."""

from collections.abc import Iterator
from datetime import timedelta

from django.db.models import Count, Q, QuerySet
from django.utils import timezone

from core.models import User
from ucm import agenda
from ucm.models import Mention, Person, UserFact
from ucm.people import roles

MISSED_AFTER, NEAR = timedelta(days=30), timedelta(days=5)
# Someone matters once they have come up in this many messages.
MATTERS = 3


def missed(user: User, askable: QuerySet[UserFact]) -> Iterator[tuple[Person, UserFact]]:
    """Each with the latest fact about them, those who came up most first."""
    quiet = _still_there(user).filter(last_mentioned_at__lt=timezone.now() - MISSED_AFTER)
    counted = quiet.annotate(messages=Count("mentions__message", distinct=True))
    for person in counted.filter(messages__gte=MATTERS).order_by("-messages")[:5]:
        latest = (
            UserFact.objects.active().filter(project=None, mentions__person=person, mentions__is_subject=True).first()
        )
        # Once that fact has been asked about, they are left alone until something new is told of them.
        if latest and askable.filter(pk=latest.pk).exists():
            yield person, latest


def near_occasions(user: User, askable: QuerySet[UserFact]) -> list[agenda.Event]:
    today = timezone.localdate(timezone=user.profile.zone)
    of_the_gone = Mention.objects.filter(user=user, person__in=_gone(user), fact__isnull=False).values("fact")
    yearly = askable.filter(yearly_on__isnull=False).exclude(pk__in=of_the_gone)
    return agenda.coming_up(user, yearly, (today + timedelta(days=1), today + NEAR))


def _still_there(user: User) -> QuerySet[Person]:
    return Person.objects.filter(user=user).exclude(kind=Person.Kind.PLACE).exclude(pk__in=_gone(user))


def _gone(user: User) -> QuerySet[Person]:
    """Also if that was told as passing news and has run out. To ask after the dead costs more than silence."""
    told = Q(mentions__fact__occasion=UserFact.Occasion.GONE)
    return Person.objects.filter(told | Q(role=roles.EX), user=user)
