import secrets
from typing import Self

from django.db import models
from django.utils import timezone

from core.models import Derived, Message, Owned, TrustLevel
from curiosity.models.templates import Template


def new_key() -> str:
    return f"cur-q-{int(timezone.now().timestamp() * 1000)}-{secrets.token_hex(3)}"


class QuestionQuerySet(models.QuerySet["Question"]):
    def pending(self) -> Self:
        return self.filter(status=Question.Status.PENDING)

    def with_status(self, status: str) -> Self:
        return self if status == "all" else self.filter(status=status)


class Question(Derived):
    class Status(models.TextChoices):
        PENDING = "pending"
        ANSWERED = "answered"
        EXPIRED = "expired"
        DISMISSED = "dismissed"

    class About(models.TextChoices):
        MEMORY = "memory", "Something you said"
        INTEREST = "interest", "One of your interests"
        BRIDGE = "bridge", "Two interests that never came up together"
        STALE = "stale", "A fact that may be out of date"
        CONFLICT = "conflict", "Two facts that may not both hold"
        EVENT = "event", "Something whose date has passed"
        PERSON = "person", "Someone who has not come up for long"
        OCCASION = "occasion", "A birthday or anniversary that is near"

    class Priority(models.IntegerChoices):
        LOW = 1
        NORMAL = 2
        HIGH = 3

    needs_every_source = True

    key = models.CharField("id", max_length=40, default=new_key, editable=False)
    message = models.OneToOneField(Message, models.CASCADE, related_name="question", editable=False)
    text = models.TextField()
    about = models.CharField(max_length=10, choices=About, default=About.MEMORY)
    priority = models.PositiveSmallIntegerField(choices=Priority, default=Priority.NORMAL)
    status = models.CharField(max_length=10, choices=Status, default=Status.PENDING)
    template = models.ForeignKey(Template, models.SET_NULL, null=True, related_name="questions")
    asked_at = models.DateTimeField(default=timezone.now)
    displayed_at = models.DateTimeField(null=True)
    closed_at = models.DateTimeField(null=True)
    answer = models.ForeignKey(Message, models.SET_NULL, null=True, related_name="answered")
    vote = models.SmallIntegerField(choices=Message.Rating, default=Message.Rating.NONE)
    trust_level = models.CharField(max_length=20, choices=TrustLevel)
    autonomy_mode = models.CharField(max_length=20)

    objects = QuestionQuerySet.as_manager()

    class Meta:
        ordering = ["asked_at", "pk"]
        constraints = [models.UniqueConstraint(fields=["user", "key"], name="one_question_per_key")]
        indexes = [models.Index(fields=["status", "asked_at"])]

    def __str__(self) -> str:
        return self.text

    def get_absolute_url(self) -> str:
        return self.message.get_absolute_url()

    def forgotten_with(self) -> list[Owned]:
        return list(Message.objects.filter(pk=self.message_id))

    @property
    def verdict(self) -> bool | None:
        """What it says about its template. One that was never displayed says nothing."""
        if self.vote:
            return self.vote > 0
        if self.status == self.Status.PENDING or (self.status == self.Status.EXPIRED and not self.displayed_at):
            return None
        return self.status == self.Status.ANSWERED
