"""What a person does to their facts."""

from collections.abc import Sequence

from django.db import transaction
from django.utils import timezone

from core import audit
from core.errors import InvalidError
from core.forgetting import forget, hold_memory
from core.models import Message, Project, User
from core.search.indexing import index
from ucm import facts, history
from ucm.models import UserFact
from ucm.standing import is_standing


@transaction.atomic
def confirm(fact: UserFact) -> None:
    """It is true now. One that had ended is active again."""
    if fact.current_status != UserFact.Status.ACTIVE:
        history.restore(fact)
    fact.review, fact.conflicts_with, fact.confidence, fact.confirmed_at = "", None, 1, timezone.now()
    _save(fact, "confirmed")


@transaction.atomic
def prefer(fact: UserFact) -> None:
    """Settle a conflict in this fact's favour."""
    for rival in filter(None, [fact.conflicts_with, *fact.challengers.all()]):
        history.retire(rival, timezone.now(), successor=fact)
    confirm(fact)


@transaction.atomic
def correct(fact: UserFact, text: str) -> None:
    """Reword a fact, keeping the old wording as history."""
    text, now = facts.checked_text(text), timezone.now()
    hold_memory(fact.user_id)
    if text == fact.text:
        return
    history.mark_outdated(fact)
    earlier = UserFact.objects.create(
        user=fact.user,
        text=fact.text,
        project=fact.project,
        status=UserFact.Status.REPLACED,
        said_at=fact.said_at,
        confirmed_at=fact.confirmed_at,
        ended_at=now,
        replaced_by=fact,
    )
    earlier.cite(fact)
    fact.text, fact.corrected, fact.by_hand, fact.confidence, fact.confirmed_at = text, True, True, 1, now
    fact.review, fact.conflicts_with, fact.standing = "", None, fact.standing or is_standing(text)
    _save(fact, "corrected")


@transaction.atomic
def pin(fact: UserFact, pinned: bool = True) -> None:
    fact.pinned = pinned
    if pinned:
        fact.expires_at = None
    _save(fact, "pinned" if pinned else "unpinned")


@transaction.atomic
def rescope(fact: UserFact, project: Project | None) -> None:
    fact.project = project
    _save(fact, "rescoped")


@transaction.atomic
def expire(fact: UserFact) -> None:
    if fact.status == UserFact.Status.ACTIVE:
        history.retire(fact, min(fact.expires_at or timezone.now(), timezone.now()))


def expire_lapsed(user: User) -> int:
    """Turn temporary facts whose date has passed into history, and return how many."""
    lapsed = list(UserFact.objects.filter(user=user).lapsed())
    for fact in lapsed:
        expire(fact)
    return len(lapsed)


@transaction.atomic
def merge(group: Sequence[UserFact]) -> UserFact:
    """Make one fact of several, with all their sources. The person's own wording wins, and then the newest."""
    if len(group) < 2 or len({fact.project_id for fact in group}) > 1:
        raise InvalidError("To merge, choose two or more facts of the same project.")
    hold_memory(group[0].user_id)
    kept = max(group, key=lambda fact: (fact.status == UserFact.Status.ACTIVE, fact.is_protected, fact.confirmed_at))
    for fact in (fact for fact in group if fact != kept):
        for source in fact.sources.exclude(message=None):
            kept.sources.get_or_create(message=source.message, defaults={"quote": source.quote})
        fact.replaces.exclude(pk=kept.pk).update(replaced_by=kept)
        fact.recollections.update(object_id=kept.pk)
        fact.dependants().update(origin_id=kept.pk)
        fact.challengers.update(conflicts_with=kept)
        kept.said_at, kept.confirmed_at = min(kept.said_at, fact.said_at), max(kept.confirmed_at, fact.confirmed_at)
        kept.pinned |= fact.pinned
        kept.standing |= fact.standing
        kept.by_hand |= fact.by_hand
        fact.delete()  # Not forgotten: all that it knew lives on.
    kept.refresh_from_db(fields=["replaced_by"])
    kept.review, kept.conflicts_with = "", None
    _save(kept, "merged")
    return kept


@transaction.atomic
def undo(fact: UserFact, message: Message | None = None) -> None:
    """Take back what was learned from a message, and bring back whatever that replaced."""
    hold_memory(fact.user_id)
    first = fact.sources.first()
    was_known = (fact.by_hand and not fact.corrected) or (first and message and first.message_id != message.pk)
    if message and was_known:  # It was only repeated there.
        fact.sources.filter(message=message).delete()
        _save(fact, "repeat_undone")
        return
    if not fact.replaced_by_id:
        for earlier in fact.replaces.filter(sources__origin_id=None).distinct():
            history.restore(earlier)
    forget(fact.user, [fact])


def _save(fact: UserFact, change: str) -> None:
    fact.save()
    index(fact.user, [fact])
    audit.record(f"fact_{change}", fact.user, actor="person", factId=fact.pk)
