"""How a fact ends, and what that does to the messages that hold it."""

from datetime import datetime

from django.db.models import Q

from core import audit, forgetting
from core.search.indexing import index
from engines.text.terms import overlap
from ucm.models import UserFact
from ucm.traces import holding, names_from, retellings


def retire(fact: UserFact, at: datetime, successor: UserFact | None = None) -> None:
    """Make it dated history: replaced by `successor`, or else expired."""
    fact.status = UserFact.Status.REPLACED if successor else UserFact.Status.EXPIRED
    fact.replaced_by, fact.ended_at, fact.review, fact.conflicts_with = successor, at, "", None
    fact.save()
    fact.challengers.update(review="", conflicts_with=None)
    mark_outdated(fact, before=at if successor else None)
    index(fact.user, [fact])
    audit.record(f"fact_{fact.status}", fact.user, factId=fact.pk, byFactId=successor.pk if successor else None)


def restore(fact: UserFact) -> None:
    fact.status, fact.replaced_by, fact.ended_at, fact.expires_at = UserFact.Status.ACTIVE, None, None, None
    fact.save()
    others = UserFact.objects.filter(user=fact.user, sources__message__isnull=False)
    still_outdated = others.filter(Q(corrected=True) | ~Q(status=UserFact.Status.ACTIVE)).values("sources__message")
    holding(fact).exclude(pk__in=still_outdated).update(outdated=False)
    index(fact.user, [fact])
    audit.record("fact_restored", fact.user, factId=fact.pk)


def chain(fact: UserFact) -> list[UserFact]:
    """The fact, with all that it replaced or was replaced by at any remove, oldest first."""
    links = list(UserFact.objects.filter(user=fact.user_id).exclude(replaced_by=None).values_list("pk", "replaced_by"))
    ids = [fact.pk]
    for pk in ids:
        ids += {other for link in links if pk in link for other in link} - set(ids)
    return list(UserFact.objects.filter(pk__in=ids).order_by("ended_at"))


def mark_outdated(fact: UserFact, before: datetime | None = None) -> None:
    messages = holding(fact)
    if before:
        messages = messages.filter(Q(at__lt=before) | Q(pk__in=fact.sources.values("message")))
    messages.update(outdated=True)
    forgetting.outdate_notes_on(fact, messages)


def erase_traces(fact: UserFact, *, on_request: bool) -> None:
    """Called as a fact is about to be deleted."""
    fact.challengers.update(review="", conflicts_with=None)
    # Read afresh, since its successor may have gone just before it.
    if successor := UserFact.objects.filter(replaces=fact).first():
        fact.replaces.update(replaced_by=successor)
    elif not on_request:
        # The words that replaced them were taken back.
        for earlier in fact.replaces.all():
            restore(earlier)
    messages = holding(fact)
    if on_request:
        messages |= retellings(fact)
        items = [item for item in forgetting.resting_on(Q(message__in=messages)) if not isinstance(item, UserFact)]
        forgetting.forget(fact.user, [item for item in items if not item.by_hand and _gives_away(str(item), fact)])
    forgetting.withhold(messages)


def _gives_away(memory: str, fact: UserFact) -> bool:
    """Another memory drawn from the same words, such as an interest or a promise, may say what the fact did."""
    return overlap(memory, fact.text) == 1 or names_from(fact, memory)
