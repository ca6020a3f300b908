"""Turns conversations from anywhere into steps that are short enough not to hold up the chat."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from math import ceil

from core.models import Message
from core.portable import Line, Thread, add_threads
from core.talk.conversations import MAX_MESSAGE
from core.transfer.ledger import Ledger, Reading, Step
from engines.llm.request import count_tokens
from interests.extraction import READING_TOKENS

STEP_MESSAGES, STEP_CHARACTERS = 400, 400_000


@dataclass(frozen=True)
class Skip:
    what: str
    reason: str
    count: int = 1

    def __call__(self, ledger: Ledger) -> None:
        ledger.report.skip(self.what, self.reason, self.count)


class ReportRemark(Skip):
    def __call__(self, ledger: Ledger) -> None:
        ledger.report.remark(self.what, self.reason, self.count)


def steps(found: Iterable[Thread | Step]) -> Iterator[Step]:
    waiting: list[Thread | Skip] = []
    load = 0.0
    for each in found:
        if not isinstance(each, Thread | Skip):  # Such as a memory, which takes the judge a while.
            yield each
            continue
        for part in _parts(each) if isinstance(each, Thread) else [each]:
            waiting.append(part)
            load += sum(map(_load, part.lines)) if isinstance(part, Thread) else 1 / STEP_MESSAGES
            if load >= 1:
                yield partial(_store, waiting)
                waiting, load = [], 0
    if waiting:
        yield partial(_store, waiting)


def _load(line: Line) -> float:
    return max(1 / STEP_MESSAGES, len(line.text) / STEP_CHARACTERS)


def _parts(thread: Thread) -> Iterator[Thread]:
    """A long conversation takes several steps, and a message that is too long becomes several."""
    lines, load = list[Line](), 0.0
    for line in thread.lines:
        for start in range(0, len(line.text), MAX_MESSAGE):
            if load >= 1:
                yield replace(thread, lines=lines)
                lines, load, thread = [], 0, replace(thread, is_continued=True)
            external_id = f"{line.external_id}+{start}" if start else line.external_id
            lines.append(replace(line, external_id=external_id, text=line.text[start : start + MAX_MESSAGE]))
            load += _load(lines[-1])
    yield replace(thread, lines=lines)


def _store(found: list[Thread | Skip], ledger: Ledger) -> None:
    threads = [item for item in found if isinstance(item, Thread)]
    learn_later(ledger, add_threads(ledger, threads))
    for item in found:
        if isinstance(item, Skip):
            item(ledger)


def learn_later(ledger: Ledger, own_words: Iterable[Message]) -> None:
    by_conversation: defaultdict[int, list[Message]] = defaultdict(list)
    for message in own_words:
        by_conversation[message.conversation_id].append(message)
        ledger.readings.append(Reading("facts", message.pk, message.at, 1))
    for pk, messages in by_conversation.items():
        tokens = sum(count_tokens(message.text) for message in messages)
        calls = min(ceil(tokens / READING_TOKENS), len(messages))
        latest = max(message.at for message in messages)
        ledger.readings.append(Reading("interests", pk, latest, calls))
