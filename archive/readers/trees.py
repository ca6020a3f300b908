"""What every chat export has in common: a tree of messages, of which one branch is the conversation."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime

from django.utils import timezone

from archive.readers.threads import Skip
from core.models import Message
from core.portable import Line, Thread
from engines.files import fingerprint

ROLES = {"user": "user", "human": "user", "assistant": "assistant"}
MAX_FOREIGN_ID = 100
ATTACHMENT = "Attachment"
NO_MESSAGES = "It holds no messages."


@dataclass(frozen=True)
class MessageNode:
    """A message, wherever it came from. Without a role or text it only holds the tree together."""

    parent: str = ""
    role: str = ""
    text: str = ""
    at: datetime | None = None
    # The text of attached files, each under its name.
    attachments: Sequence[str] = ()
    # The names of the pictures and files whose content the export does not hold.
    files: Sequence[str] = ()
    # It also held thinking, or the use of a tool.
    has_workings: bool = False
    # Who answered, if not the program.
    speaker: str = ""


@dataclass(frozen=True)
class Chat:
    program: str
    id: str
    title: str
    at: datetime | None
    nodes: Mapping[str, MessageNode]
    path: Sequence[str]
    may_learn: bool = True
    # What the model was told for this chat, such as a system prompt.
    instructions: str = ""


def branch(nodes: Mapping[str, MessageNode], leaf: str = "") -> list[str]:
    """The way from the root to `leaf`, or else to the newest leaf. Without any parents, all of them in order."""
    if not any(node.parent in nodes for node in nodes.values()):
        return list(nodes)
    if leaf not in nodes:
        parents = {node.parent for node in nodes.values()}
        leaves = [key for key in nodes if key not in parents] or list(nodes)
        leaf = max(reversed(leaves), key=lambda key: at.timestamp() if (at := nodes[key].at) else 0, default="")
    path: dict[str, None] = {}
    while leaf in nodes and leaf not in path:
        path[leaf], leaf = None, nodes[leaf].parent
    return list(reversed(path))


def thread_of(chat: Chat, place: str) -> Iterator[Thread | Skip]:
    spoken = {key for key, node in chat.nodes.items() if _is_spoken(node)}
    kept = [key for key in chat.path if key in spoken]
    if not kept:
        yield Skip(place, NO_MESSAGES)
        return
    if abandoned := len(spoken) - len(kept):
        yield Skip(place, "These messages were replaced by an edit or another answer.", abandoned)
    if others := sum(bool(chat.nodes[key].role) for key in chat.path) - len(kept):
        yield Skip(place, "These are system, tool or hidden messages, or hold no text.", others)
    if workings := sum(chat.nodes[key].has_workings for key in kept):
        yield Skip(place, "The thinking and the use of tools in these replies were left out.", workings)
    if chat.instructions:
        yield Skip(place, "The instructions that these chats gave their model were left out.")
    for key in chat.path:
        for name in chat.nodes[key].files:
            yield Skip(name, "The export holds no text for these pictures and files.")

    own_id = chat.id or fingerprint(f"{chat.title} {chat.at} {kept[0]} {chat.nodes[kept[0]].text}")
    session_id = f"{chat.program.lower().replace(' ', '-')}:{_short(own_id)}"
    yield Thread(session_id, chat.title, list(_lines(chat, kept, session_id)), chat.may_learn)


def _is_spoken(node: MessageNode) -> bool:
    return node.role.lower() in ROLES and bool(node.text.strip() or node.attachments)


def _lines(chat: Chat, kept: list[str], session_id: str) -> Iterator[Line]:
    at = chat.at or _first_time(chat, kept)
    for key in kept:
        node, line_id = chat.nodes[key], f"{session_id}:{_short(key)}"
        at, role = node.at or at, ROLES[node.role.lower()]
        # A file is not the person's own words, so nothing is learned from it.
        for number, text in enumerate(node.attachments):
            yield Line(f"{line_id}:file{number}", Message.Role.SYSTEM, _tidy(text), at, ATTACHMENT)
        if text := _tidy(node.text):
            yield Line(line_id, role, text, at, (node.speaker or chat.program)[:100] if role == "assistant" else "")


def _first_time(chat: Chat, kept: list[str]) -> datetime:
    for key in kept:
        if at := chat.nodes[key].at:
            return at
    return timezone.now()


def _tidy(text: str) -> str:
    return text.replace("\r\n", "\n").strip()


def _short(foreign_id: str) -> str:
    return foreign_id if len(foreign_id) <= MAX_FOREIGN_ID else fingerprint(foreign_id)
