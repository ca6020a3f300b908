"""What a client sends. Options that Kith has no use for are ignored."""

from typing import Any, Literal

from pydantic import BaseModel, Field

from core.schemas import Text


class ContentPart(BaseModel):
    type: str
    text: Text = ""


class ChatMessage(BaseModel):
    role: Literal["system", "developer", "user", "assistant", "tool"]
    content: Text | list[ContentPart] | None = None
    tool_calls: list[dict[str, Any]] | None = None
    tool_call_id: str | None = None

    @property
    def text(self) -> str:
        if isinstance(self.content, list):
            return "\n\n".join(part.text for part in self.content if part.text)
        return self.content or ""

    @property
    def unreadable_parts(self) -> list[str]:
        parts = self.content if isinstance(self.content, list) else []
        return [part.type for part in parts if part.type not in ("text", "input_text")]


class Function(BaseModel, extra="allow"):
    name: str


class DeclaredTool(BaseModel):
    type: Literal["function"]
    function: Function


class StreamOptions(BaseModel):
    include_usage: bool = False


class ResponseFormat(BaseModel):
    type: str = "text"
    json_schema: dict[str, Any] | None = None


class Completion(BaseModel):
    model: Text
    messages: list[ChatMessage] = Field(min_length=1)
    stream: bool | None = False
    stream_options: StreamOptions | None = None
    n: int | None = Field(None, ge=1)
    max_tokens: int | None = None
    max_completion_tokens: int | None = None
    temperature: float | None = Field(None, ge=0, le=2)
    tools: list[DeclaredTool] | None = None
    tool_choice: Literal["none", "auto", "required"] | dict[str, Any] | None = None
    response_format: ResponseFormat | None = None
    modalities: list[str] | None = None

    @property
    def token_limit(self) -> int | None:
        """Some clients send 0 or -1 for none. A limit of one would be taken for a prompt that is only to be read."""
        limit = self.max_completion_tokens or self.max_tokens or 0
        return max(limit, 2) if limit > 0 else None

    @property
    def instructions(self) -> str:
        texts = []
        for message in self.messages:
            if message.role in ("system", "developer"):
                texts.append(message.text)
        return "\n\n".join(texts).strip()

    @property
    def wants_json(self) -> bool:
        return self.response_format is not None and self.response_format.type != "text"
