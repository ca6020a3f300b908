from datetime import date, datetime, timedelta
from typing import Self

from django.db import models
from django.db.models import Q
from django.urls import reverse
from django.utils import timezone

from core.models import Derived, Entry, Kind, Message, Project, Searchable
from core.scoring.decay import fading

MAX_LENGTH = 500
HALF_LIFE_DAYS = 365


class FactQuerySet(models.QuerySet["UserFact"]):
    def active(self) -> Self:
        return self.filter(status=UserFact.Status.ACTIVE).exclude(expires_at__lte=timezone.now())

    def lapsed(self) -> Self:
        """Past their date, though not yet marked as expired."""
        return self.filter(status=UserFact.Status.ACTIVE, expires_at__lte=timezone.now())

    def with_status(self, status: str) -> Self:
        if status == UserFact.Status.ACTIVE:
            return self.active()
        if status == UserFact.Status.EXPIRED:
            return self.filter(status=status) | self.lapsed()
        if status == "review":
            return self.to_review()
        return self if status == "all" else self.filter(status=status)

    def to_review(self) -> Self:
        return self.active().exclude(review="")

    def within(self, project: Project | None) -> Self:
        """General facts, and those of the project."""
        return self.filter(Q(project=None) | Q(project=project))


class UserFact(Derived, Searchable):
    class Status(models.TextChoices):
        ACTIVE = "active"
        REPLACED = "replaced"
        EXPIRED = "expired"

    class Review(models.TextChoices):
        UNSURE = "unsure", "Kith is not sure that you said this"
        CONFLICT = "conflict", "It may contradict another fact"
        DISPUTED = "disputed", "Something that you said later puts it in doubt"
        IMPORTED = "imported", "Another assistant remembered this"

    class Occasion(models.TextChoices):
        BIRTHDAY = "birthday"
        ANNIVERSARY = "anniversary"
        GONE = "gone", "Someone has died or left"

    text = models.CharField(max_length=MAX_LENGTH)
    project = models.ForeignKey(
        Project,
        models.CASCADE,
        null=True,
        blank=True,
        related_name="facts",
        help_text="Empty means everywhere.",
    )
    status = models.CharField(max_length=10, choices=Status, default=Status.ACTIVE)
    confidence = models.FloatField(default=1)
    said_at = models.DateTimeField("first said", default=timezone.now)
    confirmed_at = models.DateTimeField("last said or confirmed", default=timezone.now)
    happened_on = models.DateField(null=True, blank=True, help_text="The day it speaks of, if it names one.")
    happened_by = models.DateField(null=True, blank=True, help_text="The last day, if it names a week, month or year.")
    expires_at = models.DateTimeField(null=True, blank=True, help_text="For something temporary.")
    occasion = models.CharField(max_length=12, choices=Occasion, blank=True)
    yearly_on = models.DateField(null=True, blank=True, help_text="The day of a birthday or anniversary, in some year.")
    ended_at = models.DateTimeField(null=True, blank=True)
    replaced_by = models.ForeignKey("self", models.SET_NULL, null=True, blank=True, related_name="replaces")
    review = models.CharField(max_length=10, choices=Review, blank=True)
    conflicts_with = models.ForeignKey("self", models.SET_NULL, null=True, blank=True, related_name="challengers")
    disputed_by = models.ForeignKey(Message, models.SET_NULL, null=True, blank=True, related_name="disputed_facts")
    origin = models.CharField(
        max_length=300, blank=True, help_text="The assistant or calendar that it was imported from."
    )
    pinned = models.BooleanField(default=False, help_text="In every prompt, and never overruled automatically.")
    corrected = models.BooleanField(default=False)
    standing = models.BooleanField(default=False, help_text="A name or standing instruction: in every prompt.")

    objects = FactQuerySet.as_manager()

    class Meta:
        verbose_name = "fact"
        ordering = ["-said_at", "-pk"]
        indexes = [models.Index(fields=["user", "status"])]

    def __str__(self) -> str:
        return self.text

    def get_absolute_url(self) -> str:
        return reverse("admin:ucm_userfact_change", args=[self.pk])

    @property
    def is_protected(self) -> bool:
        return self.pinned or self.corrected

    @property
    def replaced(self) -> list["UserFact"]:
        """The facts whose place it took when it was said. Those of a corrected fact include its own old wordings."""
        if self.corrected:
            return []
        return [other for other in self.replaces.all() if not other.was_turned_down_for(self)]

    def was_turned_down_for(self, successor: "UserFact") -> bool:
        """A fact gives way to an older one only when the person says that the older one holds."""
        return self.said_at > successor.said_at

    @property
    def current_status(self) -> str:
        lapsed = self.status == self.Status.ACTIVE and self.expires_at and self.expires_at <= timezone.now()
        return self.Status.EXPIRED if lapsed else self.status

    @property
    def happened(self) -> str:
        """As exactly as it was said: “2024”, “2024-03”, “2024-03-21” or two days."""
        first, last = self.happened_on, self.happened_by
        if first is None or last is None:
            return str(first or "")
        days = (last - first).days
        if days > 360:
            return str(first.year)
        return f"{first:%Y-%m}" if first.day == 1 and 26 < days < 31 else f"{first} to {last}"

    @property
    def last_day(self) -> date | None:
        """Until when it is kept as true, on the person's calendar."""
        return self.expires_at and self.day_of(self.expires_at - timedelta(seconds=1))

    def day_of(self, moment: datetime) -> date:
        return moment.astimezone(self.user.profile.zone).date()

    def freshness(self, now: datetime) -> float:
        return 1.0 if self.is_protected else fading(self.confirmed_at, now, HALF_LIFE_DAYS)

    def entries(self) -> list[Entry]:
        if self.current_status != self.Status.ACTIVE:
            return []
        return [Entry(Kind.FACT, self.text, self.said_at, self.project_id)]
