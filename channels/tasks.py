from collections.abc import Iterator
from datetime import timedelta

from django.db.models import QuerySet
from django.utils import timezone

from channels.models import Delivery
from core.background import agents
from core.models import User

# For so long, a reply in Telegram is tied to the message that it answers.
KEEP = timedelta(days=90)


@agents.register("delivery-records", minutes=24 * 60)
def prune_deliveries(people: QuerySet[User], force: bool) -> Iterator[agents.Visit]:
    """Deletes old records of what was sent to channels."""
    Delivery.objects.filter(user__in=people, created_at__lt=timezone.now() - KEEP).delete()
    yield from ()
