import re
from datetime import time
from typing import Self

from django.db import models

from core.models import TrustLevel, User


class Preferences(models.Model):
    class Research(models.TextChoices):
        OFF = "off"
        LOCAL = "local", "Local: your memories and files"
        WEB = "web", "Web: also sends topics to SearXNG"

    user = models.OneToOneField(User, models.CASCADE, related_name="curiosity", editable=False)
    idle_seconds = models.PositiveIntegerField("ask after this many idle seconds", default=1800)
    min_trust_level = models.CharField("minimum trust", max_length=20, choices=TrustLevel, default=TrustLevel.OBSERVE)
    research_mode = models.CharField(max_length=5, choices=Research, default=Research.LOCAL)
    topics = models.TextField("topics to prefer", blank=True, help_text="One on each line, or with commas between.")
    avoid = models.TextField("topics to avoid", blank=True, help_text="One on each line, or with commas between.")
    quiet_from = models.TimeField(default=time(22), help_text="In your time zone.")
    quiet_until = models.TimeField(default=time(8), help_text="The same time twice means no quiet hours.")
    back_off = models.BooleanField(default=True, help_text="While you stay away, wait twice as long each time.")
    snoozed_until = models.DateTimeField(null=True, blank=True)

    class Meta:
        verbose_name = verbose_name_plural = "question settings"

    def __str__(self) -> str:
        return "Question settings"

    @classmethod
    def of(cls, user: User) -> Self:
        """The defaults, unsaved, for someone who has changed nothing."""
        return getattr(user, "curiosity", None) or cls(user=user)

    @property
    def preferred(self) -> list[str]:
        return _listed(self.topics)

    @property
    def avoided(self) -> list[str]:
        return _listed(self.avoid)

    def is_quiet_at(self, clock: time) -> bool:
        if self.quiet_from <= self.quiet_until:
            return self.quiet_from <= clock < self.quiet_until
        return not self.quiet_until <= clock < self.quiet_from


def _listed(text: str) -> list[str]:
    topics = []
    for written in re.split(r"[,;\n]", text):
        if topic := written.strip():
            topics.append(topic)
    return topics
