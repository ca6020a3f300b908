"""One request for a completion, as pieces of text. It is one more thin caller of the one turn."""

from collections.abc import Callable, Generator, Sequence
from contextlib import closing
from dataclasses import dataclass

from channels.completions import asides, joining
from channels.completions.schemas import Completion
from channels.completions.transcript import Exchange, exchanges_in
from chat import replies, turn
from chat.clients import ClientRequest
from core.errors import InvalidError, NotFoundError
from core.inference import llm, runtime
from core.memory_lock import keeping_slow_answers
from core.models import Project, User
from core.talk.projects import find_project
from engines.judge.tasks import Task, plain
from engines.llm.request import ClientTool, Turn, count_tokens, shorten

MODEL, PRIVATE_MODEL = "kith", "kith-private"
# To take a real conversation for play loses its facts.
SURELY_PLAY = 0.8


class UnknownModelError(NotFoundError):
    pass


def model_names(user: User) -> list[str]:
    names = [MODEL, PRIVATE_MODEL]
    for project in Project.objects.filter(user=user):
        names.append(f"{MODEL}:{project.name}")
    return names


def project_of(user: User, model: str) -> Project | None:
    prefix, _, name = model.partition(":")
    try:
        if model in (MODEL, PRIVATE_MODEL) or (prefix == MODEL and name.strip()):
            return find_project(user, name)
    except NotFoundError:
        pass
    raise UnknownModelError(f"There is no model “{model}”. /v1/models lists them.")


@dataclass
class Answering:
    user: User
    call: Completion
    chat_id: str
    has_left: Callable[[], bool]

    def __post_init__(self) -> None:
        self.project = project_of(self.user, self.call.model)
        self.exchanges = exchanges_in(self.call.messages)
        _refuse_what_cannot_be_done(self.call, self.exchanges)
        self.client = _client_request(self.call, self.has_left)
        self.is_cut = False

    @property
    def finish_reason(self) -> str:
        if self.client.tool_calls:
            return "tool_calls"
        return "length" if self.is_cut else "stop"

    def pieces(self) -> Generator[str]:
        if asides.is_aside(self.user, self.call, self.exchanges, self.chat_id):
            answer = yield from asides.answer(self.user, self.call, self.client)
            self.client.tool_calls, self.is_cut = answer.tool_calls, answer.finish_reason == "length"
        else:
            yield from self._turn()

    def _turn(self) -> Generator[str]:
        joined = self._join()
        reply, sent = joined.reply, ""
        with closing(turn.answer(reply, self.client)) as sentences:
            try:
                for sentence in sentences:
                    sent += sentence
                    yield sentence
            except GeneratorExit:  # The client hung up.
                replies.stop(reply)
                raise
        self.is_cut = reply.is_cut
        if not self.client.tool_calls:
            joining.note_reply(reply, sent)
        if not self.client.usage.completion_tokens:  # Kith answered by itself.
            self.client.usage.prompt_tokens = count_tokens(self.exchanges[-1].words)
            self.client.usage.completion_tokens = count_tokens(sent)

    def _join(self) -> joining.Joined:
        *history, newest = self.exchanges
        client = self.client
        client.material, client.tool_turns = newest.material, _tool_turns(newest)
        client.is_play = _sets_a_scene(client.instructions)
        incoming = joining.Incoming(
            history,
            newest,
            self.project,
            self.call.model == PRIVATE_MODEL,
            self.chat_id,
            learn=not client.is_play,
            is_streamed=bool(self.call.stream),
        )
        with keeping_slow_answers():
            turn.read_ahead(self.user, newest.words)
            joined = joining.join(self.user, incoming)
        client.turns_before = _turns_of(joined.unseen_before)
        client.turns_after = _turns_of(joined.unseen_after)
        return joined


def _turns_of(exchanges: Sequence[Exchange]) -> list[Turn]:
    turns: list[Turn] = []
    for exchange in exchanges:
        turns.extend(exchange.turns())
    return turns


def _refuse_what_cannot_be_done(call: Completion, exchanges: Sequence[Exchange]) -> None:
    if (call.n or 1) > 1:
        raise InvalidError("Kith writes one reply at a time, so set n to 1.")
    if set(call.modalities or ()) - {"text"}:
        raise InvalidError("Kith answers only in text.")
    if exchanges and (parts := exchanges[-1].message.unreadable_parts):
        raise InvalidError(f"Kith reads only text, and no images, audio or files, so leave out the “{parts[0]}” part.")
    to_answer = [exchanges[-1].message] if exchanges else call.messages
    if not any(message.text.strip() for message in to_answer):
        raise InvalidError("The message is empty, so write something first.")
    demands_call = call.tool_choice not in (None, "none", "auto")
    if demands_call and not call.tools:
        raise InvalidError("tool_choice demands a call, so give tools too.")
    if demands_call and not llm.profile().offers_tools:
        raise InvalidError("Kith's language model cannot be made to call a tool, so leave out tool_choice.")


def _client_request(call: Completion, has_left: Callable[[], bool]) -> ClientRequest:
    client = ClientRequest(call.instructions, max_tokens=call.token_limit, temperature=call.temperature)
    client.has_left = has_left
    if call.tools and call.tool_choice != "none" and llm.profile().offers_tools:
        client.tools = [ClientTool(tool.function.name, tool.model_dump()) for tool in call.tools]
        client.tool_choice = None if call.tool_choice == "auto" else call.tool_choice
    return client


def _tool_turns(newest: Exchange) -> list[Turn]:
    turns = []
    for each in newest.following:
        if each.role == "tool" or each.tool_calls:
            text = shorten(each.text, llm.context_size() // 6)
            turns.append(each.model_dump(exclude_none=True) | {"content": text})
    return turns


def _sets_a_scene(instructions: str) -> bool:
    return (
        bool(instructions) and runtime.judge().ask(Task.SETTING, plain(instructions[:600]))["role-play"] >= SURELY_PLAY
    )
