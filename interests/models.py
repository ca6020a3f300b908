from datetime import datetime
from typing import Self

from django.conf import settings
from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.db.models import F, Q
from django.urls import reverse
from django.utils import timezone

from core.models import Conversation, Derived, Message, Owned, User
from core.scoring.bandit import Arm
from core.scoring.decay import fading

MAX_LABEL = 100


def half_life(user: User) -> float:
    """In days. The person's own, if they have set one."""
    chosen = Graph.objects.filter(user=user).values_list("half_life", flat=True).first()
    return chosen or float(settings.KITH_INTEREST_HALF_LIFE)


def total_sessions(user: User) -> int:
    """The conversations that were read for interests, here or before an import."""
    imported = Graph.objects.filter(user=user).values_list("imported_sessions", flat=True).first() or 0
    return imported + Bookmark.objects.filter(user=user).count()


class Graph(models.Model):
    """What belongs to a person's graph as a whole."""

    user = models.OneToOneField(User, models.CASCADE, related_name="+", editable=False)
    half_life = models.PositiveIntegerField(
        "half-life in days", null=True, blank=True, help_text="Empty means the installation's, normally 90."
    )
    imported_sessions = models.PositiveIntegerField(default=0, editable=False)
    # Of the user-interests.md in Kith's home, as it was last read.
    file_digest = models.CharField(max_length=64, blank=True, editable=False)
    # Fingerprints, so that an edit can be told from what was there, and a forgotten interest is not named.
    file_keywords = ArrayField(models.CharField(max_length=12), default=list, editable=False)
    file_history = models.TextField(
        "explored topics", blank=True, help_text="From an imported user-interests.md. Only written back on export."
    )

    class Meta:
        verbose_name = verbose_name_plural = "interest settings"

    def __str__(self) -> str:
        return "Interest settings"


class Fading(Derived):
    """A weight that grows by one for each conversation and day, and halves as time passes."""

    weight = models.FloatField(default=0, help_text="As it stood when it was last weighed.")
    weighed_at = models.DateTimeField(default=timezone.now)
    last_seen = models.DateTimeField(default=timezone.now)
    session_count = models.PositiveIntegerField("times seen", default=0)

    class Meta:
        abstract = True

    @property
    def is_unseen(self) -> bool:
        return not self.session_count and not self.weight

    def weight_at(self, now: datetime, half_life_days: float) -> float:
        return self.weight * fading(self.weighed_at, now, half_life_days)

    def mention(self, message: Message, quote: str = "") -> bool:
        """Rest this on a message. True if it is the first of its conversation and day, and so counted."""
        day = timezone.localdate(message.at, message.user.profile.zone)
        with timezone.override(message.user.profile.zone):
            counted = self.sources.filter(message__conversation=message.conversation_id, message__at__date=day).exists()
        self.cite(message, quote)
        if not counted:
            self._count(message.at, half_life(message.user))
            self.save()
        return not counted

    def after_losing_source(self) -> None:
        if not self.by_hand:
            self.recount()

    def recount(self) -> None:
        zone, days = self.user.profile.zone, half_life(self.user)
        said = self.sources.exclude(message=None).values_list("message__conversation", "message__at")
        self.weight = self.session_count = 0
        one_a_day = {}
        for conversation, at in said:
            one_a_day[conversation, at.astimezone(zone).date()] = at
        for at in one_a_day.values():
            self._count(at, days)
        self.save()

    def _count(self, at: datetime, days: float) -> None:
        first = self.is_unseen
        latest = at if first else max(at, self.weighed_at)
        self.weight = self.weight_at(latest, days) + fading(at, latest, days)
        self.weighed_at, self.last_seen = latest, at if first else max(at, self.last_seen)
        self.session_count += 1


class ConceptQuerySet(models.QuerySet["Concept"]):
    def current(self) -> Self:
        return self.filter(expired=False)

    def named(self, slug: str) -> Self:
        return self.filter(Q(slug=slug) | Q(aliases__contains=[slug]))


class Concept(Fading, Arm):
    slug = models.CharField(max_length=MAX_LABEL, editable=False)
    label = models.CharField(max_length=MAX_LABEL)
    translations = models.JSONField(default=dict, editable=False)
    aliases = ArrayField(
        models.CharField(max_length=MAX_LABEL),
        default=list,
        blank=True,
        help_text="Other names for it, with commas between: k8s, kube.",
    )
    category = models.CharField(max_length=MAX_LABEL, blank=True)
    description = models.TextField(blank=True)
    broader = models.ManyToManyField("self", symmetrical=False, blank=True, related_name="narrower")
    related = models.ManyToManyField("self", blank=True)
    muted = models.BooleanField(default=False, help_text="Never suggested or asked about.")
    expired = models.BooleanField(default=False, help_text="Kept as history until you bring it up again.")
    engaged_on = models.DateField(null=True, editable=False)
    ignored_on = models.DateField(null=True, editable=False)
    ignored_running = models.PositiveIntegerField(default=0, editable=False)

    objects = ConceptQuerySet.as_manager()

    class Meta:
        verbose_name = "interest"
        ordering = ["-last_seen", "pk"]
        constraints = [models.UniqueConstraint(fields=["user", "slug"], name="one_concept_per_slug")]

    def __str__(self) -> str:
        return self.label

    def get_absolute_url(self) -> str:
        return reverse("interests:concept", args=[self.pk])

    @property
    def is_heading(self) -> bool:
        """A category, or an id that a file only refers to. It stays out of sight until it comes up by itself."""
        return self.expired and self.is_unseen


Broader, Related = Concept.broader.through, Concept.related.through


class Edge(Fading):
    """Two interests that came up in one conversation."""

    source = models.ForeignKey(Concept, models.CASCADE, related_name="+")
    target = models.ForeignKey(Concept, models.CASCADE, related_name="+")

    class Meta:
        verbose_name = "link between interests"
        verbose_name_plural = "links between interests"
        ordering = ["pk"]
        constraints = [
            models.UniqueConstraint(fields=["source", "target"], name="one_edge_per_pair"),
            models.CheckConstraint(condition=Q(source__lt=F("target")), name="edge_ends_are_in_order"),
        ]

    def __str__(self) -> str:
        return f"{self.source} – {self.target}"


class Bookmark(Owned):
    """How far a conversation has been read for interests."""

    is_bookkeeping = True

    conversation = models.OneToOneField(Conversation, models.CASCADE, related_name="+")
    read_to = models.PositiveBigIntegerField(default=0)

    def __str__(self) -> str:
        return f"Read to message {self.read_to}"
