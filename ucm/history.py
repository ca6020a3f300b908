"""How a fact ends, and what that does to the messages that hold it."""

from collections.abc import Sequence
from datetime import datetime

from django.db.models import Q, QuerySet

from core import audit, forgetting
from core.forgetting.rows import drop_quotes
from core.forgetting.traces import Telltale
from core.memory_lock import changes_memory
from core.models import Message, Reason
from core.search.indexing import index
from engines.text.terms import overlap
from ucm.models import UserFact
from ucm.signals import fact_replaced
from ucm.traces import holding, retellings


@changes_memory
def retire(fact: UserFact, at: datetime, successor: UserFact | None = None, *, is_still_true: bool = False) -> None:
    """Make it dated history: replaced by `successor`, or else expired."""
    fact.status = UserFact.Status.REPLACED if successor else UserFact.Status.EXPIRED
    fact.replaced_by, fact.ended_at, fact.review, fact.conflicts_with = successor, at, "", None
    fact.save()
    fact.challengers.update(review="", conflicts_with=None)
    if not is_still_true:
        mark_outdated(fact, before=at if successor else None)
    index(fact.user, [fact])
    if successor:
        fact_replaced.send(UserFact, fact=fact, successor=successor)
    audit.record(f"fact_{fact.status}", fact.user, factId=fact.pk, byFactId=successor.pk if successor else None)


def restore(facts: Sequence[UserFact]) -> None:
    """Make them active again. One that was temporary still is."""
    if not facts:
        return
    user = facts[0].user
    for fact in facts:
        fact.status, fact.replaced_by, fact.ended_at = UserFact.Status.ACTIVE, None, None
    UserFact.objects.bulk_update(facts, ["status", "replaced_by", "ended_at", "expires_at"])
    others = UserFact.objects.filter(user=user, sources__message__isnull=False)
    still_outdated = others.filter(Q(corrected=True) | ~Q(status=UserFact.Status.ACTIVE)).values("sources__message")
    holding(facts).exclude(pk__in=still_outdated).update(outdated=False)
    index(user, facts)
    for fact in facts:
        audit.record("fact_restored", user, factId=fact.pk)


def chain(fact: UserFact) -> list[UserFact]:
    """The fact, with all that it replaced or was replaced by at any remove, oldest first."""
    links = list(UserFact.objects.filter(user=fact.user_id).exclude(replaced_by=None).values_list("pk", "replaced_by"))
    ids = [fact.pk]
    for pk in ids:
        for link in links:
            if pk in link:
                ids += set(link) - set(ids)
    return list(UserFact.objects.filter(pk__in=ids).order_by("ended_at"))


def mark_outdated(fact: UserFact, before: datetime | None = None) -> None:
    messages = holding([fact])
    if before:
        messages = messages.filter(Q(at__lt=before) | Q(pk__in=fact.sources.values("message")))
    messages.update(outdated=True)
    forgetting.outdate_notes_on(fact, messages)


def erase_traces(facts: Sequence[UserFact], reason: Reason) -> None:
    """Called as facts are about to be deleted."""
    if not facts:
        return
    UserFact.objects.filter(conflicts_with__in=facts).update(review="", conflicts_with=None)
    left_without_successor = _close_gaps(facts)
    messages = holding(facts)
    if reason == Reason.ASKED:
        messages |= retellings(facts)
        _forget_what_gives_away(facts, messages)
    elif reason == Reason.CONSEQUENCE:  # The words that replaced them were taken back.
        restore(left_without_successor)
    forgetting.withhold(messages)
    drop_quotes(messages, [fact.text for fact in facts])


def _close_gaps(facts: Sequence[UserFact]) -> list[UserFact]:
    """What these replaced now counts as replaced by whatever came after them. Returns those that may hold again."""
    successors = {fact.pk: fact.replaced_by_id for fact in facts}
    replaced = UserFact.objects.filter(replaced_by__in=facts).exclude(pk__in=successors)
    earlier_facts = list(replaced.select_related("replaced_by"))
    turned_down = set()
    for earlier in earlier_facts:
        if earlier.replaced_by and earlier.was_turned_down_for(earlier.replaced_by):
            turned_down.add(earlier)
        passed = set()
        while earlier.replaced_by_id in successors and earlier.replaced_by_id not in passed:
            passed.add(earlier.replaced_by_id)
            earlier.replaced_by_id = successors[earlier.replaced_by_id]
    UserFact.objects.bulk_update(earlier_facts, ["replaced_by"])
    return [earlier for earlier in earlier_facts if earlier.replaced_by_id is None and earlier not in turned_down]


def _forget_what_gives_away(facts: Sequence[UserFact], messages: QuerySet[Message]) -> None:
    """Another memory drawn from the same words, such as an interest or a promise, may say what a fact did."""
    traces = [Telltale(fact.text) for fact in facts]
    telling = []
    for item in forgetting.resting_on(Q(message__in=messages)):
        if isinstance(item, UserFact) or item.by_hand:
            continue
        if any(overlap(str(item), trace.text) == 1 or trace.is_named_in(str(item)) for trace in traces):
            telling.append(item)
    forgetting.forget(facts[0].user, telling)
