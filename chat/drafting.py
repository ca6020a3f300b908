"""Streams the model's draft through the guard."""

from collections.abc import Callable, Generator, Iterator
from contextlib import closing
from dataclasses import replace
from typing import TYPE_CHECKING

from abm.guard import Finding, Guard
from chat import small_model_faults, wording
from core.models import Message
from engines.llm.answer import RequestedCall
from engines.llm.request import Request
from engines.text.sentences import stream_sentences

if TYPE_CHECKING:
    from engines.llm.client import Client

Write = Callable[[Request], Generator[str]]


def sentences(
    client: "Client", reply: Message, message: Message, request: Request, for_client: list[RequestedCall]
) -> Generator[str]:
    """`for_client` is filled with the calls that the model makes of another app's tools."""
    with closing(_pieces(client, reply, request, for_client)) as draft:
        yield from small_model_faults.mended(stream_sentences(draft), message)


def _pieces(client: "Client", reply: Message, request: Request, for_client: list[RequestedCall]) -> Generator[str]:
    answer = yield from client.stream(request)
    reply.is_cut = answer.finish_reason == "length"
    theirs = {tool.name for tool in request.client_tools}
    for_client[:] = [call for call in answer.tool_calls if call.name in theirs]


def guarded(write: Write, request: Request, guard: Guard) -> Generator[str]:
    """Yield sentences that may be shown. At a contradiction the rest is written again, once."""
    shown: list[str] = []
    conflict = None
    with closing(write(request)) as draft:
        for sentence in draft:
            finding = guard.objection(sentence)
            if finding and finding.mended is None:
                conflict = finding
                break
            shown.append(guard.stand_in(finding, sentence) if finding else sentence)
            yield shown[-1]
    if conflict and request.messages[0]["role"] != "system":
        # No canon was sent, as the host has not been agreed to. Nor may the claim be.
        yield guard.stand_in(conflict, conflict.sentence)
    elif conflict:
        yield from _rewritten(write, request, guard, conflict, shown)


def _rewritten(write: Write, request: Request, guard: Guard, conflict: Finding, shown: list[str]) -> Iterator[str]:
    note = f'Stay true to what you have said about yourself: "{conflict.claim.text}"'
    if shown:
        note += f' Your reply has begun with "{"".join(shown).strip()}". Write only the rest of it.'
    again = replace(request, messages=wording.with_note(request.messages, note))
    said = {sentence.strip() for sentence in shown}
    said.add("")
    wrote = False
    with closing(write(again)) as draft:
        for sentence in draft:
            # Further on, a blank line or a line of code may well be the same as an earlier one.
            if sentence.strip() in said and (not wrote or sentence.rstrip().endswith((".", "!", "?"))):
                continue
            finding, wrote = guard.objection(sentence), True
            yield guard.stand_in(finding, sentence) if finding else sentence
            if finding and finding.mended is None:  # What follows would build on the sentence that was held back.
                return
    if not wrote:
        yield guard.stand_in(conflict, conflict.sentence)
