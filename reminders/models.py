from datetime import datetime
from typing import Self

from django.conf import settings
from django.db import models
from django.urls import reverse
from django.utils import timezone

from core.models import Derived, Message, Owned

MAX_LENGTH = 500


class ReminderQuerySet(models.QuerySet["Reminder"]):
    def pending(self) -> Self:
        return self.filter(status=Reminder.Status.PENDING)

    def due(self) -> Self:
        return self.pending().filter(at__lte=timezone.now(), user__is_active=True)

    def with_status(self, status: str) -> Self:
        return self if status == "all" else self.filter(status=status)


class Reminder(Derived):
    class Repeats(models.TextChoices):
        DAILY = "daily"
        WEEKDAYS = "weekdays", "On weekdays"
        WEEKLY = "weekly"
        MONTHLY = "monthly"
        YEARLY = "yearly"

    class Status(models.TextChoices):
        PENDING = "pending"
        DELIVERED = "delivered"
        CANCELLED = "cancelled"

    text = models.CharField(max_length=MAX_LENGTH)
    at = models.DateTimeField("when")
    repeats = models.CharField(max_length=10, choices=Repeats, blank=True)
    # Repeats are counted from here by the person's wall clock, so neither a snooze nor summer time shifts them.
    begins_on = models.DateField(editable=False)
    time_of_day = models.TimeField(editable=False)
    is_request = models.BooleanField(
        "the companion answers it", default=False, help_text="For words such as “ask me how the week went”."
    )
    status = models.CharField(max_length=10, choices=Status, default=Status.PENDING)
    language = models.CharField(max_length=10, default=settings.LANGUAGE_CODE, editable=False)

    objects = ReminderQuerySet.as_manager()

    class Meta:
        ordering = ["at", "pk"]
        indexes = [models.Index(fields=["at"], condition=models.Q(status="pending"), name="reminders_to_come")]

    def __str__(self) -> str:
        return self.text

    def get_absolute_url(self) -> str:
        return f"{reverse('reminders:list')}#reminder-{self.pk}"

    @property
    def local_at(self) -> datetime:
        return self.at.astimezone(self.user.profile.zone)

    def forgotten_with(self) -> list[Owned]:
        return list(Message.objects.filter(arrival__reminder=self))


class Arrival(Owned):
    """The message in which a reminder arrived. One that repeats has many."""

    is_bookkeeping = True

    reminder = models.ForeignKey(Reminder, models.CASCADE, related_name="arrivals")
    message = models.OneToOneField(Message, models.CASCADE, related_name="arrival")

    def __str__(self) -> str:
        return f"Arrival {self.pk}"


class CalendarLink(Owned):
    """The secret address of a person's calendar feed. Only its digest is kept."""

    digest = models.CharField(max_length=64, unique=True, editable=False)
    created_at = models.DateTimeField(default=timezone.now, editable=False)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["user"], name="one_calendar_link_each")]

    def __str__(self) -> str:
        return "Calendar address"
