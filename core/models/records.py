"""What happened and when. No record holds anyone's words."""

from django.db import models
from django.utils import timezone

from core.models.accounts import User


class AuditEvent(models.Model):
    user = models.ForeignKey(User, models.CASCADE, null=True, related_name="+")
    at = models.DateTimeField(default=timezone.now, db_index=True)
    event = models.CharField(max_length=60)
    actor = models.CharField(max_length=60)
    metadata = models.JSONField(default=dict)

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return self.event


class ModelCall(models.Model):
    user = models.ForeignKey(User, models.CASCADE, related_name="+")
    at = models.DateTimeField(default=timezone.now, db_index=True)
    purpose = models.CharField(max_length=40)
    background = models.BooleanField()
    paid = models.BooleanField(help_text="Made with an API key.")
    model = models.CharField(max_length=255)
    prompt_tokens = models.PositiveIntegerField()
    completion_tokens = models.PositiveIntegerField()
    seconds = models.FloatField()
    outcome = models.CharField(max_length=10)

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return f"{self.purpose} call {self.pk}"


class Attempt(models.Model):
    """One use of something that is throttled."""

    key = models.CharField(max_length=64)
    at = models.DateTimeField(default=timezone.now)

    class Meta:
        indexes = [models.Index(fields=["key", "at"])]

    def __str__(self) -> str:
        return f"Attempt {self.pk}"
