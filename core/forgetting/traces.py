"""Finds the replies that took something up: they recalled it, or wrote on with it still in their prompt."""

import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property

from django.contrib.contenttypes.models import ContentType
from django.db.models import Q, QuerySet

from core.models import Message, Recollection, Searchable
from engines.text.sentences import split_sentences
from engines.text.terms import NAME, overlap

# The share of its words that a text must have from another, to count as repeating it in the same conversation.
REPEATS = 0.5
LONG_NUMBER = re.compile(r"\d{3,}")


@dataclass
class Telltale:
    """Words that reached the model. They stayed in the prompts of each conversation that they entered."""

    text: str
    entered_at: set[int] = field(default_factory=set)  # Messages.
    # For a standing fact, which was in every prompt from then on.
    everywhere_since: datetime | None = None
    # A reply repeats most of a fact, but only a little of a file's passage.
    is_passage: bool = False

    @cached_property
    def names(self) -> list[str]:
        return NAME.findall(self.text)

    def is_named_in(self, text: str) -> bool:
        return any(name in text and re.search(rf"\b{name}\b", text) for name in self.names)

    def shows_in(self, text: str) -> bool:
        if self.is_named_in(text) or set(LONG_NUMBER.findall(self.text)) & set(LONG_NUMBER.findall(text)):
            return True
        if self.is_passage:
            return any(overlap(sentence, self.text) >= REPEATS for sentence in split_sentences(text))
        return not self.names and overlap(self.text, text) >= REPEATS


def recollections(model: type[Searchable], ids: Collection[int]) -> QuerySet[Recollection]:
    return Recollection.objects.filter(content_type=ContentType.objects.get_for_model(model), object_id__in=ids)


def replies_drawing_on(model: type[Searchable], ids: Collection[int]) -> set[int]:
    """Those that recalled one of these rows, and later ones that repeat what was recalled."""
    traces = []
    user_id = 0
    for reply_id, owner_id, text in recollections(model, ids).values_list("reply", "reply__user", "passage__text"):
        traces.append(Telltale(text or "", {reply_id}, is_passage=True))
        user_id = owner_id
    return messages_holding(user_id, traces)


def messages_holding(user_id: int, traces: Sequence[Telltale]) -> set[int]:
    """The messages where the traces entered, and the replies after them that show them."""
    entered: set[int] = set()
    for trace in traces:
        entered.update(trace.entered_at)
    conversation_of = dict(Message.objects.filter(pk__in=entered).values_list("pk", "conversation"))
    starts: defaultdict[int, list[tuple[int, Telltale]]] = defaultdict(list)
    for trace in traces:
        firsts = {}
        for pk in sorted(trace.entered_at, reverse=True):
            firsts[conversation_of.get(pk, 0)] = pk
        for conversation_id, first in firsts.items():
            starts[conversation_id].append((first, trace))
    standing = [(trace.everywhere_since, trace) for trace in traces if trace.everywhere_since]

    reached = Q(conversation__in=list(starts))
    if standing:
        reached |= Q(at__gte=min(since for since, _ in standing))
    replies = Message.objects.filter(reached, user=user_id, is_waiting=False).exclude(role=Message.Role.USER)
    found = set(entered)
    for reply in replies.only("conversation", "at", "status", "text").iterator():
        in_prompt = []
        for first, trace in starts[reply.conversation_id]:
            if first < reply.pk:
                in_prompt.append(trace)
        for since, trace in standing:
            if since <= reply.at:
                in_prompt.append(trace)
        # What an unfinished reply is going to say cannot be known.
        is_unfinished = reply.status == Message.Status.WRITING
        if any(is_unfinished or trace.shows_in(reply.text) for trace in in_prompt):
            found.add(reply.pk)
    return found | _passed_on(found, traces)


def _passed_on(message_ids: set[int], traces: Sequence[Telltale]) -> set[int]:
    """Replies elsewhere that recalled one of these messages and show a trace, at any remove."""
    found, latest = set(message_ids), message_ids
    while latest:
        recalling = recollections(Message, latest).exclude(reply__in=found).values_list("reply", "reply__text")
        latest = set()
        for pk, text in recalling:
            if any(trace.shows_in(text) for trace in traces):
                latest.add(pk)
        found |= latest
    return found


def answers_to(message_ids: Collection[int]) -> defaultdict[int, set[int]]:
    """For each message, the replies that answered or recalled it."""
    answering = Message.objects.filter(reply_to__in=message_ids).exclude(role=Message.Role.USER)
    recalling = recollections(Message, message_ids)
    found = defaultdict(set)
    for message_id, reply_id in [
        *answering.values_list("reply_to", "pk"),
        *recalling.values_list("object_id", "reply"),
    ]:
        found[message_id].add(reply_id)
    return found
