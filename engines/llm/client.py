import time
from collections import defaultdict
from collections.abc import Callable, Generator, Iterator
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any

import httpx2
import openai
from openai.types.chat import ChatCompletionChunk
from openai.types.chat.chat_completion_chunk import ChoiceDeltaToolCall

from engines.llm import failures
from engines.llm.dialect import Dialect
from engines.llm.endpoint import Endpoint
from engines.llm.errors import CancelledError, ModelError, UnavailableError
from engines.llm.parsing import Shape, ThoughtFilter, as_object, parse
from engines.llm.request import Request, Turn, Usage, count_tokens, turn
from engines.text.cleaning import storable

TOOL_ROUNDS = 2
CONNECT_SECONDS = 10

_dialects: defaultdict[Endpoint, Dialect] = defaultdict(Dialect)
_certificates = cache(httpx2.create_ssl_context)  # Slow to read.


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


@dataclass
class Client:
    endpoint: Endpoint
    deadline: float = 300
    record: Callable[[Usage], object] = lambda usage: None
    should_stop: Callable[[], bool] = lambda: False
    extra_body: dict[str, Any] = field(default_factory=dict)

    def stream(self, request: Request) -> Generator[str, None, Answer]:
        """Yield the reply as it comes, running whichever tools the model calls on the way."""
        dialect, rounds = _dialects[self.endpoint], 0
        while True:
            answer = yield from self._call(request)
            if answer.tool_calls and request.tools:
                rounds += 1
                messages = [*request.messages, *_run_tools(request, answer)]
                request = replace(request, messages=messages, tools=request.tools if rounds < TOOL_ROUNDS else ())
            elif answer.finish_reason == "length" and answer.thought and not answer.text and not dialect.thinks:
                dialect.thinks = True
            else:
                return answer

    def complete(self, request: Request) -> Answer:
        pieces = self.stream(request)
        while True:
            try:
                next(pieces)
            except StopIteration as finished:
                answer: Answer = finished.value
                return answer

    def ask(self, request: Request, shape: type[Shape]) -> Shape:
        """An answer of the given shape. One that is cut off or malformed gets a second try."""
        request = replace(request, shape=shape)
        for attempt in (request, replace(request, max_tokens=request.max_tokens * 2, temperature=0.3)):
            if (value := parse(self.complete(attempt).text, shape)) is not None:
                return value
        raise ModelError("The model twice answered with broken or unfinished JSON, so try a stronger one.")

    def _call(self, request: Request) -> Generator[str, None, Answer]:
        answer, thoughts, started = Answer(), ThoughtFilter(), time.monotonic()
        usage = Usage(prompt_tokens=sum(count_tokens(m["content"] or "") for m in request.messages))
        try:
            for chunk in self._chunks(request):
                if self.should_stop():
                    raise CancelledError
                if time.monotonic() - started > self.deadline:
                    raise failures.too_slow(self.endpoint)
                if chunk.usage:
                    usage.prompt_tokens = chunk.usage.prompt_tokens or 0
                    usage.completion_tokens = chunk.usage.completion_tokens or 0
                if text := thoughts.feed(_absorb(chunk, answer)):
                    answer.text += text
                    yield text
            if answer.finish_reason is None:
                raise UnavailableError(f"The model on {self.endpoint.name} broke off, so try again.")
            answer.thought |= thoughts.saw_thinking
            usage.outcome = "ok"
            return answer
        except ModelError:
            usage.outcome = "failed"
            raise
        finally:
            usage.completion_tokens = usage.completion_tokens or count_tokens(answer.text)
            usage.seconds = time.monotonic() - started
            self.record(usage)

    def _chunks(self, request: Request) -> Iterator[ChatCompletionChunk]:
        with failures.explained(self.endpoint), self._open(request) as chunks:
            yield from chunks

    def _open(self, request: Request) -> openai.Stream[ChatCompletionChunk]:
        dialect = _dialects[self.endpoint]
        while True:
            arguments = dialect.arguments(request)
            try:
                chunks: openai.Stream[ChatCompletionChunk] = _connect(self.endpoint).chat.completions.create(  # type: ignore[assignment]
                    model=self.endpoint.model or first_model(self.endpoint),
                    messages=request.messages,  # type: ignore[arg-type]
                    stream=True,
                    timeout=httpx2.Timeout(self.deadline, connect=CONNECT_SECONDS),
                    extra_body=self.extra_body,
                    **arguments,
                )
                return chunks
            except openai.APIStatusError as refusal:
                if not (failures.blames_request(refusal) and dialect.adapt(refusal.message, arguments)):
                    raise


@cache
def first_model(endpoint: Endpoint) -> str:
    """The model to use when none is named, which suits servers that hold only one."""
    with failures.explained(endpoint):
        try:
            names = [model.id for model in _connect(endpoint).models.list(timeout=CONNECT_SECONDS).data or []]
        except AttributeError:  # The library's way of saying that it got a web page.
            raise failures.not_a_model_server(endpoint) from None
    for name in names:
        if "embed" not in name.lower():
            return name
    raise UnavailableError(f"The server on {endpoint.name} lists no models, so name one in OPENAI_MODEL.")


@cache
def _connect(endpoint: Endpoint) -> openai.OpenAI:
    # Text for this machine must not leave it through a proxy named in the environment.
    is_remote = bool(endpoint.remote_host)
    return openai.OpenAI(
        base_url=endpoint.base_url,
        api_key=endpoint.api_key or "none",  # The library refuses an empty key.
        max_retries=0,
        http_client=openai.DefaultHttpxClient(trust_env=is_remote, verify=_certificates()),
    )


def _absorb(chunk: ChatCompletionChunk, answer: Answer) -> str:
    """Note what a chunk holds besides text, and return its text."""
    if not chunk.choices:
        return ""
    choice = chunk.choices[0]
    answer.finish_reason = choice.finish_reason or answer.finish_reason
    if not choice.delta:
        return ""
    answer.thought |= any(getattr(choice.delta, name, None) for name in ("reasoning", "reasoning_content"))
    for fragment in choice.delta.tool_calls or []:
        index = fragment.index or 0
        call = next((call for call in reversed(answer.tool_calls) if call.index == index), None)
        # Some servers give every call the same index, and tell them apart only by id.
        if call is None or (call.name and fragment.id not in (None, "", call.id) and _name_in(fragment)):
            answer.tool_calls.append(call := ToolCall(index, fragment.id or f"call_{index}"))
        call.name = _name_in(fragment) or call.name
        call.arguments += (fragment.function and fragment.function.arguments) or ""
    return storable(choice.delta.content or "")


def _name_in(fragment: ChoiceDeltaToolCall) -> str:
    return (fragment.function and fragment.function.name) or ""


def _run_tools(request: Request, answer: Answer) -> Iterator[Turn]:
    tools = {tool.name: tool for tool in request.tools}
    calls = [
        {"id": call.id, "type": "function", "function": {"name": call.name, "arguments": as_object(call.arguments)}}
        for call in answer.tool_calls
    ]
    yield turn("assistant", answer.text) | {"tool_calls": calls}
    for call in answer.tool_calls:
        result = tools[call.name].run(call.arguments) if call.name in tools else "There is no such tool."
        yield turn("tool", result) | {"tool_call_id": call.id}
