from django.db import models
from django.urls import reverse
from django.utils import timezone

from core.models import Entry, Kind, Project, Searchable

MAX_PATH = 500


class Document(Searchable):
    """The text of a project's file. The file itself is not kept."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="documents")
    folder = models.CharField(max_length=MAX_PATH, blank=True, help_text="Empty for a file that was uploaded.")
    path = models.CharField(max_length=MAX_PATH)
    digest = models.CharField(max_length=64)
    updated_at = models.DateTimeField(default=timezone.now)

    class Meta:
        verbose_name = "project file"
        ordering = ["path", "pk"]
        constraints = [models.UniqueConstraint(fields=["project", "folder", "path"], name="one_document_per_path")]

    def __str__(self) -> str:
        return self.path

    def get_absolute_url(self) -> str:
        return reverse("documents:document", args=[self.pk])

    def entries(self) -> list[Entry]:
        entries = []
        for section in self.sections.all():
            entries.append(Entry(Kind.DOCUMENT, section.text, self.updated_at, self.project_id, title=section.citation))
        return entries


class Section(models.Model):
    document = models.ForeignKey(Document, models.CASCADE, related_name="sections")
    place = models.TextField(blank=True, help_text="A page, heading or range of lines.")
    text = models.TextField()

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.citation

    @property
    def citation(self) -> str:
        return f"{self.document.path}, {self.place}" if self.place else self.document.path
