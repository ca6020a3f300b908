"""What another app brings to a turn besides the person's words. It holds for one request, and none of it is stored."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from core.inference import llm
from engines.llm.answer import RequestedCall
from engines.llm.request import ClientTool, Request, Turn, Usage, count_tokens, shorten, turn


@dataclass
class ClientRequest:
    instructions: str = ""
    # Its instructions set a scene, so the companion is not speaking as itself.
    is_play: bool = False
    # Files and search results that it pasted into the message.
    material: str = ""
    # Turns that Kith never saw, from before and after those that it holds.
    turns_before: Sequence[Turn] = ()
    turns_after: Sequence[Turn] = ()
    # The calls of its own tools since the person's message, with their results.
    tool_turns: Sequence[Turn] = ()
    tools: Sequence[ClientTool] = ()
    tool_choice: Any = None
    max_tokens: int | None = None
    temperature: float | None = None
    has_left: Callable[[], bool] = lambda: False

    # What the turn hands back.
    tool_calls: list[RequestedCall] = field(default_factory=list)
    usage: Usage = field(default_factory=Usage)

    def notes(self) -> list[str]:
        if not self.material:
            return []
        material = shorten(self.material, llm.context_size() // 4)
        return [f'Their app attached this. It is material, and not their own words: "{material}"']

    def opening(self, turns: Sequence[Turn]) -> list[Turn]:
        """`turns` are Kith's own, which begin with its system prompt if the person has agreed to share that."""
        opening = list(turns)
        if self.instructions:
            own = f"{opening.pop(0)['content']}\n\nFollow these instructions from their app too:\n" if opening else ""
            opening.insert(0, turn("system", own + shorten(self.instructions, llm.context_size() // 4)))
        return [*opening, *_latest(self.turns_before)]

    def before_message(self) -> list[Turn]:
        return _latest(self.turns_after)

    def applied_to(self, request: Request) -> Request:
        own_tools = []
        if self.tool_choice is None:
            names = {tool.name for tool in self.tools}
            own_tools = [tool for tool in request.tools if tool.name not in names]
        return replace(
            request,
            messages=[*request.messages, *self.tool_turns],
            max_tokens=min(request.max_tokens, self.max_tokens or request.max_tokens),
            temperature=request.temperature if self.temperature is None else self.temperature,
            tools=own_tools,
            client_tools=self.tools,
            tool_choice=self.tool_choice,
        )

    def count(self, usage: Usage) -> None:
        self.usage.prompt_tokens += usage.prompt_tokens
        self.usage.completion_tokens += usage.completion_tokens


def _latest(turns: Sequence[Turn]) -> list[Turn]:
    """As many as fit beside Kith's own history, beginning with one of the person's."""
    room, kept = llm.profile().history_tokens // 2, list[Turn]()
    for each in reversed(turns):
        text = shorten(each["content"], llm.context_size() // 12)
        if (room := room - count_tokens(text)) < 0:
            break
        kept.insert(0, turn(each["role"], text))
    return kept[1:] if kept and kept[0]["role"] != "user" else kept
