"""Sends what is queued. Each channel is served by itself, so one that is down holds up no other."""

import logging
import threading
from datetime import timedelta

from django.db import connection
from django.utils import timezone

from channels import notifications
from channels.errors import BlockedError, DeliveryError, MessageRefusedError, SlowDownError
from channels.models import Channel, Delivery
from channels.telegram import sending
from chat.replies import settle_abandoned
from core.background import jobs
from core.db.locks import advisory_lock
from core.models import Message
from curiosity.models import Preferences, Question

Status = Delivery.Status

FIRST_PAUSE, LONGEST_PAUSE = timedelta(seconds=5), timedelta(minutes=15)
# About three days of tries. It then waits for the person to retry it.
MAX_ATTEMPTS = 300
AT_ONCE = 16
FRESH = timedelta(minutes=1)

logger = logging.getLogger(__name__)
_senders: dict[int, threading.Thread] = {}


def hand_out() -> None:
    """Give each channel that has something due a thread, unless it has one."""
    for channel_id, thread in list(_senders.items()):
        if not thread.is_alive():
            del _senders[channel_id]
    for channel_id in _channels_with_work():
        if channel_id not in _senders and len(_senders) < AT_ONCE:
            _senders[channel_id] = threading.Thread(target=_send_in_thread, args=[channel_id], daemon=True)
            _senders[channel_id].start()


def send_all_due() -> None:
    for channel_id in _channels_with_work():
        send_due(channel_id)


def send_due(channel_id: int) -> None:
    """In order, until one fails. Nothing is done if another process is at it."""
    with advisory_lock(f"channel:{channel_id}") as taken:
        if not taken:
            return
        due = Delivery.objects.filter(channel=channel_id).due()
        settle_abandoned(Message.objects.filter(pk__in=due.values("message")))
        while True:
            ready = Delivery.objects.filter(channel=channel_id).due().exclude(message__status=Message.Status.WRITING)
            delivery = ready.select_related("channel", "message", "user__profile").first()
            if delivery is None or not _try(delivery):
                return


def _channels_with_work() -> set[int]:
    return set(Delivery.objects.due().values_list("channel", flat=True))


def _send_in_thread(channel_id: int) -> None:
    try:
        send_due(channel_id)
    except Exception:  # The next round takes it up again.
        logger.exception("Sending failed.")
    finally:
        connection.close()


def _try(delivery: Delivery) -> bool:
    """False if the channel had better be left alone for now."""
    row, channel = Delivery.objects.filter(pk=delivery.pk), Channel.objects.filter(pk=delivery.channel_id)
    if _is_needless(delivery):
        row.update(status=Status.SKIPPED, error="")
        return True
    if _would_disturb(delivery):
        row.update(run_at=timezone.now() + LONGEST_PAUSE)
        return True
    try:
        if delivery.channel.kind == Channel.Kind.TELEGRAM:
            sending.send(delivery)
        else:
            notifications.send(delivery)
    except Exception as error:  # Whatever it was, the delivery must not be tried again at once.
        _note_failure(delivery, error)
        return isinstance(error, MessageRefusedError)
    row.update(status=Status.SENT, error="")
    if channel.exclude(error="").update(error=""):  # It is back, so the others need not sit out their pauses.
        delivery.channel.deliveries.waiting().update(run_at=timezone.now())
    return True


def _note_failure(delivery: Delivery, error: Exception) -> None:
    now, reason, attempts = timezone.now(), jobs.explain(error), delivery.attempts + 1
    channel = Channel.objects.filter(pk=delivery.channel_id)
    pause = min(FIRST_PAUSE * 2 ** min(delivery.attempts, 10), LONGEST_PAUSE)
    if isinstance(error, SlowDownError):
        pause = timedelta(seconds=error.seconds)
        channel.update(wait_until=now + pause)
    else:
        channel.update(error=reason, is_blocked=isinstance(error, BlockedError))
    may_pass = isinstance(error, DeliveryError) and not isinstance(error, MessageRefusedError)
    status = Status.WAITING if may_pass and attempts < MAX_ATTEMPTS else Status.FAILED
    Delivery.objects.filter(pk=delivery.pk).update(status=status, attempts=attempts, error=reason, run_at=now + pause)


def _is_needless(delivery: Delivery) -> bool:
    """Its question has been dealt with meanwhile, or its words were forgotten while it waited."""
    message = delivery.message
    if message is None:
        return False
    if hasattr(message, "question"):
        return message.question.status != Question.Status.PENDING
    # Kith's answers in a talk about forgetting are withheld from the start, and must still arrive.
    is_fresh_answer = message.reply_to_id and not delivery.attempts and timezone.now() - message.at < FRESH
    was_forgotten = message.withheld and not is_fresh_answer and not message.forget_choices.exists()
    return was_forgotten or (message.status == Message.Status.STOPPED and not message.text)


def _would_disturb(delivery: Delivery) -> bool:
    """A question is asked outside the quiet hours, but a retry may fall inside them."""
    if not delivery.attempts or not hasattr(delivery.message, "question"):
        return False
    return Preferences.of(delivery.user).is_quiet_at(timezone.localtime(timezone=delivery.user.profile.zone).time())
