"""What a person's own words do to their graph."""

from collections import defaultdict
from itertools import combinations

from django.contrib.contenttypes.models import ContentType

from core import audit
from core.models import Message, Source
from engines.text.cleaning import clip
from interests import graph, suggestions
from interests.extraction import TopicMention, disliked_in
from interests.models import Concept

# A new mention is linked with this many of the topics that came last before it.
LINKED = 8


def grow(found: list[TopicMention]) -> None:
    by_message: defaultdict[Message, list[TopicMention]] = defaultdict(list)
    for mention in sorted(found, key=lambda mention: mention.clause.message.pk):
        by_message[mention.clause.message].append(mention)
    for message, own in by_message.items():
        # A pasted list would otherwise link each of its topics with all the rest.
        concepts = set(list(dict.fromkeys(map(_mention, own)))[-LINKED:])
        for one, other in combinations(concepts | _raised_before(message), 2):
            if concepts & {one, other}:
                graph.edge_between(one, other).mention(message)


def drop_dislikes(message: Message) -> None:
    """An interest that the message turns down expires, unless it has come up since."""
    for name in disliked_in(message):
        concept = graph.find(message.user, name)
        if concept and not concept.expired and concept.last_seen <= message.at:
            concept.expired, concept.last_seen = True, message.at
            concept.save(update_fields=["expired", "last_seen"])
            suggestions.count_once(concept, engaged=False, at=message.at)
            audit.record("interest_expired", message.user, conceptId=concept.pk)
            for source in concept.dependants():
                if question := source.item:
                    question.after_losing_source()


def _mention(mention: TopicMention) -> Concept:
    message = mention.clause.message
    concept = graph.concept_for(message.user, mention.name, mention.category)
    is_new = not concept.session_count
    if concept.expired and (is_new or concept.last_seen <= message.at):  # Older words may be imported later.
        concept.expired = False
        concept.save(update_fields=["expired"])
    if concept.mention(message, clip(mention.clause.text, 300)):
        if is_new:
            audit.record("interest_added", message.user, conceptId=concept.pk)
            graph.place(concept)
        else:
            suggestions.count_once(concept, engaged=True, at=message.at)
    return concept


def _raised_before(message: Message) -> set[Concept]:
    sources = Source.objects.filter(
        content_type=ContentType.objects.get_for_model(Concept), message__conversation=message.conversation_id
    )
    recent = list(dict.fromkeys(sources.order_by("-pk").values_list("object_id", flat=True)[:100]))
    return set(Concept.objects.filter(pk__in=recent[:LINKED]))
