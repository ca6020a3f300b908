"""The admin's front page: what needs the attention of the person who is looking."""

from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from django import template
from django.db.models import Count, F, QuerySet, Sum
from django.template.defaultfilters import pluralize
from django.urls import reverse
from django.utils import timezone

from abm.models import ABMItem
from channels.models import Delivery
from core.background import monitor
from core.models import Job, ModelCall, User
from curiosity.models import Question, Template
from ucm.models import UserFact

register = template.Library()
register.simple_tag(monitor.statuses, name="agent_statuses")


@dataclass(frozen=True)
class Tile:
    label: str
    count: int
    url: str
    urgent: bool


@register.simple_tag
def needing_attention(user: User) -> list[Tile]:
    def tile(label: str, rows: QuerySet[Any], query: str, urgent: bool = True) -> Tile:
        options = rows.model._meta
        url = reverse(f"admin:{options.app_label}_{options.model_name}_changelist")
        count = rows.filter(user=user).count()
        return Tile(label.format(s=pluralize(count)), count, f"{url}?{query}", urgent)

    return [
        tile("fact{s}", UserFact.objects.active(), "status=active", urgent=False),
        _to_review(UserFact.objects.filter(user=user).to_review()),
        _to_review(ABMItem.objects.filter(user=user).to_review()),
        tile("question{s} waiting", Question.objects.pending(), "status__exact=pending", urgent=False),
        tile(
            "template{s} to approve",
            Template.objects.filter(status=Template.Status.PROPOSED),
            "status__exact=proposed",
        ),
        tile("undelivered message{s}", Delivery.objects.failing(), "o=-1"),
        _failing_jobs(user),
    ]


def _to_review(waiting: QuerySet[Any]) -> Tile:
    options, count = waiting.model._meta, waiting.count()
    cards = reverse(f"admin:{options.app_label}_{options.model_name}_review")
    return Tile(f"{options.verbose_name}{pluralize(count)} to review", count, cards, urgent=True)


def _failing_jobs(user: User) -> Tile:
    """An owner's count is of everyone's."""
    failing = Job.objects.exclude(error="")
    own = failing.filter(user=user).count()
    count = failing.count() if user.is_superuser else own
    url = f"{reverse('admin:core_job_changelist')}?o=-7" if own or not count else "#failures"
    return Tile(f"failing job{pluralize(count)}", count, url, urgent=True)


@register.simple_tag
def failures_of_others(user: User) -> list[Any]:
    """For an owner: how many of other people's jobs fail, and why. Their errors and their words stay theirs."""
    if not user.is_superuser:
        return []
    failing = Job.objects.exclude(error="").exclude(user=user)
    return list(failing.values("kind", "cause", "parked").annotate(count=Count("pk")).order_by("-count"))


@register.simple_tag
def model_usage(user: User) -> list[Any]:
    calls = ModelCall.objects.filter(user=user, at__gt=timezone.now() - timedelta(days=7))
    totals = calls.values("purpose").annotate(
        calls=Count("pk"), tokens=Sum(F("prompt_tokens") + F("completion_tokens"))
    )
    return list(totals.order_by("-calls"))
