import time
from collections.abc import Callable, Generator
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from typing import Any

from engines.llm import failures, wire
from engines.llm.answer import Answer
from engines.llm.dialect import Dialect
from engines.llm.endpoint import Endpoint
from engines.llm.errors import CancelledError, ModelError, UnavailableError
from engines.llm.parsing import Shape, ThoughtFilter, parse
from engines.llm.profile import ModelProfile
from engines.llm.request import Request, Usage, count_tokens

TOOL_ROUNDS = 2


@dataclass
class Client:
    endpoint: Endpoint
    # The seconds of silence after which a call is given up.
    deadline: float = 300
    record: Callable[[Usage], object] = lambda usage: None
    should_stop: Callable[[], bool] = lambda: False
    extra_body: dict[str, Any] = field(default_factory=dict)
    profile: ModelProfile | None = None
    also_record: Callable[[Usage], object] = lambda usage: None
    # Entered for as long as each call lasts.
    take_turn: Callable[[], AbstractContextManager[None]] = nullcontext

    @cached_property
    def dialect(self) -> Dialect:
        return _shared_dialect(self.endpoint, self.profile or ModelProfile(self.endpoint.context))

    def stream(self, request: Request) -> Generator[str, None, Answer]:
        """Yield the reply as it comes, running whichever tools the model calls on the way."""
        rounds = 0
        while True:
            had_room = self.dialect.thinks
            with self.take_turn():
                answer = yield from self._call(request)
            if request.only_reads:
                return answer
            # Some models think unseen, and all that shows is a limit used up on nothing.
            is_spent = answer.finish_reason == "length" and not answer.text
            if answer.thought or is_spent:
                self.dialect.note_thinking()
            theirs = {tool.name for tool in request.client_tools}
            if for_client := [call for call in answer.tool_calls if call.name in theirs]:
                answer.tool_calls = for_client
                return answer
            if answer.tool_calls and request.tools:
                rounds += 1
                messages = [*request.messages, *answer.run_tools(request.tools)]
                request = replace(request, messages=messages, tools=request.tools if rounds < TOOL_ROUNDS else ())
            elif had_room or not is_spent:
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
        prompt_tokens = sum(count_tokens(message["content"] or "") for message in request.messages)
        usage = Usage(prompt_tokens=prompt_tokens)
        try:
            for chunk in wire.chunks(self.endpoint, self.dialect, request, self.deadline, self.extra_body):
                if self.should_stop():
                    raise CancelledError
                # However slow, a reply goes on, unless the server ignores the limit and so may never end it.
                if time.monotonic() - started > self.deadline and answer.pieces > 2 * self.dialect.limit(request):
                    raise failures.too_slow(self.endpoint)
                if chunk.usage:
                    usage.prompt_tokens = chunk.usage.prompt_tokens or 0
                    usage.completion_tokens = chunk.usage.completion_tokens or 0
                if text := thoughts.feed(answer.absorb(chunk)):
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
            self.also_record(usage)


@cache
def _shared_dialect(endpoint: Endpoint, profile: ModelProfile) -> Dialect:
    """What one call learns of a server serves every later call of this process."""
    return Dialect.suiting(profile)
