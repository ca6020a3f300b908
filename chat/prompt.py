"""Builds the prompt. Whatever can stay the same from turn to turn does, so that the model need not read it again."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from django.db.models import Prefetch, Q
from django.utils import timezone

from abm import canon
from chat.recall import line
from core import llm, prompts
from core.models import Conversation, Kind, Message, Passage, Project, Recollection, User
from engines.llm.request import Turn, count_tokens, shorten, turn
from engines.text.cleaning import clip
from ucm import recall as fact_recall

MAX_REPLAYED = 200
OUTDATED_REPLY = "Part of your reply to this is OUTDATED, and no longer true."
CITATION = re.compile(r"\n\nSources?: [^\n]*$")


@dataclass(frozen=True)
class History:
    messages: list[Message]
    turns: list[Turn]
    passages: list[Passage]


def reply_tokens() -> int:
    return 350 if llm.is_built_in() else llm.context_size() // 8


def history_tokens() -> int:
    # After a change at the top of its prompt, the built-in model reads all of this again.
    return 1500 if llm.is_built_in() else llm.context_size() * 3 // 8


def system(user: User, project: Project | None) -> Turn:
    lines = [prompts.fill(prompts.read("chat", "system"), canon=canon.current(user).text)]
    lines += [f'They told you: "{fact.text}"' for fact in fact_recall.standing(user, project)]
    lines.append(f"Today is {timezone.localdate(timezone=user.profile.zone):%A %-d %B %Y}.")
    if project:
        lines.append(f"Their project “{project}” is open.")
    return turn("system", "\n".join(lines))


def history(conversation: Conversation, before: Message | None = None, tokens: int | None = None) -> History:
    """The turns as they were sent, rebuilt from ids so that whatever has been forgotten is gone from them."""
    project = before.project if before else conversation.project
    rows = conversation.messages.usable().filter(
        Q(project=None) | Q(project=project), pk__gte=conversation.history_from
    )
    rows = rows.exclude(role=Message.Role.SYSTEM).exclude(text="").select_related("reply_to")
    still_true = (
        Recollection.objects.exclude(passage=None)
        .select_related("passage")
        .defer("passage__embedding", "passage__terms")
    )
    rows = rows.prefetch_related(Prefetch("recalled", still_true.prefetch_related("passage__item")))
    messages = list((rows.filter(pk__lt=before.pk) if before else rows).reverse()[:MAX_REPLAYED])[::-1]
    recalled = {
        each.reply_to_id: _still_allowed(conversation.user, each) for each in messages if each.role != Message.Role.USER
    }
    stale = {
        each.reply_to_id: [OUTDATED_REPLY] for each in messages if each.outdated and each.role != Message.Role.USER
    }
    turns = [
        said(each, recalled.get(each.pk, []), stale.get(each.pk, []))
        if each.role == Message.Role.USER
        else _replied(each)
        for each in messages
    ]
    start = _first_that_fits(turns, history_tokens() if tokens is None else tokens)
    passages = [passage for each in messages[start:] for passage in recalled.get(each.pk, [])]
    return History(messages[start:], turns[start:], passages)


def trim_history(conversation: Conversation) -> bool:
    """Once the history is nearly full, drop most of it in one step. True if that was done."""
    if (
        sum(count_tokens(each["content"]) for each in history(conversation, tokens=10**9).turns)
        < 0.85 * history_tokens()
    ):
        return False
    kept = history(conversation, tokens=history_tokens() // 3).messages or history(conversation).messages[-2:]
    if kept:
        Conversation.objects.filter(pk=conversation.pk).update(history_from=kept[0].pk)
    return bool(kept)


def said(message: Message, recalled: Sequence[Passage], notes: Sequence[str] = ()) -> Turn:
    lines = [line(passage, message.text) for passage in recalled]
    if (target := message.reply_to) and not target.withheld and target.project_id in (None, message.project_id):
        whose = "their own earlier message" if target.role == Message.Role.USER else "what you said"
        whose += " (OUTDATED, no longer true)" * target.outdated
        lines.append(f'They are replying to {whose}: "{clip(target.text, 400)}"')
    if message.outdated:
        lines.append("Part of this message is OUTDATED, and no longer true.")
    block = "".join(f"[{each}]\n" for each in (*lines, *notes) if each)
    return turn("user", block + shorten(message.text, llm.context_size() // 4))


def _replied(message: Message) -> Turn:
    return turn("assistant", shorten(CITATION.sub("", message.text), llm.context_size() // 6))


def _still_allowed(user: User, reply: Message) -> list[Passage]:
    off: dict[str, bool] = {Kind.FACT: not user.profile.learns_facts, Kind.MESSAGE: not user.profile.recall}
    return [each.passage for each in reply.recalled.all() if each.passage and not off.get(each.passage.kind)]


def _first_that_fits(turns: list[Turn], tokens: int) -> int:
    """Where to start. Some servers insist that the person speaks first."""
    start = len(turns)
    for place in reversed(range(len(turns))):
        if (tokens := tokens - count_tokens(turns[place]["content"])) < 0:
            break
        if turns[place]["role"] == "user":
            start = place
    return start


def alternating(turns: Sequence[Turn]) -> list[Turn]:
    """Some servers refuse two turns in a row by one speaker, which a failed or withheld reply leaves."""
    joined: list[Turn] = []
    for each in turns:
        if joined and joined[-1]["role"] == each["role"]:
            joined[-1] = turn(each["role"], f"{joined[-1]['content']}\n\n{each['content']}")
        else:
            joined.append(each)
    return joined
