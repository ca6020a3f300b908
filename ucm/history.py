"""How a fact ends, and what that does to the messages that hold it."""

from datetime import datetime

from django.contrib.contenttypes.models import ContentType
from django.db.models import Q, QuerySet

from core import audit, forgetting
from core.models import Kind, Message, Recollection, Source
from core.search.indexing import index
from core.search.query import Query
from engines.text.terms import overlap
from ucm.models import UserFact

# A reply that holds this share of a fact's words is taken to repeat it.
REPEATS = 0.6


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


def mark_outdated(fact: UserFact, before: datetime | None = None) -> None:
    messages = holding(fact)
    (messages.filter(Q(at__lt=before) | Q(pk__in=fact.sources.values("message"))) if before else messages).update(
        outdated=True
    )


def holding(fact: UserFact) -> QuerySet[Message]:
    """The messages that a fact came from, and the replies that answered, recalled or repeated it."""
    sources = list(fact.sources.exclude(message=None).values_list("message", flat=True))
    recalled = Recollection.objects.filter(
        content_type=ContentType.objects.get_for_model(Message), object_id__in=sources
    )
    hits = Query(fact.user, fact.text, fact.project).search([Kind.MESSAGE], 100)
    repeats = [hit.passage.object_id for hit in hits if overlap(fact.text, hit.passage.text) >= REPEATS]
    replies = (
        Q(reply_to__in=sources)
        | Q(pk__in=repeats)
        | Q(pk__in=recalled.values("reply"))
        | Q(pk__in=fact.recollections.values("reply"))
    )
    return Message.objects.filter(Q(pk__in=sources) | replies & ~Q(role=Message.Role.USER), user=fact.user)


def erase_traces(fact: UserFact, *, on_request: bool) -> None:
    """Called as a fact is about to be deleted."""
    fact.challengers.update(review="", conflicts_with=None)
    if fact.replaced_by_id:
        fact.replaces.update(replaced_by=fact.replaced_by_id)
    elif not on_request:
        # The words that replaced them were taken back.
        for earlier in fact.replaces.all():
            restore(earlier)
    messages = holding(fact)
    if on_request:
        _forget_restatements(fact, messages)
    forgetting.withhold(messages)


def _forget_restatements(fact: UserFact, messages: QuerySet[Message]) -> None:
    """Another memory drawn from the same words, such as an interest, may say no more than the fact did."""
    sources = Source.objects.filter(message__in=messages).prefetch_related("item")
    items = {source.item for source in sources if source.item and not isinstance(source.item, UserFact)}
    forgetting.forget(fact.user, [item for item in items if overlap(str(item), fact.text) == 1])
