from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from itertools import combinations

from django.contrib.contenttypes.models import ContentType
from django.db.models import QuerySet

from core import agents, audit, jobs
from core.forgetting import hold_memory
from core.models import Conversation, Job, Message, Source, User
from engines.llm.request import count_tokens
from engines.text.cleaning import clip
from interests import graph, suggestions
from interests.extraction import READING_TOKENS, Mention, mentions
from interests.models import Bookmark, Concept

# A new mention is linked with this many of the topics that came last before it.
LINKED = 8


@jobs.handles("interests")
def learn_interests(conversation_id: int) -> jobs.Store | None:
    conversation = Conversation.objects.filter(pk=conversation_id).first()
    if conversation is None or not conversation.user.profile.interests:
        return None
    user = conversation.user
    read_to = Bookmark.objects.filter(conversation=conversation).values_list("read_to", flat=True).first() or 0
    unread = conversation.messages.learnable().by_person().filter(pk__gt=read_to)
    batch = list(_one_reading(unread))
    if not batch:
        return None
    found = mentions(user, batch)

    def store() -> None:
        hold_memory(user.pk)
        remaining = set(unread.filter(user__profile__interests=True).values_list("pk", flat=True))
        if not remaining:
            return
        _grow(conversation, [mention for mention in found if mention.clause.message.pk in remaining])
        Bookmark.objects.update_or_create(user=user, conversation=conversation, defaults={"read_to": batch[-1].pk})
        if max(remaining) > batch[-1].pk:
            jobs.enqueue("interests", user, [conversation_id], Job.Priority.BULK)

    return store


@agents.register("interest-decay", minutes=24 * 60)
def prune_faded(people: QuerySet[User], force: bool) -> Iterator[agents.Visit]:
    """Drops interests that came up once and have faded away."""
    for user in people.filter(pk__in=Concept.objects.values("user")):
        yield user, partial(_prune, user)


def _prune(user: User) -> str:
    return f"Pruned: {graph.prune(user)}."


def _one_reading(messages: QuerySet[Message]) -> Iterator[Message]:
    room = READING_TOKENS
    for message in messages[:100]:
        if room <= 0:
            return
        room -= count_tokens(message.text)
        yield message


def _grow(conversation: Conversation, found: list[Mention]) -> None:
    by_message: defaultdict[Message, list[Mention]] = defaultdict(list)
    for mention in sorted(found, key=lambda mention: mention.clause.message.pk):
        by_message[mention.clause.message].append(mention)
    for message, own in by_message.items():
        # A pasted list would otherwise link each of its topics with all the rest.
        concepts = set(list(dict.fromkeys(map(_mention, own)))[-LINKED:])
        for one, other in combinations(concepts | _raised_before(message), 2):
            if concepts & {one, other}:
                graph.edge_between(one, other).mention(message)


def _mention(mention: Mention) -> Concept:
    message = mention.clause.message
    concept = graph.concept_for(message.user, mention.name, mention.category)
    is_new = not concept.session_count
    if concept.expired:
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
