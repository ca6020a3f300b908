"""Queues what is to go out. `deliveries` sends it."""

from django.db.models import QuerySet
from django.utils import timezone

from channels.models import Channel, Delivery
from core.models import Message


def queue_everywhere(message: Message) -> None:
    for channel in Channel.objects.filter(user=message.user_id, is_blocked=False):
        queue(channel, message)


def queue(channel: Channel, message: Message) -> None:
    _add(Delivery(user_id=channel.user_id, channel=channel, message=message, key=f"message:{message.pk}"))


def queue_notice(channel: Channel, notice: str, key: str) -> None:
    _add(Delivery(user_id=channel.user_id, channel=channel, notice=notice, key=key))


def retry(deliveries: QuerySet[Delivery]) -> int:
    unsent = deliveries.filter(status__in=[Delivery.Status.WAITING, Delivery.Status.FAILED])
    return unsent.update(status=Delivery.Status.WAITING, run_at=timezone.now(), attempts=0)


def _add(delivery: Delivery) -> None:
    Delivery.objects.bulk_create([delivery], ignore_conflicts=True)
