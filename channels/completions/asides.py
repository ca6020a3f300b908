"""The calls that a client makes for itself: titles, tags, follow-ups and search queries. Nothing of them is kept."""

import json
from collections.abc import Generator, Sequence
from datetime import timedelta

from django.utils import timezone

from channels.completions.schemas import Completion
from channels.completions.transcript import Exchange
from channels.models import ClientTurn
from chat import prompt, turn
from chat.clients import ClientRequest
from core.inference import llm
from core.models import Message, User
from core.talk import reading
from engines.llm.answer import Answer
from engines.llm.request import Request, shorten

# How sure the reader must be that a program wrote it. People's own messages are nearly always streamed.
SURE_IF_STREAMED, SURE_IF_NOT = 0.97, 0.8
QUOTED_LENGTH, LATELY = 40, 5
TITLED_WITHIN = timedelta(minutes=5)


def is_aside(user: User, call: Completion, exchanges: Sequence[Exchange], chat_id: str) -> bool:
    if not exchanges or call.wants_json or _ends_in_task(call):
        return True
    newest = exchanges[-1]
    stands_alone = len(exchanges) == 1
    if stands_alone and "</chat_history>" in newest.message.text:
        return True
    is_lone_call = stands_alone and not call.stream
    if is_lone_call and (_belongs_to_streamed_chat(user, newest, chat_id) or _is_about_latest_turn(user, call, newest)):
        return True
    return reading.skim(newest.words).program_probability >= (SURE_IF_STREAMED if call.stream else SURE_IF_NOT)


def answer(user: User, call: Completion, client: ClientRequest) -> Generator[str, None, Answer]:
    """By the model alone, with no memory and no persona."""
    turn.turn_limit().spend(user.pk)
    profile = llm.profile()
    turns = [{"role": "system", "content": _instructions(call)}] if _instructions(call) else []
    spoken = []
    for message in call.messages:
        if message.role in ("user", "assistant") and message.text:
            spoken.append(message)
    latest = spoken[-8:]
    for message in latest:
        turns.append({"role": message.role, "content": shorten(message.text, profile.context // 2 // len(latest))})
    if not turns or turns[-1]["role"] != "user":
        turns.append({"role": "user", "content": "Now do as the instructions say."})
    request = client.applied_to(Request(prompt.alternating(turns), profile.reply_tokens))
    model = llm.aside(user, client.has_left)
    model.also_record = client.count
    return (yield from model.stream(request))


def _instructions(call: Completion) -> str:
    text = shorten(call.instructions, llm.context_size() // 4)
    if call.response_format and call.wants_json:
        schema = (call.response_format.json_schema or {}).get("schema")
        text += f"\nAnswer with JSON alone{f', in this schema: {json.dumps(schema)}' if schema else '.'}"
    return text.strip()


def _ends_in_task(call: Completion) -> bool:
    """A finished exchange, and then an instruction."""
    roles = [each.role for each in call.messages]
    return roles[-2:] == ["assistant", "system"]


def _belongs_to_streamed_chat(user: User, newest: Exchange, chat_id: str) -> bool:
    """A client that streams a chat would stream an edit or a regeneration of it too."""
    turns = ClientTurn.objects.filter(user=user, chat_id=chat_id)
    if not chat_id:
        turns = turns.filter(digest=newest.digest, message__at__gt=timezone.now() - TITLED_WITHIN)
    latest = turns.order_by("pk").last()
    return latest is not None and latest.was_streamed


def _is_about_latest_turn(user: User, call: Completion, newest: Exchange) -> bool:
    """It quotes a late exchange, or repeats the last message under a program's instructions."""
    latest = ClientTurn.objects.filter(user=user).select_related("message").order_by("pk").last()
    if latest is None:
        return False
    if latest.digest == newest.digest:
        return (
            bool(call.instructions) and reading.skim(call.instructions[:1000]).program_probability >= SURE_IF_STREAMED
        )
    # Not only the latest turn's: an older one may have been regenerated, or another chat may be open.
    turns = ClientTurn.objects.filter(user=user).values("message")
    replies = Message.objects.filter(reply_to__in=turns, role=Message.Role.ASSISTANT).exclude(text="")
    for exchange in replies.order_by("-pk").values_list("reply_to__text", "text")[:LATELY]:
        if all(text.strip()[:QUOTED_LENGTH] in newest.message.text for text in exchange):
            return True
    return False
