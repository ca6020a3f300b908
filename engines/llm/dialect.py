"""What one server accepts. Servers differ and do not say how, so this is learned from their refusals."""

import re
from dataclasses import dataclass
from typing import Any

from engines.llm.request import Request

ROOM_TO_THINK = 4096
FORMATS = ("json_schema", "json_object", None)


@dataclass
class Dialect:
    limit_name: str = "max_tokens"
    temperature: bool = True
    tools: bool = True
    usage: bool = True
    format_index: int = 0
    thinks: bool = False

    def arguments(self, request: Request) -> dict[str, Any]:
        arguments: dict[str, Any] = {self.limit_name: request.max_tokens + ROOM_TO_THINK * self.thinks}
        if self.temperature:
            arguments["temperature"] = request.temperature
        if self.usage:
            arguments["stream_options"] = {"include_usage": True}
        if self.tools and request.tools:
            arguments["tools"] = [tool.declaration() for tool in request.tools]
        if request.shape and (kind := FORMATS[self.format_index]):
            schema = {"name": request.shape.__name__, "schema": request.shape.model_json_schema()}
            details = {"json_schema": schema} if kind == "json_schema" else {}
            arguments["response_format"] = {"type": kind, **details}
        return arguments

    def adapt(self, refusal: str, sent: dict[str, Any]) -> bool:
        """Give up whichever sent argument the server complains of. False if it is none of them."""

        def blames(argument: str, pattern: str) -> bool:
            return argument in sent and bool(re.search(pattern, refusal, re.IGNORECASE))

        if blames("max_tokens", r"max_completion_tokens|(unsupported|unknown)\W.*max_tokens"):
            self.limit_name, self.thinks = "max_completion_tokens", True
        elif blames("temperature", "temperature"):
            self.temperature = False
        elif blames("stream_options", "stream_options|include_usage"):
            self.usage = False
        elif blames("tools", "tool|function"):
            self.tools = False
        elif blames("response_format", "response_format|json|schema|grammar"):
            self.format_index = FORMATS.index(sent["response_format"]["type"]) + 1
        else:
            return False
        return True
