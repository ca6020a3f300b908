from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

from pydantic import BaseModel, ValidationError

Turn = dict[str, Any]


def turn(role: str, content: str) -> Turn:
    return {"role": role, "content": content}


def count_tokens(text: str) -> int:
    """An estimate on the high side, since we do not have every server's tokenizer."""
    return len(text.encode()) // 3 + 1


def shorten(text: str, tokens: int) -> str:
    """Fit a text into a budget by cutting out its middle."""
    if count_tokens(text) <= tokens:
        return text
    data, half = text.encode(), max(tokens * 3 // 2 - 8, 1)
    return f"{data[:half].decode(errors='ignore')} […] {data[-half:].decode(errors='ignore')}"


@cache
def _schema_of(arguments: type[BaseModel]) -> dict[str, Any]:
    """Making one takes a millisecond, and every turn declares all the tools."""
    return arguments.model_json_schema()


@dataclass(frozen=True)
class Tool:
    name: str
    description: str
    arguments: type[BaseModel]
    function: Callable[..., str]

    def declaration(self) -> dict[str, Any]:
        details = {"name": self.name, "description": self.description, "parameters": _schema_of(self.arguments)}
        return {"type": "function", "function": details}

    def run(self, arguments: str) -> str:
        try:
            return self.function(**self.arguments.model_validate_json(arguments or "{}").model_dump())
        except ValidationError:
            return f"Invalid arguments. Give: {', '.join(self.arguments.model_fields)}."


@dataclass(frozen=True)
class ClientTool:
    """One that the caller runs itself, so the model's call of it ends the answer."""

    name: str
    declaration: dict[str, Any]


@dataclass(frozen=True)
class Request:
    messages: Sequence[Turn]
    max_tokens: int = 256
    temperature: float = 0.0
    tools: Sequence[Tool] = ()
    shape: type[BaseModel] | None = None
    client_tools: Sequence[ClientTool] = ()
    tool_choice: Any = None

    def declarations(self) -> list[dict[str, Any]]:
        own = [tool.declaration() for tool in self.tools]
        theirs = [tool.declaration for tool in self.client_tools]
        return [*own, *theirs]

    @property
    def only_reads(self) -> bool:
        """Whether it is sent for the server to read, with no use for the answer."""
        return self.max_tokens == 1


@dataclass
class Usage:
    """One call. Tokens are estimated where the server does not count them."""

    prompt_tokens: int = 0
    completion_tokens: int = 0
    seconds: float = 0.0
    outcome: str = "cancelled"
