"""What the page shows with each message. The number of queries does not depend on the number of messages."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from django.db.models import QuerySet

from abm.models import ABMItem
from core.models import Conversation, Message
from curiosity import questions
from curiosity.models import Question
from engines.files import fingerprint
from ucm import requests
from ucm.models import UserFact

PAGE = 30
# Notes may still change under this many of the latest messages, so the page keeps them up to date.
WATCHED = 8


@dataclass
class Shown:
    message: Message
    is_last_turn: bool = False
    facts: list[UserFact] = field(default_factory=list)
    claims: list[ABMItem] = field(default_factory=list)
    to_forget: list[UserFact] = field(default_factory=list)

    @property
    def digest(self) -> str:
        """Changes whenever the message would look different."""
        message, question = self.message, getattr(self.message, "question", None)
        state = [message.status, message.rating, message.reply_to_id, message.withheld, self.is_last_turn]
        items = [(each.pk, str(each), vars(each)["status"]) for each in (*self.facts, *self.claims, *self.to_forget)]
        asked = question and (question.status, question.vote, question.text, hasattr(question, "note"))
        return fingerprint(repr((state, items, asked)))


def show(conversation: Conversation, messages: QuerySet[Message]) -> list[Shown]:
    rows = messages.select_related("reply_to__question", "question__note", "exploration").prefetch_related(
        "derived__item",
        "recalled__item",
        "recalled__passage",
        "question__sources__message",
        "question__sources__origin",
    )
    last_said = conversation.messages.by_person().values_list("pk", flat=True).last()
    shown = [_shown(message, last_said) for message in sorted(rows, key=lambda message: message.pk)]
    if asked := [each.message.pk for each in shown if each.message.role == Message.Role.SYSTEM]:
        questions.mark_displayed(Question.objects.filter(message__in=asked))
    return shown


def one(message: Message) -> Sequence[Shown]:
    return show(message.conversation, Message.objects.filter(pk=message.pk))


def _shown(message: Message, last_said: int | None) -> Shown:
    items = [source.item for source in message.derived.all()]
    turn_id = message.pk if message.role == Message.Role.USER else message.reply_to_id
    is_last_turn = turn_id is not None and turn_id == last_said
    return Shown(
        message,
        is_last_turn,
        facts=[item for item in items if isinstance(item, UserFact)],
        claims=[item for item in items if isinstance(item, ABMItem)],
        to_forget=requests.matching(message) if is_last_turn and requests.asks_to_forget(message) else [],
    )
