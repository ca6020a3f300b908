"""ChatGPT's and Claude's exports."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from django.utils import timezone
from pydantic import ValidationError

from archive.models import Format
from archive.readers.threads import Skip
from core.foreign import Foreign, When, plain
from core.portable import Line, Thread
from engines.files import fingerprint

# The second kind is wrapped in private-use characters.
CITATION = re.compile(r" ?(?:【[^】]{0,40}†[^】]{0,200}】|\ue200(?:file)?cite[^\ue201]{0,500}\ue201)")
ROLES = {"user": "user", "human": "user", "assistant": "assistant"}
MAX_FOREIGN_ID = 100


@dataclass(frozen=True)
class Node:
    """A message, wherever it came from. Without a role or text it only holds the tree together."""

    parent: str = ""
    role: str = ""
    text: str = ""
    at: datetime | None = None


class Block(Foreign):
    type: str = ""
    content_type: str = ""
    text: str = ""


class Author(Foreign):
    role: str = ""


class Content(Foreign):
    content_type: str = "text"
    parts: list[str | Block | None] = []


class Metadata(Foreign):
    is_visually_hidden_from_conversation: bool = False


class GptMessage(Foreign):
    author: Author = Author()
    create_time: When = None
    content: Content = Content()
    recipient: str = "all"
    metadata: Metadata = Metadata()

    @property
    def words(self) -> str:
        hidden = self.metadata.is_visually_hidden_from_conversation or self.recipient.lower() != "all"
        is_spoken = self.author.role.lower() in ROLES
        if hidden or not is_spoken or self.content.content_type.lower() not in ("text", "multimodal_text"):
            return ""
        parts = (part.text if isinstance(part, Block) else part for part in self.content.parts)
        return CITATION.sub("", "\n".join(filter(None, parts)))


class GptNode(Foreign):
    parent: str = ""
    message: GptMessage = GptMessage()


class GptChat(Foreign):
    id: str = ""
    conversation_id: str = ""
    title: str = ""
    create_time: When = None
    current_node: str = ""
    is_do_not_remember: bool = False
    mapping: dict[str, GptNode] = {}


class ClaudeMessage(Foreign):
    uuid: str = ""
    sender: str = ""
    text: str = ""
    content: list[Block] | str = []
    created_at: When = None
    parent_message_uuid: str = ""

    @property
    def words(self) -> str:
        blocks = self.content if isinstance(self.content, list) else [Block(type="text", text=self.content)]
        return "\n\n".join(each.text for each in blocks if each.type.lower() == "text" and each.text) or self.text


class ClaudeChat(Foreign):
    uuid: str = ""
    name: str = ""
    created_at: When = None
    chat_messages: list[ClaudeMessage] = []


def format_of(item: object) -> Format | None:
    keys = set(map(plain, item)) if isinstance(item, dict) else set()
    return Format.CHATGPT if "mapping" in keys else Format.CLAUDE if "chatmessages" in keys else None


def read(items: Iterable[Any]) -> Iterator[Thread | Skip]:
    for number, item in enumerate(items, 1):
        place, kind = f"conversation {number}", format_of(item)
        try:
            if kind == Format.CHATGPT:
                yield from _chatgpt(GptChat.model_validate(item), place)
            elif kind == Format.CLAUDE:
                yield from _claude(ClaudeChat.model_validate(item), place)
            else:
                yield Skip(place, "It holds no messages.")
        except ValidationError:
            yield Skip(place, "It is not laid out as a conversation should be.")


def _chatgpt(chat: GptChat, place: str) -> Iterator[Thread | Skip]:
    nodes = {
        key: Node(node.parent, node.message.author.role, node.message.words, node.message.create_time)
        for key, node in chat.mapping.items()
    }
    heading = Thread(chat.id or chat.conversation_id, chat.title, [], may_learn=not chat.is_do_not_remember)
    return _thread("ChatGPT", heading, chat.create_time, nodes, _branch(nodes, chat.current_node), place)


def _claude(chat: ClaudeChat, place: str) -> Iterator[Thread | Skip]:
    nodes: dict[str, Node] = {}
    for number, each in enumerate(chat.chat_messages):
        key = each.uuid if each.uuid and each.uuid not in nodes else f"#{number}"
        nodes[key] = Node(each.parent_message_uuid, each.sender, each.words, each.created_at)
    path = _branch(nodes) if any(node.parent in nodes for node in nodes.values()) else list(nodes)
    return _thread("Claude", Thread(chat.uuid, chat.name, []), chat.created_at, nodes, path, place)


def _branch(nodes: Mapping[str, Node], leaf: str = "") -> list[str]:
    """The way from the root to `leaf`, or else to the newest leaf."""
    if leaf not in nodes:
        parents = {node.parent for node in nodes.values()}
        leaves = [key for key in nodes if key not in parents] or list(nodes)
        leaf = max(reversed(leaves), key=lambda key: at.timestamp() if (at := nodes[key].at) else 0, default="")
    path: dict[str, None] = {}
    while leaf in nodes and leaf not in path:
        path[leaf], leaf = None, nodes[leaf].parent
    return list(reversed(path))


def _thread(
    assistant: str, heading: Thread, at: datetime | None, nodes: Mapping[str, Node], path: list[str], place: str
) -> Iterator[Thread | Skip]:
    spoken = {key for key, node in nodes.items() if node.role.lower() in ROLES and node.text.strip()}
    kept = [key for key in path if key in spoken]
    if not kept:
        yield Skip(place, "It holds no messages.")
        return
    if abandoned := len(spoken) - len(kept):
        yield Skip(place, "These messages were replaced by an edit or another answer.", abandoned)
    if others := sum(bool(nodes[key].role) for key in path) - len(kept):
        yield Skip(place, "These are system, tool or hidden messages, or hold no text.", others)
    own_id = heading.session_id or fingerprint(f"{heading.title} {at} {kept[0]} {nodes[kept[0]].text}")
    session_id, lines = f"{assistant.lower()}:{_short(own_id)}", []
    at = at or next(filter(None, (nodes[key].at for key in kept)), timezone.now())
    for key in kept:
        node = nodes[key]
        at, role = node.at or at, ROLES[node.role.lower()]
        text = node.text.replace("\r\n", "\n").strip()
        lines.append(Line(f"{session_id}:{_short(key)}", role, text, at, assistant if role == "assistant" else ""))
    yield Thread(session_id, heading.title, lines, heading.may_learn)


def _short(foreign_id: str) -> str:
    return foreign_id if len(foreign_id) <= MAX_FOREIGN_ID else fingerprint(foreign_id)
