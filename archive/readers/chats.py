"""An export that is a list of conversations: ChatGPT's, Claude's or Open WebUI's, or Claude's memories."""

from collections.abc import Iterable, Iterator
from typing import Any

from pydantic import ValidationError

from archive.models import Format
from archive.readers import chatgpt, claude, open_webui, trees
from archive.readers.memories import Memory
from archive.readers.threads import Skip
from core.portable import Thread
from core.transfer.foreign import plain


def format_of(item: object) -> Format | None:
    if not isinstance(item, dict):
        return None
    given = {plain(key): value for key, value in item.items()}
    if "mapping" in given:
        return Format.CHATGPT
    if "chatmessages" in given:
        return Format.CLAUDE
    if given.keys() & set(map(plain, claude.Memories.model_fields)):
        return Format.MEMORIES
    is_open_webui = isinstance(given.get("chat"), dict) or isinstance(given.get("history"), dict)
    return Format.OPEN_WEBUI if is_open_webui else None


def read(items: Iterable[Any]) -> Iterator[Thread | Skip | Memory]:
    seen: set[str] = set()  # ChatGPT repeats its memory in every conversation.
    for number, item in enumerate(items, 1):
        place = f"conversation {number}"
        try:
            for found in _read_one(item, place):
                if not isinstance(found, Memory):
                    yield found
                elif found.text not in seen:
                    seen.add(found.text)
                    yield found
        except ValidationError:
            yield Skip(place, "It is not laid out as a conversation should be.")


def _read_one(item: Any, place: str) -> Iterator[Thread | Skip | Memory]:
    kind = format_of(item)
    if kind == Format.CHATGPT:
        conversation = chatgpt.ChatGptConversation.model_validate(item)
        yield from trees.thread_of(conversation.as_chat(), place)
        yield from conversation.memories()
    elif kind == Format.CLAUDE:
        yield from trees.thread_of(claude.ClaudeConversation.model_validate(item).as_chat(), place)
    elif kind == Format.OPEN_WEBUI:
        yield from trees.thread_of(open_webui.WebUiConversation.model_validate(item).as_chat(), place)
    elif kind == Format.MEMORIES:
        yield from claude.Memories.model_validate(item).memories()
    else:
        yield Skip(place, trees.NO_MESSAGES)
