from django.db import models
from django.urls import reverse
from django.utils import timezone

from core.models import Derived, Entry, Kind, Message, Owned, Project, Searchable
from core.talk import markdown
from curiosity.models.questions import Question
from curiosity.models.templates import Template


class Note(Derived, Searchable):
    """Markdown written with the model. Nothing about the person is ever learned from it."""

    needs_every_source = True

    question = models.OneToOneField(Question, models.CASCADE, null=True, related_name="note")
    project = models.ForeignKey(Project, models.CASCADE, null=True, related_name="+")
    title = models.TextField()
    text = models.TextField()
    # What a reply to the question's answer is told.
    gist = models.TextField(blank=True)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        verbose_name = "research note"
        ordering = ["-pk"]

    def __str__(self) -> str:
        return self.title

    def get_absolute_url(self) -> str:
        return reverse("curiosity:note", args=[self.pk])

    def entries(self) -> list[Entry]:
        return [Entry(Kind.NOTE, markdown.plain(self.text), self.created_at, self.project_id, title=self.title)]


class Exploration(Derived):
    """A run of several research steps on one topic. Its sources are whatever the steps have read."""

    class Status(models.TextChoices):
        RUNNING = "running"
        DONE = "done"
        CANCELLED = "cancelled"

    class Completion(models.TextChoices):
        NATURAL = "natural"
        CAP = "cap"
        RATE_LIMITED = "rate-limited"

    needs_every_source = True

    topic = models.CharField(max_length=200)
    project = models.ForeignKey(Project, models.CASCADE, null=True, related_name="+")
    template = models.ForeignKey(Template, models.SET_NULL, null=True, related_name="explorations")
    status = models.CharField(max_length=10, choices=Status, default=Status.RUNNING)
    budget = models.PositiveSmallIntegerField()
    steps = models.JSONField(default=list)
    completion_type = models.CharField(max_length=12, choices=Completion, blank=True)
    iterations_vs_budget = models.FloatField(null=True)
    output_density = models.FloatField(null=True, help_text="Kilobytes of findings for each step.")
    rating = models.SmallIntegerField(choices=Message.Rating, default=Message.Rating.NONE)
    note = models.OneToOneField(Note, models.CASCADE, null=True, related_name="exploration")
    message = models.OneToOneField(Message, models.SET_NULL, null=True, related_name="exploration")
    started_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return self.topic

    def get_absolute_url(self) -> str:
        return reverse("curiosity:exploration", args=[self.pk])

    def forgotten_with(self) -> list[Owned]:
        return [*Note.objects.filter(pk=self.note_id or 0), *Message.objects.filter(pk=self.message_id or 0)]

    @property
    def verdict(self) -> bool | None:
        """What it says about its template. Being cancelled or rate-limited is not the template's doing."""
        if self.rating:
            return self.rating > 0
        verdicts: dict[str, bool] = {self.Completion.NATURAL: True, self.Completion.CAP: False}
        return verdicts.get(self.completion_type)
