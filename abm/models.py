from datetime import datetime
from typing import Self

from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.urls import reverse
from django.utils import timezone

from core.models import Derived, Message, Owned, User
from core.scoring.decay import fading

MAX_LENGTH = 140
# For a claim of stability 1. One of stability 0.5 fades twice as fast.
HALF_LIFE_DAYS = 365
GOES_AGAINST = "It goes against “{}”"
SHARE = [MinValueValidator(0.0), MaxValueValidator(1.0)]


class Persona(models.Model):
    """One person's companion."""

    user = models.OneToOneField(User, models.CASCADE, related_name="+", editable=False)
    name = models.CharField(max_length=40, default="Kith")
    guard = models.BooleanField("check each sentence against its claims", default=True)
    canon_version = models.PositiveIntegerField(default=0, editable=False)
    checks = models.PositiveBigIntegerField("sentences checked", default=0, editable=False)

    class Meta:
        verbose_name = verbose_name_plural = "companion"

    def __str__(self) -> str:
        return self.name


class ClaimQuerySet(models.QuerySet["ABMItem"]):
    def active(self) -> Self:
        return self.filter(status=ABMItem.Status.ACTIVE)

    def to_review(self) -> Self:
        return self.filter(status=ABMItem.Status.REVIEW)


class ABMItem(Derived):
    """Something that the companion has said about itself."""

    class Type(models.TextChoices):
        C_PET = "C-PET", "C-PET: what it is, and its limits"
        TOOLS = "TOOLS", "TOOLS: what it can do"
        VOICE = "VOICE", "VOICE: how it speaks"
        POLICY = "POLICY", "POLICY: its principles"
        COMMITMENT = "C&C-PERSONA", "C&C-PERSONA: its promises"

    class Status(models.TextChoices):
        ACTIVE = "active"
        REVIEW = "review", "To review"
        REVISED = "revised"
        REJECTED = "rejected", "Marked wrong"
        EXPIRED = "expired"

    type = models.CharField(max_length=12, choices=Type)
    text = models.CharField(max_length=MAX_LENGTH, help_text="In the companion's voice: “I keep my answers short.”")
    status = models.CharField(max_length=10, choices=Status, default=Status.ACTIVE)
    importance = models.FloatField(default=0.8, validators=SHARE, help_text="From 0 to 1. Under 0.4 it may be pruned.")
    stability = models.FloatField(default=0.8, validators=SHARE, help_text="From 0 to 1: how slowly it fades.")
    confidence = models.FloatField(default=1, validators=SHARE)
    pinned = models.BooleanField(default=False, help_text="It never fades, and is never revised automatically.")
    # Claims that Kith itself keeps up, or that a request can revise: "name", "length", "tool:recall".
    aspect = models.CharField(max_length=30, blank=True, editable=False)
    revises = models.ForeignKey("self", models.SET_NULL, null=True, blank=True, related_name="revisions")
    reason = models.CharField(max_length=200, blank=True, help_text="Why it was revised, or waits for review.")
    created_at = models.DateTimeField(default=timezone.now)
    reinforced_at = models.DateTimeField("last said", default=timezone.now)

    objects = ClaimQuerySet.as_manager()

    class Meta:
        verbose_name = "claim"
        ordering = ["pk"]
        constraints = [
            models.CheckConstraint(
                condition=models.Q(importance__range=(0, 1), stability__range=(0, 1), confidence__range=(0, 1)),
                name="claim_shares_are_from_0_to_1",
                violation_error_message="Importance and stability go from 0 to 1.",
            )
        ]

    def __str__(self) -> str:
        return self.text

    def get_absolute_url(self) -> str:
        return reverse("admin:abm_abmitem_change", args=[self.pk])

    @property
    def is_protected(self) -> bool:
        """The person wrote it, pinned it or got it with the persona, so it is never retired without asking."""
        return self.by_hand or self.pinned

    @property
    def opposed_text(self) -> str:
        """Of the claim that it goes against, while the person has yet to decide between them."""
        before, after = GOES_AGAINST.split("{}")
        return self.reason.removeprefix(before).removesuffix(after) if self.reason.startswith(before) else ""

    def importance_at(self, now: datetime) -> float:
        """What a person set down or asked for, or Kith's own wiring, does not fade."""
        if self.pinned or self.by_hand or self.aspect:
            return self.importance
        return self.importance * fading(self.reinforced_at, now, HALF_LIFE_DAYS * max(self.stability, 0.05))


class Canon(Derived):
    """The companion in a few sentences, as they led its prompts at one time. A forgotten claim is struck from it."""

    version = models.PositiveIntegerField()
    text = models.TextField()
    created_at = models.DateTimeField(default=timezone.now)
    last_claim_id = models.PositiveBigIntegerField(default=0)

    class Meta:
        verbose_name = "canon version"
        ordering = ["-version"]
        constraints = [models.UniqueConstraint(fields=["user", "version"], name="one_canon_per_version")]

    def __str__(self) -> str:
        return f"Canon {self.version}"


class Echo(Derived):
    """A turn of phrase, and how the person took it."""

    class Category(models.TextChoices):
        GREETING = "greeting"
        FAREWELL = "farewell"
        APOLOGY = "apology"
        EMPATHY = "empathy"
        HUMOUR = "humour"
        ENTHUSIASM = "enthusiasm"
        CONFIRMATION = "confirmation"
        TRANSITION = "transition"
        EXPLANATION = "explanation"
        QUESTION = "question"

    needs_every_source = True

    category = models.CharField(max_length=12, choices=Category)
    text = models.CharField(max_length=MAX_LENGTH)
    successes = models.FloatField(default=0)
    failures = models.FloatField(default=0)

    class Meta:
        verbose_name = "speech pattern"
        constraints = [models.UniqueConstraint(fields=["user", "text"], name="one_echo_per_text")]

    def __str__(self) -> str:
        return self.text

    @property
    def score(self) -> float:
        return (self.successes + 1) / (self.successes + self.failures + 2)


class GuardIssue(Owned):
    class Kind(models.TextChoices):
        CONTRADICTION = "contradiction"
        POLICY = "policy", "Broken policy"
        PROMISE = "promise", "Broken promise"
        TONE = "tone"

    class Severity(models.TextChoices):
        LOW = "low"
        HIGH = "high"

    claim = models.ForeignKey(ABMItem, models.CASCADE, related_name="issues")
    message = models.ForeignKey(Message, models.CASCADE, related_name="+")
    kind = models.CharField(max_length=15, choices=Kind)
    severity = models.CharField(max_length=5, choices=Severity, help_text="High was held back; low was only noted.")
    sentence = models.TextField()
    odds = models.FloatField()
    at = models.DateTimeField(default=timezone.now)
    false_alarm = models.BooleanField(default=False, help_text="Sentences like it are then let through.")

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return self.sentence
