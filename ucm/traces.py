"""Finds the messages that hold a fact, so that they can be marked as outdated or withheld."""

import re

from django.contrib.contenttypes.models import ContentType
from django.db.models import Min, Q, QuerySet

from core.models import Kind, Message, Project, Recollection
from core.search.query import Query
from engines.text.sentences import split_sentences
from engines.text.terms import overlap
from ucm.models import UserFact

# The share of a fact's words that a text must hold to count as repeating it.
REPEATS, REPEATS_IN_CONTEXT, RETELLS = 0.6, 0.5, 0.8
SEARCHED = 100
NAME = re.compile(r"(?<=[\w,] )[A-ZÀ-Þ][^\W\d]{2,}")


def holding(fact: UserFact) -> QuerySet[Message]:
    """The messages that a fact came from, and the replies that answered, recalled or repeated it."""
    own = Message.objects.filter(user=fact.user)
    replies = own.exclude(role=Message.Role.USER)
    sources = list(fact.sources.exclude(message=None).values_list("message", flat=True))
    recalled = Recollection.objects.filter(
        content_type=ContentType.objects.get_for_model(Message), object_id__in=sources
    )
    informed = replies.filter(
        Q(reply_to__in=sources) | Q(pk__in=recalled.values("reply")) | Q(pk__in=fact.recollections.values("reply"))
    )
    direct = [*sources, *informed.values_list("pk", flat=True)]
    # Once in a conversation it stayed in the prompt, and a standing fact was in every one. A word then gives it away.
    later = Q(at__gte=fact.said_at) if fact.standing or fact.pinned else Q(pk__in=[])
    for row in own.filter(pk__in=direct).order_by().values("conversation").annotate(first=Min("pk")):
        later |= Q(conversation=row["conversation"], pk__gt=row["first"])
    alluding = [pk for pk, text in replies.filter(later).values_list("pk", "text").iterator() if _alludes(fact, text)]
    repeating = [pk for pk, text in _similar(fact) if overlap(fact.text, text) >= REPEATS]
    return own.filter(Q(pk__in=[*direct, *alluding]) | Q(pk__in=repeating) & ~Q(role=Message.Role.USER))


def retellings(fact: UserFact) -> QuerySet[Message]:
    """Where the person said it without its being learned, or not yet. It could come back from there."""
    ids = [
        pk
        for pk, text in _similar(fact)
        if any(overlap(fact.text, each) >= RETELLS and not each.endswith("?") for each in split_sentences(text))
    ]
    return Message.objects.filter(user=fact.user, pk__in=ids)


def names_from(fact: UserFact, text: str) -> bool:
    """Whether `text` holds one of the fact's proper names."""
    return any(name in text and re.search(rf"\b{name}\b", text) for name in NAME.findall(fact.text))


def _alludes(fact: UserFact, text: str) -> bool:
    return names_from(fact, text) if NAME.search(fact.text) else overlap(fact.text, text) >= REPEATS_IN_CONTEXT


def _similar(fact: UserFact) -> set[tuple[int, str]]:
    """Ids and text of the messages nearest to the fact, in every project where it applies."""
    projects = [fact.project] if fact.project else [None, *Project.objects.filter(user=fact.user)]
    hits = (hit for each in projects for hit in Query(fact.user, fact.text, each).search([Kind.MESSAGE], SEARCHED))
    return {(hit.passage.object_id, hit.passage.text) for hit in hits}
