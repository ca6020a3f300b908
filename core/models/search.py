from dataclasses import dataclass
from datetime import datetime

from django.contrib.contenttypes.fields import GenericForeignKey, GenericRelation
from django.contrib.contenttypes.models import ContentType
from django.db import models
from pgvector.django import HalfVectorField

from core.models.accounts import Owned, User
from core.models.projects import Project


class Kind(models.TextChoices):
    MESSAGE = "message"
    FACT = "fact"
    DOCUMENT = "document"
    NOTE = "note"
    SUMMARY = "summary"


@dataclass(frozen=True)
class Entry:
    """What an object offers to search. Entries of one `thread` are neighbours, in order of time."""

    kind: Kind
    text: str
    at: datetime
    project_id: int | None = None
    thread: int | None = None
    speaker: str = ""
    title: str = ""


class Passage(Owned):
    """One searchable piece of a message, fact, file or note."""

    is_bookkeeping = True

    content_type = models.ForeignKey(ContentType, models.CASCADE, related_name="+", db_index=False)
    object_id = models.PositiveBigIntegerField()
    item = GenericForeignKey()
    kind = models.CharField(max_length=10, choices=Kind)
    project = models.ForeignKey(Project, models.CASCADE, null=True, related_name="+")
    thread = models.PositiveBigIntegerField(null=True)
    speaker = models.CharField(max_length=100, blank=True)
    at = models.DateTimeField()
    title = models.TextField(blank=True)
    text = models.TextField()
    terms = models.BinaryField()
    # No fixed dimension, since a column's cannot be altered and the embedding model can change.
    embedding = HalfVectorField(null=True)
    embedding_model = models.CharField(max_length=255, blank=True)
    revision = models.PositiveBigIntegerField()

    class Meta:
        indexes = [
            models.Index(fields=["user", "kind", "revision"]),
            models.Index(fields=["content_type", "object_id"]),
            models.Index(fields=["user", "embedding_model"]),
        ]

    def __str__(self) -> str:
        return f"Passage {self.pk}"


class IndexState(models.Model):
    """Counts the changes to a person's passages, so that every process can tell what it has not seen."""

    user = models.OneToOneField(User, models.CASCADE, primary_key=True, related_name="+")
    revision = models.PositiveBigIntegerField(default=0)

    def __str__(self) -> str:
        return f"Revision {self.revision}"


class Searchable(Owned):
    passages = GenericRelation(Passage)
    recollections = GenericRelation("core.Recollection")

    class Meta:
        abstract = True

    def get_absolute_url(self) -> str:
        raise NotImplementedError

    def entries(self) -> list[Entry]:
        """What to index now. Nothing takes the object out of search."""
        raise NotImplementedError
