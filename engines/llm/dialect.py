"""What one server accepts. The profile gives the first guess, and the server's refusals correct it."""

import json
import re
from dataclasses import dataclass
from typing import Any

from engines.llm import folding
from engines.llm.profile import ModelProfile, Server, Thinking
from engines.llm.request import Request, Turn, count_tokens

ROOM_TO_THINK = 4096
# Each is tried when the one before it is refused.
FORMATS = ("json_schema", "json_object", None)
EFFORTS = ("none", "low", None)

NO_TOOLS = (
    r"support (for )?(tool|function)|(tools?|function.calling)\b.{0,40}\bnot (supported|enabled|permitted|allowed)"
    r"|tools param|tool.choice requires|(unsupported|unknown|unrecognized|not permitted).{0,40}\btools\b"
)
STRICT_ROLES = r"system (message|role)|role .{1,2}system|roles must alternate|only user\b.{0,30}roles"
# The most tokens that a request may take: vLLM's context, or Groq's allowance for a minute.
STATED_SIZE = re.compile(r"(?:maximum context length is|\(TPM\): Limit) (\d{3,9})")


@dataclass
class Dialect:
    context: int = 4096
    limit_name: str = "max_tokens"
    temperature: bool = True
    tools: bool = True
    usage: bool = True
    late_system: bool = True
    format_index: int = 0
    # Whether it gets room to think, and whether it is asked not to.
    thinks: bool = False
    hushed: bool = False
    # The three ways to ask: an effort, a variable of the chat template, and a word in the prompt.
    effort_index: int = 0
    template_switch: bool = False
    word_switch: bool = False

    @classmethod
    def suiting(cls, profile: ModelProfile) -> "Dialect":
        hides_template = profile.server in (Server.OLLAMA, Server.LM_STUDIO)
        is_hosted = profile.server == Server.OTHER and profile.costs_money
        return cls(
            context=profile.context,
            tools=profile.tools,
            late_system=profile.late_system,
            format_index=0 if profile.structured_answers else 1,
            thinks=profile.thinking == Thinking.ALWAYS,
            hushed=profile.thinking != Thinking.NEVER,
            template_switch=not hides_template and not is_hosted,
            word_switch=hides_template,
        )

    @property
    def effort(self) -> str | None:
        return EFFORTS[self.effort_index]

    @property
    def takes_schema(self) -> bool:
        return self.format_index == 0

    def note_thinking(self) -> None:
        self.thinks = self.hushed = True

    def limit(self, request: Request) -> int:
        """The tokens to ask for. vLLM refuses more than the prompt leaves of its context."""
        wanted = request.max_tokens
        if self.thinks and not request.only_reads:
            wanted += ROOM_TO_THINK
        prompt = [*request.messages, *request.declarations()]
        left = self.context - count_tokens(json.dumps(prompt, ensure_ascii=False))
        # The count is on the high side, so a reply is still tried when it seems to leave no room.
        return min(wanted, max(left, self.context // 8))

    def arguments(self, request: Request) -> dict[str, Any]:
        arguments: dict[str, Any] = {"messages": self._messages(request), self.limit_name: self.limit(request)}
        if self.temperature:
            arguments["temperature"] = request.temperature
        if self.usage:
            arguments["stream_options"] = {"include_usage": True}
        if self.tools and (declarations := request.declarations()):
            arguments["tools"] = declarations
            if request.tool_choice:
                arguments["tool_choice"] = request.tool_choice
        if self.hushed and self.effort:
            arguments["reasoning_effort"] = self.effort
        if self.hushed and self.template_switch:
            arguments["chat_template_kwargs"] = {"enable_thinking": False}
        if request.shape and (kind := FORMATS[self.format_index]):
            schema = {"name": request.shape.__name__, "schema": request.shape.model_json_schema()}
            details = {"json_schema": schema} if kind == "json_schema" else {}
            arguments["response_format"] = {"type": kind, **details}
        return arguments

    def adapt(self, refusal: str, sent: dict[str, Any]) -> bool:
        """Change whichever sent argument the server complains of. False if it is none of them."""

        def blames(argument: str, pattern: str) -> bool:
            return argument in sent and bool(re.search(pattern, refusal, re.IGNORECASE))

        if blames("messages", STRICT_ROLES) and folding.folded(sent["messages"]) != sent["messages"]:
            self.late_system = False
        elif blames("max_tokens", r"max_completion_tokens|(unsupported|unknown)\W.*max_tokens"):
            self.limit_name = "max_completion_tokens"
            self.note_thinking()
        elif blames("temperature", "temperature"):
            self.temperature = False
        elif blames("stream_options", "stream_options|include_usage"):
            self.usage = False
        elif blames("chat_template_kwargs", "chat_template_kwargs"):
            self.template_switch = False
        elif blames("reasoning_effort", "reasoning|thinking"):
            self.effort_index = EFFORTS.index(sent["reasoning_effort"]) + 1
        elif blames("tools", "reasoning_effort") and not self.hushed:  # It takes tools only while it does not think.
            self.hushed = True
        elif blames("tools", NO_TOOLS):
            self.tools = False
        elif blames("response_format", "response_format|json|schema|grammar"):
            self.format_index = FORMATS.index(sent["response_format"]["type"]) + 1
        else:
            return False
        return True

    def shrink(self, refusal: str, request: Request, sent: dict[str, Any]) -> bool:
        """Believe the size that a refusal states. False unless the request now asks for less."""
        if stated := STATED_SIZE.search(refusal):
            self.context = min(self.context, int(stated[1]))
        asked_for: int = sent.get(self.limit_name, 0)
        return self.limit(request) < asked_for

    def _messages(self, request: Request) -> list[Turn]:
        messages = list(request.messages) if self.late_system else folding.folded(request.messages)
        if self.hushed and self.word_switch:
            return folding.with_instruction(messages, "/no_think")
        return messages
