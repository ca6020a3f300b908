"""What a person does to their facts."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from django.utils import timezone

from core import audit
from core.errors import InvalidError
from core.forgetting import forget
from core.memory_lock import change_memory, changes_memory
from core.models import Message, Project, User
from core.search.indexing import index
from core.talk import reading
from engines.reader import Tag
from ucm import facts, history, occasions, timing
from ucm.models import UserFact
from ucm.people import recording
from ucm.standing import is_standing

NOTHING_TO_MERGE = "To merge, choose two or more facts of the same project."


@changes_memory
def confirm(fact: UserFact) -> UserFact:
    """It is true now. One that had ended is active again. Returns the fact that now says so."""
    if reworded := _reworded_as(fact):
        correct(reworded, fact.text)
        fact = reworded
    if fact.current_status != UserFact.Status.ACTIVE:
        _doubt_successor_of(fact)
        if fact.expires_at and fact.expires_at <= timezone.now():
            fact.expires_at = None
        history.restore([fact])
    fact.review, fact.conflicts_with, fact.confidence, fact.confirmed_at = "", None, 1, timezone.now()
    fact.disputed_by = None
    _save(fact, "confirmed")
    return fact


def _doubt_successor_of(fact: UserFact) -> None:
    """Whatever stands in its place today may be wrong, or both may be true."""
    successor, passed = fact.replaced_by, {fact}
    while successor and successor.replaced_by and successor not in passed:
        passed.add(successor)
        successor = successor.replaced_by
    if successor and successor.current_status == UserFact.Status.ACTIVE:
        successor.review, successor.conflicts_with = UserFact.Review.CONFLICT, fact
        successor.save(update_fields=["review", "conflicts_with"])


def _reworded_as(fact: UserFact) -> UserFact | None:
    """The fact that this is an old wording of."""
    successor = fact.replaced_by
    return successor if successor and successor.dependants().filter(pk__in=fact.sources.all()).exists() else None


@changes_memory
def prefer(fact: UserFact) -> None:
    """Settle a conflict in this fact's favour."""
    rivals = list(fact.challengers.all())
    if old := fact.conflicts_with:
        rivals.append(old)
        old.challengers.exclude(pk=fact.pk).update(conflicts_with=fact)  # Those have yet to be asked about.
        fact.standing |= old.standing
    for rival in rivals:
        facts.replace(rival, fact, timezone.now())
    confirm(fact)


@changes_memory
def answer_doubt(fact: UserFact, true: str) -> None:
    """Of two facts in conflict, `true` is "this", "other", "both" or "neither". Of one, it is "still" or "none"."""
    if true in ("both", "still"):
        confirm(fact)
    elif true == "this" and fact.conflicts_with:
        prefer(fact)
    elif true == "other" and fact.conflicts_with:
        other = fact.conflicts_with
        history.retire(fact, timezone.now(), successor=other)
        confirm(other)
    elif true == "neither" and fact.conflicts_with:
        other = fact.conflicts_with
        expire(fact)
        expire(other)
    elif true == "none":
        expire(fact)
    else:
        raise InvalidError("That has been settled already.")


@changes_memory
def correct(fact: UserFact, text: str) -> None:
    """Reword a fact, keeping the old wording as history."""
    text, now = facts.checked_text(text), timezone.now()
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
    dated = timing.timing_of(text, fact.day_of(now))
    if dated.happened and not (fact.happened_on and _keeps_time_words(earlier.text, text)):
        replace(dated, last_day=dated.last_day if fact.expires_at else None).put_on(fact, fact.user.profile.zone)
    occasions.put_on(fact)
    _save(fact, "corrected")
    recording.read_fact(fact)


def _keeps_time_words(before: str, after: str) -> bool:
    """Then “yesterday” still counts from the day it was first said."""
    return all(part.text in before for part in reading.read(after).tagged(Tag.PAST, Tag.AHEAD))


@changes_memory
def pin(fact: UserFact, pinned: bool = True) -> None:
    if pinned:
        check_has_not_ended(fact)
    fact.pinned = pinned
    if pinned:
        fact.expires_at = None
    _save(fact, "pinned" if pinned else "unpinned")


def check_has_not_ended(fact: UserFact) -> None:
    if fact.status != UserFact.Status.ACTIVE:
        raise InvalidError(f"“{fact}” is only history now. If it is true again, confirm it first.")


@changes_memory
def rescope(fact: UserFact, project: Project | None) -> None:
    fact.project = project
    _save(fact, "rescoped")


@changes_memory
def expire(fact: UserFact) -> None:
    if fact.status == UserFact.Status.ACTIVE:
        ended_at = min(fact.expires_at or timezone.now(), timezone.now())
        history.retire(fact, max(ended_at, fact.said_at))


def expire_lapsed(user: User) -> int:
    """Turn temporary facts whose date has passed into history, and return how many."""
    lapsed = list(UserFact.objects.filter(user=user).lapsed())
    for fact in lapsed:
        change_memory(user.pk, partial(_expire_if_lapsed, fact.pk))
    return len(lapsed)


def _expire_if_lapsed(fact_id: int) -> None:
    for fact in UserFact.objects.lapsed().filter(pk=fact_id):
        expire(fact)


def merge(group: Sequence[UserFact]) -> UserFact:
    """Make one fact of several, with all their sources."""
    if not group:
        raise InvalidError(NOTHING_TO_MERGE)
    return change_memory(group[0].user_id, partial(_merge, [fact.pk for fact in group]))


def kept_in_merge(group: Sequence[UserFact]) -> UserFact:
    """The person's own wording wins, and then the newest."""
    if len(group) < 2 or len({fact.project_id for fact in group}) > 1:
        raise InvalidError(NOTHING_TO_MERGE)
    return max(group, key=lambda fact: (fact.status == UserFact.Status.ACTIVE, fact.is_protected, fact.confirmed_at))


def _merge(ids: list[int]) -> UserFact:
    group = list(UserFact.objects.filter(pk__in=ids))
    kept = kept_in_merge(group)
    for fact in group:
        if fact == kept:
            continue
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
        fact.mentions.exclude(person__in=kept.mentions.values("person")).update(fact=kept)
        fact.delete()  # Not forgotten: all that it knew lives on.
    kept.refresh_from_db(fields=["replaced_by"])
    kept.review, kept.conflicts_with = "", None
    _save(kept, "merged")
    return kept


@changes_memory
def undo(fact: UserFact, message: Message | None = None) -> None:
    """Take back what was learned from a message, and bring back whatever that replaced."""
    first = fact.sources.first()
    was_known = (fact.by_hand and not fact.corrected) or (first and message and first.message_id != message.pk)
    if message and was_known:  # It was only repeated there.
        fact.sources.filter(message=message).delete()
        _save(fact, "repeat_undone")
        return
    if not fact.replaced_by_id:
        replaced = fact.replaces.filter(sources__origin_id=None).distinct()
        history.restore([other for other in replaced if not other.was_turned_down_for(fact)])
    forget(fact.user, [fact])


def _save(fact: UserFact, change: str) -> None:
    fact.save()
    index(fact.user, [fact])
    audit.record(f"fact_{change}", fact.user, actor="person", factId=fact.pk)
