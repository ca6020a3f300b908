"""What a deletion takes with it.

A plan is what a person holds before a deletion, less what they hold after it. A preview carries out the very same
deletion and rolls it back, so the two cannot differ, and a new kind of row is listed without being named here.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

from django.apps import apps
from django.db import transaction

from core.errors import InvalidError
from core.memory_lock import change_memory
from core.models import Message, Owned, User
from core.schemas import Shape, Success
from engines.files import fingerprint
from engines.text.cleaning import clip

Deletion = Callable[[], object]
EXAMPLES = 10


class PlanChangedError(InvalidError):
    pass


class Loss(Shape):
    kind: str
    count: int
    examples: list[str] = []

    def __str__(self) -> str:
        return f"{self.count:,} {self.kind}"

    @property
    def unlisted(self) -> int:
        return self.count - len(self.examples)


class Plan(Shape):
    deleted: list[Loss]
    # The messages that stay visible, but leave search, learning and prompts.
    withheld: Loss
    digest: str

    def __str__(self) -> str:
        return self._in_words("Deleted", "Withheld from search, learning and prompts")

    @property
    def as_warning(self) -> str:
        return self._in_words("To be deleted", "To be withheld from search, learning and prompts")

    @property
    def is_empty(self) -> bool:
        return not self.deleted and not self.withheld.count

    def _in_words(self, deleted: str, withheld: str) -> str:
        sentences = []
        if self.deleted:
            sentences.append(f"{deleted}: {', '.join(map(str, self.deleted))}.")
        if self.withheld.count:
            sentences.append(f"{withheld}: {self.withheld}.")
        return " ".join(sentences) or "Nothing goes."


class Deleted(Success):
    plan: Plan


@dataclass(frozen=True)
class _Holdings:
    ids: dict[type[Owned], set[int]]
    withheld: set[int]

    @classmethod
    def of(cls, user: User) -> Self:
        ids = {}
        for model in apps.get_models():
            if issubclass(model, Owned) and not model.is_bookkeeping:
                ids[model] = set(model._base_manager.filter(user=user).values_list("pk", flat=True))
        return cls(ids, set(Message.objects.filter(user=user, withheld=True).values_list("pk", flat=True)))


def preview(user: User, deletion: Deletion) -> Plan:
    """What the deletion would do. Nothing changes."""

    def rehearse() -> Plan:
        with transaction.atomic():
            before, after = _run(user, deletion)
            transaction.set_rollback(True)
        return _plan(before, after)

    return change_memory(user.pk, rehearse)


def carry_out(user: User, deletion: Deletion, digest: str = "") -> Plan:
    """Given the digest of a preview, it refuses to do anything but that."""

    def delete() -> Plan:
        plan = _plan(*_run(user, deletion))
        if digest and digest != plan.digest:
            raise PlanChangedError("What this deletes has changed since it was shown, so look at it again.")
        return plan

    return change_memory(user.pk, delete)


def _run(user: User, deletion: Deletion) -> tuple[_Holdings, _Holdings]:
    before = _Holdings.of(user)
    deletion()
    return before, _Holdings.of(user)


def _plan(before: _Holdings, after: _Holdings) -> Plan:
    gone = {}
    deleted = []
    for model, ids in before.ids.items():
        gone[model] = sorted(ids - after.ids[model])
        if gone[model]:
            deleted.append(_loss(model, gone[model]))
    withheld = sorted(after.withheld - before.withheld)
    return Plan(
        deleted=deleted,
        withheld=_loss(Message, withheld),
        digest=fingerprint(repr((list(gone.values()), withheld))),
    )


def _loss(model: type[Owned], ids: list[int]) -> Loss:
    """Rows that have really gone leave no examples."""
    kind = model._meta.verbose_name if len(ids) == 1 else model._meta.verbose_name_plural
    rows = model._base_manager.filter(pk__in=ids[:EXAMPLES]).order_by("pk")
    examples = [clip(str(row), 120) for row in rows]
    return Loss(kind=str(kind), count=len(ids), examples=examples)
