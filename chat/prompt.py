"""Builds the prompt. Whatever can stay the same from turn to turn does, so that the model need not read it again."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from django.db.models import Q, QuerySet
from django.utils import timezone

from abm import canon
from chat import wording
from chat.clients import ClientRequest
from core import summaries
from core.inference import llm, prompts
from core.memory_lock import change_memory
from core.models import Conversation, Kind, Message, Passage, Project, Recollection, User
from engines.llm.request import Turn, count_tokens, shorten, turn
from ucm import recall as fact_recall
from ucm.models import UserFact

MAX_REPLAYED = 200
OUTDATED_REPLY = "Part of your reply to this is OUTDATED, and no longer true."
CITATION = re.compile(r"\n\nSources?: [^\n]*$")


@dataclass(frozen=True)
class Replayed:
    """An earlier message, with what was recalled for it and the turns that the two make."""

    message: Message
    passages: list[Passage]
    turns: list[Turn]

    @property
    def tokens(self) -> int:
        return sum(count_tokens(each["content"]) for each in self.turns)


@dataclass(frozen=True)
class Background:
    """All of a prompt that comes before the newest message."""

    user: User
    project: Project | None
    standing: list[UserFact]
    past: list[Replayed]
    summary: Sequence[str] = ()

    @property
    def texts(self) -> list[str]:
        said, recalled = [], []
        for earlier in self.past:
            said.append(earlier.message.text)
            for passage in earlier.passages:
                recalled.append(passage.text)
        return [*self.at_the_top, *said, *recalled]

    @property
    def at_the_top(self) -> list[str]:
        facts = [fact.text for fact in self.standing]
        return [*facts, *self.summary]

    def followed_by(self, last: Sequence[Turn], client: ClientRequest | None = None) -> list[Turn]:
        client = client or ClientRequest()
        history: list[Turn] = []
        for earlier in self.past:
            history.extend(earlier.turns)
        return alternating([*client.opening(_opening(self)), *history, *client.before_message(), *last])


def background(user: User, conversation: Conversation | None, before: Message | None = None) -> Background:
    project = None
    if before:
        project = before.project
    elif conversation:
        project = conversation.project
    past = _latest(_replay(user, conversation, before), llm.profile().history_tokens) if conversation else []
    summary = summaries.for_prompt(conversation, project) if conversation else []
    return Background(user, project, fact_recall.standing(user, project), past, summary)


def trim_history(conversation: Conversation) -> bool:
    """Once the history is nearly full, drop most of it in one step. True if that was done."""
    past = _replay(conversation.user, conversation, None)
    if sum(each.tokens for each in past) < 0.85 * llm.profile().history_tokens:
        return False
    kept = _latest(past, llm.profile().history_tokens // 3) or past[-2:]
    row = Conversation.objects.filter(pk=conversation.pk)
    return bool(change_memory(conversation.user_id, lambda: row.update(history_from=kept[0].message.pk)))


def _opening(known: Background) -> list[Turn]:
    lines = [f'They told you: "{fact}"{wording.telling_dates(fact)}' for fact in known.standing]
    lines.append(f"Today is {timezone.localdate(timezone=known.user.profile.zone):%A %-d %B %Y}.")
    if known.project:
        lines.append(f"Their project “{known.project}” is open.")
    if known.summary:
        lines.append(f'Earlier in this conversation, in their words: "{" ".join(known.summary)}"')
    name = "system_small" if llm.profile().needs_help else "system"
    return prompts.dialogue("chat", name, canon=canon.current(known.user).text, situation="\n".join(lines))


def _replay(user: User, conversation: Conversation, before: Message | None) -> list[Replayed]:
    """The turns as they were sent, rebuilt from ids so that whatever has been forgotten is gone from them."""
    messages = list(_replayable(conversation, before).reverse()[:MAX_REPLAYED])[::-1]
    profile = llm.profile()
    replies = {}
    for message in messages:
        if message.role == Message.Role.ASSISTANT:
            replies[message.reply_to_id] = message
    recalled, replayed = _recalled(user, replies.values()), []
    for place, message in enumerate(messages):
        passages, reply = [], replies.get(message.pk)
        if message.role == Message.Role.USER:
            passages = recalled[reply.pk] if reply else []
            notes = [OUTDATED_REPLY] if reply and reply.outdated else []
            turns = wording.said(profile, message, passages, notes, messages[:place])
        else:
            turns = [turn("assistant", shorten(CITATION.sub("", message.text), profile.context // 6))]
        replayed.append(Replayed(message, passages, turns))
    return replayed


def _replayable(conversation: Conversation, before: Message | None) -> QuerySet[Message]:
    project = before.project if before else conversation.project
    rows = conversation.messages.usable().filter(
        Q(project=None) | Q(project=project), pk__gte=conversation.history_from
    )
    rows = rows.exclude(role=Message.Role.SYSTEM).exclude(text="")
    return rows.filter(pk__lt=before.pk) if before else rows


def _recalled(user: User, replies: Iterable[Message]) -> dict[int, list[Passage]]:
    """What was recalled for each reply, and may still be shown to the model."""
    rows = Recollection.objects.filter(reply__in=[reply.pk for reply in replies]).select_related("passage")
    pairs = []
    for row in rows.defer("passage__embedding", "passage__terms"):
        if row.passage:
            pairs.append((row.reply_id, row.passage))
    wording.load_items(user, [passage for _, passage in pairs])
    off: dict[str, bool] = {Kind.FACT: not user.profile.learns_facts, Kind.MESSAGE: not user.profile.recall}
    off[Kind.SUMMARY] = off[Kind.MESSAGE]
    recalled, is_small = defaultdict[int, list[Passage]](list), llm.profile().needs_help
    for reply_id, passage in pairs:
        if not off.get(passage.kind) and not (is_small and wording.is_outdated(passage)):
            recalled[reply_id].append(passage)
    return recalled


def _latest(past: list[Replayed], tokens: int) -> list[Replayed]:
    """As many as fit. Some servers insist that the person speaks first."""
    start = len(past)
    for place in reversed(range(len(past))):
        if (tokens := tokens - past[place].tokens) < 0:
            break
        if past[place].message.role == Message.Role.USER:
            start = place
    return past[start:]


def alternating(turns: Sequence[Turn]) -> list[Turn]:
    """Some servers refuse two turns in a row by one speaker, which a failed or withheld reply leaves."""
    joined: list[Turn] = []
    for each in turns:
        if joined and joined[-1]["role"] == each["role"]:
            joined[-1] = turn(each["role"], f"{joined[-1]['content']}\n\n{each['content']}")
        else:
            joined.append(each)
    return joined
