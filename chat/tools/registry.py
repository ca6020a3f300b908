"""The one list of tools."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

from pydantic import BaseModel

from core.models import Owned, Passage, ToolCall
from engines.llm.request import Tool
from engines.reader import Request


@dataclass(frozen=True)
class ToolResult:
    """For a change, `text` is Kith's own statement of it to the person."""

    text: str
    rests_on: Sequence[Owned] = ()
    recalled: Sequence[Passage] = ()


@dataclass(frozen=True)
class ToolDefinition:
    name: str
    description: str
    arguments: type[BaseModel]
    # It is given the person's message, and then the arguments by name.
    run: Callable[..., ToolResult]
    # A tool that changes something runs only when the person's own words ask for one of these.
    asked_by: Sequence[Request] = ()
    undo: Callable[[ToolCall], None] | None = None

    @property
    def is_change(self) -> bool:
        return bool(self.asked_by)


DEFINITIONS: dict[str, ToolDefinition] = {}


def register(
    arguments: type[BaseModel], *, asked_by: Sequence[Request] = (), undo: Callable[[ToolCall], None] | None = None
) -> Callable[[Callable[..., ToolResult]], Callable[..., ToolResult]]:
    """A tool is named after its function, whose docstring is what the model reads."""

    def add(run: Callable[..., ToolResult]) -> Callable[..., ToolResult]:
        description = " ".join((run.__doc__ or "").split())
        DEFINITIONS[run.__name__] = ToolDefinition(run.__name__, description, arguments, run, asked_by, undo)
        return run

    return add


def declared(call: Callable[..., str] = lambda name, **arguments: "") -> list[Tool]:
    """Always all of them, since they stand at the top of the prompt, which must not change."""
    tools = []
    for tool in DEFINITIONS.values():
        tools.append(Tool(tool.name, tool.description, tool.arguments, partial(call, tool.name)))
    return tools
