"""A conversation of Open WebUI's export."""

import re

from archive.readers import trees
from archive.readers.trees import Chat, MessageNode
from core.transfer.foreign import Foreign, When

# How it keeps a model's thinking and tool calls inside a reply.
WORKINGS = re.compile(r"<details type=\"\w+\"[^>]*>.*?(?:</details>|\Z)", re.DOTALL)


class WebUiPart(Foreign):
    text: str = ""


class Output(Foreign):
    type: str = ""
    content: list[WebUiPart] | str = []


class FileData(Foreign):
    content: str = ""


class StoredFile(Foreign):
    data: FileData = FileData()


class WebUiFile(Foreign):
    name: str = ""
    type: str = "file"
    file: StoredFile | str = ""

    @property
    def text(self) -> str:
        return self.file.data.content if isinstance(self.file, StoredFile) else ""


class Parameters(Foreign):
    system: str = ""


class WebUiMessage(Foreign):
    id: str = ""
    parent_id: str = ""
    role: str = ""
    content: str | list[WebUiPart] = ""
    output: list[Output] = []
    timestamp: When = None
    files: list[WebUiFile] = []

    def node(self) -> MessageNode:
        answers = [_joined(each.content) for each in self.output if each.type == "message"]
        text, workings = WORKINGS.subn("", _joined(self.content) or "\n\n".join(answers))
        has_workings = bool(workings) or len(answers) < len(self.output)
        read = [f"{file.name}\n\n{file.text}" for file in self.files if file.text]
        unread = [file.name or file.type for file in self.files if not file.text]
        return MessageNode(self.parent_id, self.role, text, self.timestamp, read, unread, has_workings)


class History(Foreign):
    messages: dict[str, WebUiMessage] = {}
    current_id: str = ""


class WebUiConversation(Foreign):
    """An export wraps it in another of the same kind. Older ones do not."""

    id: str = ""
    title: str = ""
    created_at: When = None
    params: Parameters = Parameters()
    history: History = History()
    messages: list[WebUiMessage] = []
    chat: "WebUiConversation | None" = None

    def as_chat(self) -> Chat:
        inner = self.chat or self
        listed = {message.id or f"#{number}": message for number, message in enumerate(inner.messages)}
        nodes = {key: message.node() for key, message in (inner.history.messages or listed).items()}
        path = trees.branch(nodes, inner.history.current_id)
        own_id, title = self.id or inner.id, self.title or inner.title
        return Chat("Open WebUI", own_id, title, self.created_at, nodes, path, instructions=inner.params.system)


def _joined(content: str | list[WebUiPart]) -> str:
    return content if isinstance(content, str) else "\n".join(part.text for part in content)
