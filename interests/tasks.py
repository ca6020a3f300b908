from collections.abc import Iterator
from functools import partial

from django.db.models import QuerySet

from core.background import agents, jobs
from core.models import Conversation, Job, Message, User
from engines.llm.request import count_tokens
from interests import graph, learning
from interests.extraction import READING_TOKENS, mentions
from interests.models import Bookmark, Concept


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
        remaining = set(unread.filter(user__profile__interests=True).values_list("pk", flat=True))
        if not remaining:
            return
        still_there = [mention for mention in found if mention.clause.message.pk in remaining]
        learning.grow(still_there)
        for message in batch:
            if message.pk in remaining:
                learning.drop_dislikes(message)
        Bookmark.objects.update_or_create(user=user, conversation=conversation, defaults={"read_to": batch[-1].pk})
        if max(remaining) > batch[-1].pk:
            jobs.enqueue("interests", user, [conversation_id], Job.Priority.BULK)

    return store


@agents.register(graph.PRUNER, minutes=24 * 60)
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
