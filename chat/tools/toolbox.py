"""Runs the tools of one reply, and keeps each call with it."""

from functools import partial
from typing import Any

from django.db.models import QuerySet
from pydantic_core import to_jsonable_python

from chat.tools.registry import DEFINITIONS, ToolDefinition, ToolResult, declared
from core.errors import InvalidError, NotFoundError
from core.forgetting import still_stand
from core.memory_lock import change_memory, changes_memory
from core.models import Message, Passage, ToolCall
from core.talk import reading
from core.talk.languages import speaking_at
from engines.judge import likeliest
from engines.judge.tasks import ReminderWish
from engines.llm.errors import CancelledError
from engines.llm.request import Tool
from engines.reader import Request
from engines.text.cleaning import storable

# The reader would not act by itself at this probability, but together with the model's call it is enough.
MAY_BE_ASKED = 0.3
NOT_ASKED = "Nothing was done, because they did not ask for this in their own words. Ask them whether they want it."
STATED = "Done. They are shown this below your reply, so do not repeat it: "


class Toolbox:
    def __init__(self, message: Message, reply: Message) -> None:
        self.message, self.reply = message, reply
        self.recalled: list[Passage] = []
        self._was_changed = False

    def take_over(self) -> None:
        """What was changed for an earlier reply to the message is this one's now."""
        if self.message.caused_calls.exists():
            change_memory(self.message.user_id, self._take_over)

    def begin_draft(self) -> None:
        """A later draft may word its call differently, so it may change nothing once an earlier one has."""
        self._was_changed = self.changes().exists()

    def changes(self) -> QuerySet[ToolCall]:
        return self.message.caused_calls.filter(is_change=True)

    def statement(self) -> str:
        """Kith's own words for all that was changed."""
        return "\n".join(call.result for call in self.changes())

    def offered(self) -> list[Tool]:
        return declared(self._call_for_model)

    def call(self, name: str, **arguments: Any) -> str:
        """For the reader, which has settled that the person asks for this. A refusal is raised."""
        return self._run(DEFINITIONS[name], arguments, by_model=False)

    def note(self, name: str, **arguments: Any) -> None:
        """Keep something with the reply that the next turn needs."""
        change_memory(self.message.user_id, partial(self._store, name, arguments, ToolResult("")))

    def _call_for_model(self, name: str, **arguments: Any) -> str:
        tool = DEFINITIONS[name]
        if tool.is_change and self._was_changed:
            return STATED + self.statement()
        if tool.is_change and not self._is_asked_for(tool):
            return self._refuse(name, arguments, NOT_ASKED)
        try:
            result = self._run(tool, arguments, by_model=True)
        except (InvalidError, NotFoundError) as refusal:
            return self._refuse(name, arguments, f"Nothing was done. {refusal}")
        return STATED + result if tool.is_change else result

    def _is_asked_for(self, tool: ToolDefinition) -> bool:
        """Only their own words are read for this, so no file, web page, memory or pasted text can bring it about."""
        if self.message.role != Message.Role.USER or self.message.withheld:
            return False
        read = reading.skim(reading.read(self.message.text).own_words)
        if read.likeliest_request == Request.YES:
            asked = self.message.prompted_by()
            agrees = read.request == Request.YES and asked is not None and not asked.used_documents
            return agrees and Request.YES in tool.asked_by
        only_looks = likeliest(dict(read.wish_probabilities)) == ReminderWish.LIST
        return not only_looks and read.likeliest_request in tool.asked_by and read.request_probability >= MAY_BE_ASKED

    def _run(self, tool: ToolDefinition, arguments: dict[str, Any], *, by_model: bool) -> str:
        def run_and_store() -> str:
            if same := self.changes().filter(name=tool.name, arguments=_as_json(arguments)).first():
                return same.result
            return self._store(tool.name, arguments, tool.run(self.message, **arguments), by_model, is_change=True)

        with speaking_at(self.message):
            if tool.is_change:
                return change_memory(self.message.user_id, run_and_store)
            outcome = tool.run(self.message, **arguments)
        self.recalled += outcome.recalled
        return change_memory(self.message.user_id, partial(self._store, tool.name, arguments, outcome, by_model))

    def _refuse(self, name: str, arguments: dict[str, Any], reason: str) -> str:
        return change_memory(self.message.user_id, partial(self._store, name, arguments, ToolResult(reason), True))

    def _store(
        self,
        name: str,
        arguments: dict[str, Any],
        outcome: ToolResult,
        by_model: bool = False,
        *,
        is_change: bool = False,
    ) -> str:
        if not Message.objects.filter(pk=self.reply.pk, status=Message.Status.WRITING).exists():
            raise CancelledError  # It was stopped or deleted, and a change is rolled back with this.
        sources = [self.message, *outcome.rests_on]
        if still_stand(sources):
            call = ToolCall(user=self.message.user, message=self.message, reply=self.reply, name=name)
            call.arguments, call.result = _as_json(arguments), outcome.text
            call.by_model, call.is_change = by_model, is_change
            call.save()
            for source in sources:
                call.cite(source)
        return outcome.text

    def _take_over(self) -> None:
        self.changes().update(reply=self.reply)
        self.message.caused_calls.filter(is_change=False).delete()


def can_undo(call: ToolCall) -> bool:
    tool = DEFINITIONS.get(call.name)
    return call.is_change and not call.is_undone and tool is not None and tool.undo is not None


@changes_memory
def undo(call: ToolCall) -> None:
    if can_undo(call) and (take_back := DEFINITIONS[call.name].undo):
        take_back(call)
        call.is_undone = True
        call.save(update_fields=["is_undone"])


def _as_json(arguments: dict[str, Any]) -> dict[str, Any]:
    plain: dict[str, Any] = to_jsonable_python(arguments)
    for name, value in plain.items():
        if isinstance(value, str):
            plain[name] = storable(value)
    return plain
