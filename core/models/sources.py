from typing import ClassVar

from django.contrib.contenttypes.fields import GenericForeignKey, GenericRelation
from django.contrib.contenttypes.models import ContentType
from django.db import models
from django.db.models import Q

from core.models.accounts import Owned
from core.models.conversations import Message
from core.signals import lost_a_source


class Source(models.Model):
    """Why Kith holds an item: a message, or else another memory, that it rests on."""

    content_type = models.ForeignKey(ContentType, models.CASCADE, related_name="+", db_index=False)
    object_id = models.PositiveBigIntegerField()
    item = GenericForeignKey()
    message = models.ForeignKey(Message, models.CASCADE, null=True, related_name="derived")
    origin_type = models.ForeignKey(ContentType, models.CASCADE, null=True, related_name="+", db_index=False)
    origin_id = models.PositiveBigIntegerField(null=True)
    origin = GenericForeignKey("origin_type", "origin_id")
    quote = models.TextField(blank=True)

    class Meta:
        ordering = ["pk"]
        constraints = [
            models.UniqueConstraint(fields=["content_type", "object_id", "message"], name="one_source_per_message"),
            models.CheckConstraint(
                condition=Q(message__isnull=True) ^ Q(origin_id__isnull=True),
                name="source_is_message_or_memory",
            ),
        ]
        indexes = [models.Index(fields=["origin_type", "origin_id"])]

    def __str__(self) -> str:
        return self.quote


class Derived(Owned):
    """Something learned or generated. It points at its sources, and is forgotten along with them."""

    # Generated text may hold any of its sources' words, while a fact stands as long as one source does.
    needs_every_source: ClassVar[bool] = False

    sources = GenericRelation(Source)
    by_hand = models.BooleanField(default=False, editable=False, help_text="Given directly, so it needs no source.")

    class Meta:
        abstract = True

    def cite(self, origin: Owned, quote: str = "") -> bool:
        """Rest this on `origin`. False if it already did."""
        if isinstance(origin, Message):
            return self.sources.get_or_create(message=origin, defaults={"quote": quote})[1]
        kind = ContentType.objects.get_for_model(origin)
        return self.sources.get_or_create(origin_type=kind, origin_id=origin.pk, defaults={"quote": quote})[1]

    def dependants(self) -> models.QuerySet[Source]:
        """The sources of other memories that point at this one."""
        return Source.objects.filter(origin_type=ContentType.objects.get_for_model(self), origin_id=self.pk)

    def after_losing_source(self) -> None:
        """Bring whatever was computed from the sources up to date."""
        lost_a_source.send(type(self), item=self)
