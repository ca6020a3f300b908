from collections.abc import Collection, Sequence
from enum import Enum, auto
from functools import cache
from typing import Any, ClassVar
from zoneinfo import ZoneInfo, available_timezones

from django.conf import settings
from django.contrib.auth.models import AbstractUser
from django.db import models, transaction
from django.db.models.functions import Lower
from django.utils import timezone

from core.signals import about_to_be_forgotten


class User(AbstractUser):
    class Meta:
        verbose_name = "account"
        constraints = [
            models.UniqueConstraint(
                Lower("username"), name="one_account_per_name", violation_error_message="That name is taken."
            )
        ]

    def save(self, *args: Any, **kwargs: Any) -> None:
        adding = self._state.adding
        with transaction.atomic():
            super().save(*args, **kwargs)
            if adding:
                Profile.objects.create(user=self)


class Reason(Enum):
    """Why rows are being deleted."""

    ASKED = auto()
    # The person picked them from all that bears on a subject, so what they left unticked stays.
    PICKED = auto()
    # What they rested on has gone, or was taken back.
    CONSEQUENCE = auto()


class Owned(models.Model):
    """Belongs to one person, and is shown to nobody else."""

    # Such rows only serve others, so a list of what a deletion takes leaves them out.
    is_bookkeeping: ClassVar[bool] = False

    user = models.ForeignKey(User, models.CASCADE, related_name="+", editable=False)

    class Meta:
        abstract = True

    def validate_constraints(self, exclude: Collection[str] | None = None) -> None:
        # No form offers the owner, and Django skips the constraints on fields that a form leaves out.
        super().validate_constraints(set(exclude or ()) - {"user"})

    def forgotten_with(self) -> list["Owned"]:
        """What must go when this is forgotten, beyond cascades and sources."""
        return []

    def before_forgetting(self, *, on_request: bool) -> None:
        """`on_request` is false when this only goes because something else does."""
        self.before_forgetting_all([self], Reason.ASKED if on_request else Reason.CONSEQUENCE)

    @classmethod
    def before_forgetting_all(cls, items: Sequence[Any], reason: Reason) -> None:
        about_to_be_forgotten.send(cls, items=items, reason=reason)


class TrustLevel(models.TextChoices):
    """From least to most."""

    OBSERVE = "observe", "Observe: watch and learn"
    SUGGEST = "suggest", "Suggest: propose, then wait for approval"
    TRUSTED = "trusted", "Trusted: act within approved categories"
    SUPERVISED_AUTO = "supervised_auto", "Supervised: act alone, with oversight; allows web research"
    BOUNDED_AUTO = "bounded_auto", "Bounded: act alone within set limits"
    ADAPTIVE_AUTO = "adaptive_auto", "Adaptive: act alone as its limits widen"


@cache
def time_zones() -> list[tuple[str, str]]:
    return [(name, name) for name in sorted(available_timezones())]


class Profile(models.Model):
    class Autonomy(models.TextChoices):
        NORMAL = "normal", "Normal: agents run on their schedules"
        OFF = "off", "Off: agents act only when asked"

    user = models.OneToOneField(User, models.CASCADE, related_name="profile", editable=False)
    time_zone = models.CharField(max_length=64, choices=time_zones, default="UTC")
    trust_level = models.CharField(max_length=20, choices=TrustLevel, default=TrustLevel.OBSERVE)
    autonomy_mode = models.CharField(max_length=20, choices=Autonomy, default=Autonomy.NORMAL)
    facts = models.BooleanField("learn facts about me", null=True, blank=True)
    recall = models.BooleanField("recall past conversations", default=True)
    interests = models.BooleanField("keep track of my interests", default=True)
    questions = models.BooleanField("ask me questions", default=True)
    welcomed = models.BooleanField(default=False, editable=False)
    agreed_host = models.CharField(max_length=255, blank=True, editable=False)
    last_active_at = models.DateTimeField(null=True, editable=False)

    def __str__(self) -> str:
        return f"Profile of {self.user}"

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.time_zone)

    @property
    def learns_facts(self) -> bool:
        if settings.UCM_ENABLED is False:
            return False
        return bool(settings.UCM_ENABLED if self.facts is None else self.facts)

    def is_trusted_to(self, level: str) -> bool:
        return TrustLevel.values.index(self.trust_level) >= TrustLevel.values.index(level)


class SignInLink(models.Model):
    """Without a user, it makes the first account."""

    user = models.ForeignKey(User, models.CASCADE, null=True, related_name="+")
    digest = models.CharField(max_length=64, unique=True)
    expires_at = models.DateTimeField()

    def __str__(self) -> str:
        return f"Sign-in link {self.pk}"


class ApiToken(Owned):
    name = models.CharField(max_length=100, help_text="What uses it, so that you know which to revoke.")
    digest = models.CharField(max_length=64, unique=True, editable=False)
    read_only = models.BooleanField(default=False)
    created_at = models.DateTimeField(default=timezone.now, editable=False)

    class Meta:
        verbose_name = "API token"

    def __str__(self) -> str:
        return self.name
