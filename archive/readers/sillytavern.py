"""A chat of SillyTavern's: JSON on each line, under a line that names the two speakers."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime, tzinfo

from archive.readers import dates, trees
from archive.readers.threads import ReportRemark, Skip
from archive.readers.trees import Chat, MessageNode
from core.portable import Thread
from core.transfer.foreign import Foreign, plain
from engines.files import fingerprint
from engines.text.cleaning import storable

TELLING_KEYS = {"mes", "chatmetadata", "charactername"}
TITLE_LINES = 3
# Its own spelling of a time: 2024-06-05@14h56m50s.
OWN_TIME = re.compile(r"\s*@(\d+)h\s*(\d+)m\s*(\d+)s.*")


class ChatMetadata(Foreign):
    note_prompt: str = ""


class TavernEntry(Foreign):
    name: str = ""
    is_user: bool = False
    is_system: bool = False
    send_date: str = ""
    mes: str = ""
    swipes: list[str | None] = []
    chat_metadata: ChatMetadata | None = None


def is_chat(text: str) -> bool:
    """Its first line of JSON tells, even under a title."""
    objects = filter(None, map(_object_in, text.lstrip().split("\n", TITLE_LINES + 1)[: TITLE_LINES + 1]))
    return not TELLING_KEYS.isdisjoint(map(plain, next(objects, ())))


def read(name: str, text: str, zone: tzinfo) -> Iterator[Thread | Skip | ReportRemark]:
    entries, authors_note = [], ""
    for number, line in enumerate(text.split("\n"), 1):
        found = _object_in(line)
        try:
            entry = TavernEntry.model_validate(found)
        except ValueError:
            if line.strip():
                yield Skip(f"{name}, line {number}", "It is not laid out as a message should be.")
        else:
            if "mes" in map(plain, found or ()):
                entries.append(entry)
            elif entry.chat_metadata:
                authors_note = entry.chat_metadata.note_prompt

    nodes = {}
    for place, entry in enumerate(entries):
        nodes[f"{place}-{fingerprint(storable(entry.mes))}"] = _node(entry, zone)
    character = _character_in(entries)
    # Named after its opening, so that a chat that has grown is still the same one.
    opening = f"{entries[0].send_date} {entries[0].mes}" if entries else ""
    own_id = fingerprint(storable(opening))
    chat = Chat("SillyTavern", own_id, character, None, nodes, list(nodes), may_learn=False, instructions=authors_note)
    yield from trees.thread_of(chat, name)
    if swipes := sum(max(len(entry.swipes) - 1, 0) for entry in entries):
        yield Skip(name, "These messages were replaced by an edit or another answer.", swipes)
    yield ReportRemark(name, "A chat with a character is play, so it can be searched and no facts are learned from it.")


def _character_in(entries: list[TavernEntry]) -> str:
    for entry in entries:
        if not entry.is_user:
            return storable(entry.name)
    return ""


def _node(entry: TavernEntry, zone: tzinfo) -> MessageNode:
    if entry.is_system:
        role = "system"
    elif entry.is_user:
        role = "user"
    else:
        role = "assistant"
    return MessageNode(
        role=role, text=storable(entry.mes), at=_time(entry.send_date, zone), speaker=storable(entry.name)
    )


def _time(written: str, zone: tzinfo) -> datetime | None:
    return dates.read(OWN_TIME.sub(r" \1:\2:\3", written), zone) if written else None


def _object_in(line: str) -> dict[str, object] | None:
    with suppress(ValueError, RecursionError):
        if isinstance(found := json.loads(line), dict):
            return found
    return None
