from django.db import models

from core.models import Owned
from core.scoring.bandit import Arm


class Template(Owned, Arm):
    """An angle for a question or an exploration. A bandit learns which ones a person likes."""

    class Purpose(models.TextChoices):
        QUESTION = "question"
        EXPLORATION = "exploration"

    class Status(models.TextChoices):
        ACTIVE = "active"
        PROPOSED = "proposed", "Proposed by the model"
        RETIRED = "retired"

    purpose = models.CharField(max_length=12, choices=Purpose, default=Purpose.QUESTION)
    name = models.CharField(max_length=80)
    instruction = models.TextField(max_length=400, help_text="What the model is told: “Ask how it began.”")
    status = models.CharField(max_length=10, choices=Status, default=Status.ACTIVE)
    parent = models.ForeignKey("self", models.SET_NULL, null=True, related_name="variants", editable=False)
    trials = models.PositiveIntegerField(default=0, editable=False)
    wins = models.PositiveIntegerField(default=0, editable=False)

    class Meta:
        ordering = ["purpose", "pk"]

    def __str__(self) -> str:
        return self.name
