"""A model's answer, put together from the chunks of a stream."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from openai.types.chat import ChatCompletionChunk
from openai.types.chat.chat_completion_chunk import ChoiceDeltaToolCall

from engines.llm.parsing import as_object
from engines.llm.request import Tool, Turn, turn
from engines.text.cleaning import storable


@dataclass
class ToolCall:
    index: int
    id: str
    name: str = ""
    arguments: str = ""


@dataclass
class Answer:
    text: str = ""
    finish_reason: str | None = None
    thought: bool = False
    tool_calls: list[ToolCall] = field(default_factory=list)

    def absorb(self, chunk: ChatCompletionChunk) -> str:
        """Note what a chunk holds besides text, and return its text."""
        if not chunk.choices:
            return ""
        choice = chunk.choices[0]
        self.finish_reason = choice.finish_reason or self.finish_reason
        if not choice.delta:
            return ""
        self.thought |= any(getattr(choice.delta, name, None) for name in ("reasoning", "reasoning_content"))
        for fragment in choice.delta.tool_calls or []:
            self._extend_call(fragment)
        return storable(choice.delta.content or "")

    def run_tools(self, offered: Sequence[Tool]) -> Iterator[Turn]:
        """The turns that carry the conversation on: the model's calls, and then each one's result."""
        tools = {tool.name: tool for tool in offered}
        calls = [
            {"id": call.id, "type": "function", "function": {"name": call.name, "arguments": as_object(call.arguments)}}
            for call in self.tool_calls
        ]
        yield turn("assistant", self.text) | {"tool_calls": calls}
        for call in self.tool_calls:
            result = tools[call.name].run(call.arguments) if call.name in tools else "There is no such tool."
            yield turn("tool", result) | {"tool_call_id": call.id}

    def _extend_call(self, fragment: ChoiceDeltaToolCall) -> None:
        index, name = fragment.index or 0, (fragment.function and fragment.function.name) or ""
        call = next((call for call in reversed(self.tool_calls) if call.index == index), None)
        # Some servers give every call the same index, and tell them apart only by id.
        if call is None or (call.name and name and fragment.id not in (None, "", call.id)):
            self.tool_calls.append(call := ToolCall(index, fragment.id or f"call_{index}"))
        call.name = name or call.name
        call.arguments += (fragment.function and fragment.function.arguments) or ""
