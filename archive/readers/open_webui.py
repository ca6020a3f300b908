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
        answers = []
        for output in self.output:
            if output.type == "message":
                answers.append(_joined(output.content))
        text, workings = WORKINGS.subn("", _joined(self.content) or "\n\n".join(answers))
        has_workings = bool(workings) or len(answers) < len(self.output)
        read, unread = [], []
        for file in self.files:
            if file.text:
                read.append(f"{file.name}\n\n{file.text}")
            else:
                unread.append(file.name or file.type)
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
        listed = {}
        for number, message in enumerate(inner.messages):
            listed[message.id or f"#{number}"] = message
        messages = inner.history.messages or listed
        nodes = {key: message.node() for key, message in messages.items()}
        path = trees.branch(nodes, inner.history.current_id)
        own_id, title = self.id or inner.id, self.title or inner.title
        return Chat("Open WebUI", own_id, title, self.created_at, nodes, path, instructions=inner.params.system)


def _joined(content: str | list[WebUiPart]) -> str:
    return content if isinstance(content, str) else "\n".join(part.text for part in content)
