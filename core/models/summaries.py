from django.db import models
from django.urls import reverse

from core.models.conversations import Conversation
from core.models.projects import Project
from core.models.search import Entry, Kind, Searchable
from core.models.sources import Derived
from engines.text.cleaning import clip


class Summary(Derived, Searchable):
    """Of a stretch of a conversation that has left the prompt. Its sources are all the messages of that stretch."""

    needs_every_source = True

    conversation = models.ForeignKey(Conversation, models.CASCADE, related_name="summaries")
    project = models.ForeignKey(Project, models.CASCADE, null=True, blank=True, related_name="+")
    text = models.TextField(
        blank=True, help_text="Model-written, a sentence a line. Empty if nothing was worth keeping."
    )
    at = models.DateTimeField("from")

    class Meta:
        verbose_name_plural = "summaries"
        ordering = ["at", "pk"]

    def __str__(self) -> str:
        return clip(self.text, 200) or "An empty summary"

    def get_absolute_url(self) -> str:
        return reverse("admin:core_summary_change", args=[self.pk])

    def entries(self) -> list[Entry]:
        return [Entry(Kind.SUMMARY, line, self.at, self.project_id) for line in self.text.splitlines()]
