"""Limits on how often something may happen. They are counted in the database, so all processes share them."""

import hashlib
from dataclasses import dataclass
from datetime import timedelta

from django.db.models import QuerySet
from django.utils import timezone

from core.errors import TooManyError
from core.models import Attempt


@dataclass(frozen=True)
class Limit:
    name: str
    count: int
    window: timedelta
    refusal: str

    def check(self, who: object) -> None:
        if self._recent(who).count() >= self.count:
            raise TooManyError(self.refusal)

    def note(self, who: object) -> None:
        Attempt.objects.create(key=self._key(who))

    def spend(self, who: object) -> None:
        self.check(who)
        self.note(who)

    def _recent(self, who: object) -> QuerySet[Attempt]:
        return Attempt.objects.filter(key=self._key(who), at__gt=timezone.now() - self.window)

    def _key(self, who: object) -> str:
        # Hashed, since a name typed at sign-in may be somebody's password.
        return hashlib.sha256(f"{self.name}:{who}".encode(errors="replace")).hexdigest()


SIGN_IN = Limit("sign-in", 10, timedelta(minutes=5), "Too many wrong passwords, so wait five minutes.")
BAD_TOKENS = Limit("token", 20, timedelta(minutes=1), "Too many wrong tokens, so wait a minute.")
CHANNEL_TESTS = Limit("channel test", 10, timedelta(minutes=1), "That is many tests, so wait a minute.")
