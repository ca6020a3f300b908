from typing import Self

from django.db import models
from django.db.models import Q
from django.utils import timezone

from core.models import Message, Owned


class Bot(models.Model):
    """The installation's Telegram bot. There is one row."""

    token = models.CharField(max_length=200, blank=True, help_text="Empty if the environment gives it.")
    username = models.CharField(max_length=64, blank=True)
    error = models.TextField(blank=True)

    def __str__(self) -> str:
        return self.username

    @classmethod
    def current(cls) -> "Bot":
        return cls.objects.first() or cls(pk=1)


class Channel(Owned):
    """A way to reach a person who is away from the page."""

    class Kind(models.TextChoices):
        TELEGRAM = "telegram"
        NOTIFICATION = "notification"

    kind = models.CharField(max_length=12, choices=Kind, editable=False)
    # An Apprise address, or the id of a Telegram chat. It may hold a password, so only `label` is ever shown.
    address = models.TextField(editable=False)
    label = models.CharField(max_length=200, editable=False)
    include_text = models.BooleanField(
        "send the text along", default=False, help_text="Otherwise a notification says only that something waits."
    )
    is_blocked = models.BooleanField(default=False, editable=False, help_text="The person has blocked the bot.")
    wait_until = models.DateTimeField(default=timezone.now, editable=False, help_text="As the service asked.")
    error = models.TextField(blank=True, editable=False, help_text="Why the last try failed.")

    class Meta:
        ordering = ["pk"]
        constraints = [
            models.UniqueConstraint(fields=["address"], condition=Q(kind="telegram"), name="one_person_per_chat"),
            models.UniqueConstraint(fields=["user"], condition=Q(kind="telegram"), name="one_chat_per_person"),
        ]

    def __str__(self) -> str:
        return self.label


class DeliveryQuerySet(models.QuerySet["Delivery"]):
    def waiting(self) -> Self:
        return self.filter(status=Delivery.Status.WAITING)

    def due(self) -> Self:
        now = timezone.now()
        open_channel = Q(channel__is_blocked=False, channel__wait_until__lte=now, user__is_active=True)
        return self.waiting().filter(open_channel, run_at__lte=now)

    def failing(self) -> Self:
        return self.filter(status__in=[Delivery.Status.WAITING, Delivery.Status.FAILED]).exclude(error="")


class Delivery(Owned):
    """One message on its way out. It points at the words and holds none, so what is forgotten is not sent."""

    class Status(models.TextChoices):
        WAITING = "waiting"
        SENT = "sent"
        SKIPPED = "skipped", "No longer needed"
        FAILED = "failed"

    is_bookkeeping = True

    channel = models.ForeignKey(Channel, models.CASCADE, related_name="deliveries")
    message = models.ForeignKey(Message, models.CASCADE, null=True, related_name="deliveries")
    notice = models.TextField(blank=True, help_text="Kith's own words, where there is no message.")
    # What brought it about, so that the same cause makes one delivery.
    key = models.CharField(max_length=64)
    status = models.CharField(max_length=10, choices=Status, default=Status.WAITING)
    created_at = models.DateTimeField(default=timezone.now)
    run_at = models.DateTimeField("next try", default=timezone.now)
    attempts = models.PositiveIntegerField(default=0)
    error = models.TextField(blank=True)
    # Telegram's ids for the parts that have gone, by which a reply to one is known.
    sent_ids = models.JSONField(default=list)

    objects = DeliveryQuerySet.as_manager()

    class Meta:
        verbose_name_plural = "deliveries"
        ordering = ["pk"]
        constraints = [models.UniqueConstraint(fields=["channel", "key"], name="one_delivery_per_cause")]
        indexes = [models.Index(fields=["run_at"], condition=Q(status="waiting"), name="deliveries_waiting")]

    def __str__(self) -> str:
        return f"Delivery {self.pk}"


class ClientTurn(Owned):
    """A message that came through `/v1`, by which its client's history is recognised when it is sent again."""

    is_bookkeeping = True

    message = models.OneToOneField(Message, models.CASCADE, related_name="+")
    digest = models.CharField(max_length=64)
    chat_id = models.CharField(max_length=255, blank=True)
    # Digests of the replies that were sent, and that no client has gone on from yet.
    open_replies = models.JSONField(default=list)
    # Digests of the messages that it was edited from. The client may go back to one.
    edited_from = models.JSONField(default=list)
    was_streamed = models.BooleanField(default=False)

    class Meta:
        indexes = [models.Index(fields=["user", "digest"])]

    def __str__(self) -> str:
        return f"Client turn {self.pk}"
