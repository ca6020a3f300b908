"""A conversation of Claude's export, and its `memories.json`."""

from collections.abc import Iterator
from typing import Any

from archive.readers import memories, trees
from archive.readers.memories import Memory
from archive.readers.trees import Chat, MessageNode
from core.transfer.foreign import Foreign, When

SPOKEN = ("text", "voice_note")


class Block(Foreign):
    type: str = ""
    text: str = ""


class ClaudeAttachment(Foreign):
    file_name: str = ""
    extracted_content: str = ""

    @property
    def name(self) -> str:
        return self.file_name or "Pasted text"


class ClaudeMessage(Foreign):
    uuid: str = ""
    sender: str = ""
    text: str = ""
    content: list[Block] | str = []
    created_at: When = None
    parent_message_uuid: str = ""
    attachments: list[ClaudeAttachment] = []
    files: list[ClaudeAttachment] = []

    def node(self) -> MessageNode:
        blocks = self.content if isinstance(self.content, list) else [Block(type="text", text=self.content)]
        spoken = []
        has_workings = False
        for block in blocks:
            kind = block.type.lower()
            if kind in SPOKEN and block.text:
                spoken.append(block.text)
            elif kind in ("thinking", "tool_use", "tool_result"):
                has_workings = True
        words = "\n\n".join(spoken)
        if not words and not has_workings:  # The flat text would repeat the thinking.
            words = self.text

        contents = []
        read_names = set()
        for attachment in self.attachments:
            if attachment.extracted_content:
                contents.append(f"{attachment.name}\n\n{attachment.extracted_content}")
                read_names.add(attachment.name)
        unread = []
        for file in (*self.attachments, *self.files):
            if file.name not in read_names:
                unread.append(file.name)
        return MessageNode(
            self.parent_message_uuid, self.sender, words, self.created_at, contents, unread, has_workings
        )


class ClaudeConversation(Foreign):
    uuid: str = ""
    name: str = ""
    created_at: When = None
    chat_messages: list[ClaudeMessage] = []

    def as_chat(self) -> Chat:
        nodes: dict[str, MessageNode] = {}
        for number, message in enumerate(self.chat_messages):
            nodes[message.uuid if message.uuid and message.uuid not in nodes else f"#{number}"] = message.node()
        return Chat("Claude", self.uuid, self.name, self.created_at, nodes, trees.branch(nodes))


class Memories(Foreign):
    """Claude publishes no schema for these, so any text in them counts."""

    conversations_memory: Any = None
    project_memories: Any = None
    memory_files: Any = None

    def memories(self) -> Iterator[Memory]:
        for text in (*_texts_in(self.conversations_memory), *_texts_in(self.memory_files)):
            yield from memories.in_text(text, "Claude's memory")
        for text in _texts_in(self.project_memories):
            yield from memories.in_text(text, "Claude's memory of a project")


def _texts_in(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, list):
        for each in value:
            yield from _texts_in(each)
    elif isinstance(value, dict):
        bodies = [value[key] for key in ("content", "text", "memory") if key in value]
        yield from _texts_in(bodies or list(value.values()))
