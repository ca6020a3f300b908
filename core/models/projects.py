from django.db import models
from django.db.models.functions import Lower
from django.utils import timezone

from core.models.accounts import Owned


class Project(Owned):
    name = models.CharField(max_length=100)
    created_at = models.DateTimeField(default=timezone.now, editable=False)

    class Meta:
        ordering = ["name"]
        constraints = [
            models.UniqueConstraint(
                "user",
                Lower("name"),
                name="one_project_per_name",
                violation_error_message="You already have a project of that name.",
            )
        ]

    def __str__(self) -> str:
        return self.name
