from django.db import models
from django.utils import timezone

from core.models import Owned
from core.transfer.ledger import Report


class Format(models.TextChoices):
    KITH = "kith", "Kith archive"
    CHATGPT = "chatgpt", "ChatGPT export"
    CLAUDE = "claude", "Claude export"
    OPEN_WEBUI = "open-webui", "Open WebUI export"
    SILLYTAVERN = "tavern", "SillyTavern chat"
    MEMORIES = "memories", "Another assistant's memories"
    CALENDAR = "calendar", "Calendar"
    CARD = "card", "Character card"
    INTERESTS = "interests", "List of interests"
    GRAPH = "graph", "Interest graph"
    CURIOSITY = "curiosity", "Curiosity settings"
    FACTS = "facts", "Table of facts"
    NOTES = "notes", "Notes"


class Import(Owned):
    class Status(models.TextChoices):
        READING = "reading"
        DONE = "done"
        FAILED = "failed"
        UNDOING = "undoing"

    name = models.CharField(max_length=255)
    digest = models.CharField(max_length=64)
    format = models.CharField(max_length=10, choices=Format)
    read_as = models.CharField(max_length=10, choices=Format, blank=True, help_text="What the person said it is.")
    status = models.CharField(max_length=10, choices=Status, default=Status.READING)
    steps = models.PositiveIntegerField(null=True, help_text="Known once the whole file has been checked.")
    steps_done = models.PositiveIntegerField(default=0)
    counts = models.JSONField(default=dict)
    error = models.TextField(blank=True)
    started_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return self.name

    @property
    def report(self) -> Report:
        return Report.model_validate(self.counts)


class Piece(models.Model):
    """Part of an uploaded file, kept until it has been read, so that any worker can read it."""

    batch = models.ForeignKey(Import, models.CASCADE, related_name="pieces")
    file = models.PositiveIntegerField()
    name = models.TextField()
    modified = models.DateTimeField(null=True)
    data = models.BinaryField()

    def __str__(self) -> str:
        return f"Piece {self.pk}"


class Trace(models.Model):
    """A row that an import made, or else changed from `before` to `after`. With both empty, it only found it there."""

    batch = models.ForeignKey(Import, models.CASCADE, related_name="traces", db_index=False)
    model = models.CharField(max_length=100)
    object_id = models.PositiveBigIntegerField()
    before = models.JSONField(null=True)
    after = models.JSONField(null=True)

    class Meta:
        indexes = [models.Index(fields=["batch", "model", "id"])]

    def __str__(self) -> str:
        return f"{self.model} {self.object_id}"


class Lesson(models.Model):
    """A learning job that an import calls for. Once it is no longer held, it is done when its job is gone."""

    batch = models.ForeignKey(Import, models.CASCADE, related_name="lessons", db_index=False)
    kind = models.CharField(max_length=40)
    object_id = models.PositiveBigIntegerField()
    at = models.DateTimeField()
    calls = models.PositiveIntegerField()
    held = models.BooleanField(default=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["batch", "kind", "object_id"], name="one_lesson_per_job")]

    def __str__(self) -> str:
        return f"{self.kind} {self.object_id}"
