from django.db import models
from django.db.models import Q
from django.urls import reverse
from django.utils import timezone

from core.models import Derived, Message, Owned
from ucm.models.facts import UserFact

NAME_LENGTH = 100


class Person(Owned):
    """Someone in a person's life, or a pet or place. It lasts as long as one of its mentions does."""

    class Kind(models.TextChoices):
        PERSON = "person"
        PET = "pet"
        PLACE = "place"

    kind = models.CharField(max_length=10, choices=Kind, default=Kind.PERSON)
    name = models.CharField(max_length=NAME_LENGTH, blank=True)
    relation = models.CharField(max_length=NAME_LENGTH, blank=True, help_text="Such as “sister” or “old boss”.")
    other_names = models.CharField(
        max_length=300, blank=True, help_text="What else you call them, with commas between."
    )
    is_edited = models.BooleanField(default=False, editable=False, help_text="Kith leaves the fields above alone.")
    # One of the judge's relations, which is the same for “mum” and “madre”.
    role = models.CharField(max_length=20, blank=True, editable=False)
    # These three are worked out from the mentions.
    heard_names = models.JSONField(default=list, editable=False)
    heard_relations = models.JSONField(default=list, editable=False)
    last_mentioned_at = models.DateTimeField("last mentioned", default=timezone.now, editable=False)
    may_be = models.ForeignKey("self", models.SET_NULL, null=True, editable=False, related_name="+")

    class Meta:
        verbose_name_plural = "people"
        ordering = ["-last_mentioned_at", "-pk"]

    def __str__(self) -> str:
        return f"{self.name} ({self.relation})" if self.name and self.relation else self.called

    def get_absolute_url(self) -> str:
        return reverse("admin:ucm_person_change", args=[self.pk])

    @property
    def called(self) -> str:
        return self.name or self.relation

    @property
    def names(self) -> list[str]:
        given = [name.strip() for name in self.other_names.split(",")]
        return list(dict.fromkeys(filter(None, [self.name, *given, *self.heard_names])))

    @property
    def relations(self) -> list[str]:
        return list(dict.fromkeys(filter(None, [self.relation, *self.heard_relations])))

    @property
    def aliases(self) -> list[str]:
        return [word for word in (*self.names, *self.relations) if word != self.called]


class Mention(Derived):
    """A message or a fact that speaks of someone, with the words that it uses for them."""

    is_bookkeeping = True
    needs_every_source = True

    person = models.ForeignKey(Person, models.CASCADE, related_name="mentions")
    message = models.ForeignKey(Message, models.CASCADE, null=True, related_name="mentions")
    fact = models.ForeignKey(UserFact, models.CASCADE, null=True, related_name="mentions")
    at = models.DateTimeField()
    names = models.JSONField(default=list)
    relation = models.CharField(max_length=NAME_LENGTH, blank=True)
    role = models.CharField(max_length=20, blank=True)
    is_subject = models.BooleanField(default=False, help_text="The fact is about them, and does not only name them.")
    is_guess = models.BooleanField(default=False, help_text="The words fit someone else too.")

    class Meta:
        ordering = ["at", "pk"]
        constraints = [
            models.CheckConstraint(
                condition=Q(message__isnull=True) ^ Q(fact__isnull=True), name="mention_is_in_message_or_fact"
            ),
        ]

    def __str__(self) -> str:
        return " ".join([self.relation, *self.names]).strip()
