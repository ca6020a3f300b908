"""A model's answer, put together from the chunks of a stream."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from openai.types import CompletionUsage
from openai.types.chat import ChatCompletionChunk
from openai.types.chat.chat_completion_chunk import ChoiceDeltaToolCall

from engines.llm.parsing import as_object
from engines.llm.request import Tool, Turn, turn
from engines.text.cleaning import storable


@dataclass
class RequestedCall:
    index: int
    id: str
    name: str = ""
    arguments: str = ""
    # Gemini signs its thoughts in here, and wants them back with the tool's result.
    extra_content: Any = None

    def as_sent(self) -> dict[str, Any]:
        function = {"name": self.name, "arguments": as_object(self.arguments)}
        extra = {"extra_content": self.extra_content} if self.extra_content else {}
        return {"id": self.id, "type": "function", "function": function, **extra}


@dataclass
class Answer:
    text: str = ""
    finish_reason: str | None = None
    thought: bool = False
    tool_calls: list[RequestedCall] = field(default_factory=list)
    # The chunks that held any of it. Each is a token or more.
    pieces: int = 0

    def absorb(self, chunk: ChatCompletionChunk) -> str:
        """Note what a chunk holds besides text, and return its text."""
        if chunk.usage:
            self.thought |= _counts_thoughts(chunk.usage)
        if not chunk.choices:
            return ""
        choice = chunk.choices[0]
        self.finish_reason = choice.finish_reason or self.finish_reason
        if not choice.delta:
            return ""
        reasoning = getattr(choice.delta, "reasoning", None) or getattr(choice.delta, "reasoning_content", None)
        if reasoning and str(reasoning).strip():
            self.thought = True
        if reasoning or choice.delta.content or choice.delta.tool_calls:
            self.pieces += 1
        for fragment in choice.delta.tool_calls or []:
            self._extend_call(fragment)
        return storable(self._text_of(choice.delta.content or ""))

    def run_tools(self, offered: Sequence[Tool]) -> Iterator[Turn]:
        """The turns that carry the conversation on: the model's calls, and then each one's result."""
        tools = {tool.name: tool for tool in offered}
        calls = [call.as_sent() for call in self.tool_calls]
        yield turn("assistant", self.text) | {"tool_calls": calls}
        for call in self.tool_calls:
            result = tools[call.name].run(call.arguments) if call.name in tools else "There is no such tool."
            yield turn("tool", result) | {"tool_call_id": call.id}

    def _text_of(self, content: str | list[dict[str, Any]]) -> str:
        """Mistral sends a list of parts, some of them thoughts."""
        if isinstance(content, str):
            return content
        text = ""
        for part in content:
            if part.get("type") == "thinking":
                self.thought = True
            elif part.get("type") == "text":
                text += part.get("text") or ""
        return text

    def _extend_call(self, fragment: ChoiceDeltaToolCall) -> None:
        index, name = fragment.index or 0, (fragment.function and fragment.function.name) or ""
        call = self._latest_call(index)
        # Some servers give every call the same index, and tell them apart only by id.
        if call is None or (call.name and name and fragment.id not in (None, "", call.id)):
            self.tool_calls.append(call := RequestedCall(index, fragment.id or f"call_{index}"))
        call.name = name or call.name
        call.arguments += (fragment.function and fragment.function.arguments) or ""
        call.extra_content = getattr(fragment, "extra_content", None) or call.extra_content

    def _latest_call(self, index: int) -> RequestedCall | None:
        for call in reversed(self.tool_calls):
            if call.index == index:
                return call
        return None


def _counts_thoughts(usage: CompletionUsage) -> bool:
    """OpenAI counts unseen thoughts by name, and Gemini only in the total."""
    if usage.completion_tokens_details and usage.completion_tokens_details.reasoning_tokens:
        return True
    return (usage.total_tokens or 0) > (usage.prompt_tokens or 0) + (usage.completion_tokens or 0)
