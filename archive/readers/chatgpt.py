"""A conversation of ChatGPT's export, and the memory that it carries."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress

from archive.readers import memories, trees
from archive.readers.memories import Memory
from archive.readers.trees import Chat, MessageNode
from core.transfer.foreign import Foreign, When

OLD_CITATION = re.compile(r" ?【[^】]{0,40}†[^】]{0,200}】")
# Private-use characters: a kind and its arguments, with \ue202 between them.
WIDGET = re.compile(r"( ?)\ue200([^\ue200\ue201]*)\ue201")
# \ue203 and \ue204 enclose the words that a citation covers.
STRAY_MARKS = re.compile("[\ue200-\ue206]")
# How ChatGPT tells itself to use custom instructions.
OWN_PREAMBLES = ("Follow the instructions below naturally", "All the following instructions should guide")


class ChatGptPart(Foreign):
    content_type: str = ""
    text: str = ""


class Author(Foreign):
    role: str = ""


class Content(Foreign):
    content_type: str = "text"
    parts: list[str | ChatGptPart | None] = []
    text: str = ""
    user_profile: str = ""
    user_instructions: str = ""
    model_set_context: str = ""


class ChatGptAttachment(Foreign):
    name: str = ""


class CustomInstructions(Foreign):
    about_user_message: str = ""
    about_model_message: str = ""


class Metadata(Foreign):
    is_visually_hidden_from_conversation: bool = False
    attachments: list[ChatGptAttachment] = []
    user_context_message_data: CustomInstructions | None = None


class ChatGptMessage(Foreign):
    author: Author = Author()
    create_time: When = None
    content: Content = Content()
    recipient: str = "all"
    metadata: Metadata = Metadata()

    @property
    def written(self) -> str:
        texts = []
        for part in self.content.parts:
            text = part.text if isinstance(part, ChatGptPart) else part
            if text:
                texts.append(text)
        return "\n".join(texts)

    @property
    def words(self) -> str:
        hidden = self.metadata.is_visually_hidden_from_conversation or self.recipient.lower() != "all"
        if hidden or self.content.content_type.lower() not in ("text", "multimodal_text"):
            return ""
        text = self.written
        if "【" not in text and not STRAY_MARKS.search(text):  # This is far quicker than the rest.
            return text
        return STRAY_MARKS.sub("", WIDGET.sub(_as_words, OLD_CITATION.sub("", text)))

    @property
    def files(self) -> list[str]:
        if self.metadata.attachments:
            return [attachment.name or "a file" for attachment in self.metadata.attachments]
        media = []
        for part in self.content.parts:
            if isinstance(part, ChatGptPart) and not part.text:
                media.append(part.content_type)
        return media


class ChatGptEntry(Foreign):
    parent: str = ""
    message: ChatGptMessage = ChatGptMessage()


class ChatGptConversation(Foreign):
    id: str = ""
    conversation_id: str = ""
    title: str = ""
    create_time: When = None
    current_node: str = ""
    is_do_not_remember: bool = False
    mapping: dict[str, ChatGptEntry] = {}

    def as_chat(self) -> Chat:
        nodes = {}
        for key, entry in self.mapping.items():
            said = entry.message
            nodes[key] = MessageNode(entry.parent, said.author.role, said.words, said.create_time, files=said.files)
        path, own_id = trees.branch(nodes, self.current_node), self.id or self.conversation_id
        return Chat("ChatGPT", own_id, self.title, self.create_time, nodes, path, may_learn=not self.is_do_not_remember)

    def memories(self) -> Iterator[Memory]:
        if self.is_do_not_remember:
            return
        for entry in self.mapping.values():
            said, at = entry.message, entry.message.create_time or self.create_time
            for text in filter(None, _custom_instructions(said)):
                yield from memories.in_text(text, "ChatGPT's custom instructions", at)
            saved = (said.written or said.content.text) if said.recipient.lower() == "bio" else ""
            for text in filter(None, [saved, said.content.model_set_context]):
                yield from memories.in_text(text, "ChatGPT's saved memories", at)


def _custom_instructions(said: ChatGptMessage) -> Iterator[str]:
    """The person's own words stand between fences, inside ChatGPT's."""
    texts = [said.content.user_profile, said.content.user_instructions]
    if not any(texts) and (bare := said.metadata.user_context_message_data):
        texts = [bare.about_user_message, bare.about_model_message]
    for text in filter(None, texts):
        inside = text.partition("```")[2].rpartition("```")[0] if text.count("```") > 1 else text
        yield "\n".join(line for line in inside.split("\n") if not line.startswith(OWN_PREAMBLES))


def _as_words(widget: re.Match[str]) -> str:
    """An entity becomes its name and a link its title. Citations, pictures and the like go."""
    space, (kind, *arguments) = widget[1], widget[2].split("\ue202")
    if kind.endswith("entity") and arguments:
        with suppress(ValueError, LookupError, TypeError, RecursionError):
            return f"{space}{json.loads(arguments[0])[1]}"
    if kind in ("url", "link_title") and arguments:
        return space + arguments[0]
    return ""
