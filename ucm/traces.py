"""Finds the messages that hold facts, so that they can be marked as outdated or withheld.

Each function takes any number of one person's facts, in a number of queries that does not depend on how many.
"""

from collections import defaultdict
from collections.abc import Sequence

from django.contrib.contenttypes.models import ContentType
from django.db.models import QuerySet

from core.forgetting import traces
from core.memory_lock import slow
from core.models import Kind, Message, Passage, Source
from core.search import scanning
from engines.text.sentences import split_sentences
from engines.text.terms import overlap, query_terms
from ucm.models import UserFact

# The share of a fact's words that a reply must hold to count as repeating it, and a sentence of the person's.
REPEATS, RETELLS = 0.6, 0.8


def holding(facts: Sequence[UserFact]) -> QuerySet[Message]:
    """The messages that the facts came from, and the replies that answered, recalled or repeated them."""
    if not facts:
        return Message.objects.none()
    user_id, entered = facts[0].user_id, _where_they_entered(facts)
    followed = []
    for fact in facts:
        since = fact.said_at if fact.standing or fact.pinned else None
        followed.append(traces.Telltale(fact.text, entered[fact.pk], since))
    repeating = Message.objects.filter(pk__in=_with_their_words(facts, REPEATS)).exclude(role=Message.Role.USER)
    ids = traces.messages_holding(user_id, followed) | set(repeating.values_list("pk", flat=True))
    return Message.objects.filter(user=user_id, pk__in=ids)


def retellings(facts: Sequence[UserFact]) -> QuerySet[Message]:
    """Where the person spoke of them without their being learned, or not yet, and the replies to that."""
    ids = _with_their_words(facts, RETELLS, in_one_sentence=True)
    return Message.objects.filter(user=facts[0].user_id, pk__in=ids.union(*traces.answers_to(ids).values()))


def _where_they_entered(facts: Sequence[UserFact]) -> defaultdict[int, set[int]]:
    ids = [fact.pk for fact in facts]
    sources = Source.objects.filter(content_type=ContentType.objects.get_for_model(UserFact), object_id__in=ids)
    said = list(sources.exclude(message=None).values_list("object_id", "message"))
    answers = traces.answers_to([message_id for _, message_id in said])
    entered: defaultdict[int, set[int]] = defaultdict(set)
    for fact_id, message_id in said:
        entered[fact_id] |= {message_id, *answers[message_id]}
    for fact_id, reply_id in traces.recollections(UserFact, ids).values_list("object_id", "reply"):
        entered[fact_id].add(reply_id)
    return entered


def _with_their_words(facts: Sequence[UserFact], share: float, *, in_one_sentence: bool = False) -> set[int]:
    texts_and_projects = tuple((fact.text, fact.project_id) for fact in facts)
    return _scan(facts[0].user_id, texts_and_projects, share, in_one_sentence)


@slow
def _scan(user_id: int, facts: tuple[tuple[str, int | None], ...], share: float, in_one_sentence: bool) -> set[int]:
    """The messages that hold this share of some fact's words, in any project where that fact applies."""
    snapshot = scanning.whole_snapshot(user_id, Kind.MESSAGE)
    facts_in = defaultdict(list)
    for text, project_id in facts:
        for passage_id in scanning.holding_words(snapshot, dict.fromkeys(query_terms(text), 1), share):
            facts_in[passage_id].append((text, project_id))

    found = set()
    for passage in Passage.objects.filter(pk__in=list(facts_in)).only("object_id", "project", "text"):
        for text, project_id in facts_in[passage.pk]:
            applies = project_id is None or passage.project_id in (None, project_id)
            if applies and (not in_one_sentence or _is_retold(text, passage.text)):
                found.add(passage.object_id)
                break
    return found


def _is_retold(fact: str, text: str) -> bool:
    return any(overlap(fact, sentence) >= RETELLS for sentence in split_sentences(text))
