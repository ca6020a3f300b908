"""What the page shows with each message. The number of queries does not depend on the number of messages."""

from dataclasses import dataclass, field
from typing import cast

from django.conf import settings
from django.contrib.contenttypes.prefetch import GenericPrefetch
from django.db.models import OuterRef, QuerySet, Subquery
from django.db.models.functions import Left
from django.utils.translation import gettext_noop

from abm.models import ABMItem
from chat import tools
from core.forgetting.holders import kind_of
from core.forgetting.subjects import FoundOut
from core.models import Conversation, ForgetChoice, Message, Owned, ToolCall
from core.talk.languages import LOOKS_BACK, language_among
from curiosity import questions
from curiosity.models import Question
from engines.files import fingerprint
from engines.reader import Request
from engines.text.language import SAMPLE_LENGTH
from reminders import appointments
from reminders.models import Reminder
from ucm.models import UserFact

PAGE = 30
# Notes may still change under this many of the latest messages, so the page keeps them up to date.
WATCHED = 8


@dataclass(frozen=True)
class ShownChoice:
    """A line of an offer to forget."""

    id: int
    label: str
    text: str
    is_ticked: bool


@dataclass
class Shown:
    message: Message
    is_last_turn: bool = False
    facts: list[UserFact] = field(default_factory=list)
    # Facts that the message called wrong, and those that may contradict another.
    disputed: list[UserFact] = field(default_factory=list)
    conflicts: list[UserFact] = field(default_factory=list)
    claims: list[ABMItem] = field(default_factory=list)
    choices: list[ShownChoice] = field(default_factory=list)
    offers_deletion: bool = False
    # The model's own calls, and the changes that can be taken back or have been.
    calls: list[ToolCall] = field(default_factory=list)
    changes: list[ToolCall] = field(default_factory=list)
    # Facts that name a day ahead, each with the reminder that has been set for it.
    appointments: dict[UserFact, Reminder | None] = field(default_factory=dict)
    # A question that still waits stands just before it.
    may_answer: bool = False
    # Of what Kith itself says under it.
    language: str = settings.LANGUAGE_CODE

    @property
    def digest(self) -> str:
        """Changes whenever the message would look different."""
        message, question = self.message, getattr(self.message, "question", None)
        state = [message.status, message.rating, message.reply_to_id, message.withheld, self.is_last_turn]
        items = [(each.pk, str(each), vars(each)["status"]) for each in (*self.facts, *self.disputed, *self.claims)]
        replaced = [[fact.replaced for fact in self.facts], self.conflicts, [claim.reason for claim in self.claims]]
        offers = [[choice.id for choice in self.choices], self.offers_deletion, self.may_answer]
        asked = question and (question.status, question.vote, question.text, hasattr(question, "note"))
        calls = [(call.pk, call.is_undone) for call in (*self.calls, *self.changes)]
        arrived = message.arrival.reminder if hasattr(message, "arrival") else None
        reminders = [each and (each.at, each.status) for each in (arrived, *self.appointments.values())]
        return fingerprint(repr((state, items, replaced, offers, asked, calls, reminders)))


def show(conversation: Conversation, messages: QuerySet[Message]) -> list[Shown]:
    facts = UserFact.objects.select_related("conflicts_with", "user__profile")
    claims = ABMItem.objects.select_related("revises")
    rows = messages.select_related("reply_to__question", "question__note", "exploration", "arrival__reminder")
    rows = rows.prefetch_related(
        GenericPrefetch("derived__item", [facts.prefetch_related("replaces"), claims]),  # type: ignore[misc]
        "disputed_facts",
        "tool_calls",
        "forget_choices__item",
        "recalled__item",
        "recalled__passage",
        "question__sources__message",
        GenericPrefetch("question__sources__origin", [facts]),
    )
    last_said = conversation.messages.by_person().values_list("pk", flat=True).last()
    shown = [_shown(message, last_said) for message in sorted(rows, key=lambda message: message.pk)]
    _set_languages(shown, conversation)
    _offer_reminders(shown)
    unanswered = _after_waiting_questions(conversation)
    for each in shown:
        each.may_answer = each.message.pk in unanswered and not each.message.reply_to_id and not each.message.withheld
    asked = [each.message.question for each in shown if hasattr(each.message, "question")]
    if unseen := [question.pk for question in asked if not question.displayed_at]:
        questions.mark_displayed(Question.objects.filter(pk__in=unseen))
    return shown


def _set_languages(shown: list[Shown], conversation: Conversation) -> None:
    """Each message has that of the person's last words, wherever on the page those stand."""
    if not shown:
        return
    said = conversation.messages.by_person().filter(pk__lte=shown[-1].message.pk).order_by("-pk")
    openings = list(said.values_list("pk", Left("text", SAMPLE_LENGTH))[: len(shown) + LOOKS_BACK])
    for each in shown:
        each.language = language_among([text for pk, text in openings if pk <= each.message.pk][:LOOKS_BACK])


def _offer_reminders(shown: list[Shown]) -> None:
    ahead = [fact for each in shown for fact in each.facts if appointments.is_ahead(fact)]
    if not ahead:
        return
    by_fact = appointments.reminders_of(ahead)
    for each in shown:
        if each.message.request != Request.REMIND:  # That has its reminder.
            each.appointments = {fact: by_fact.get(fact.pk) for fact in each.facts if fact in ahead}


def _after_waiting_questions(conversation: Conversation) -> set[int]:
    """The first thing that the person said after each question that still waits."""
    following = conversation.messages.by_person().filter(pk__gt=OuterRef("message")).values("pk")[:1]
    waiting = Question.objects.pending().filter(message__conversation=conversation)
    return set(waiting.values_list(Subquery(following), flat=True))


def _shown(message: Message, last_said: int | None) -> Shown:
    items = [source.item for source in message.derived.all()]
    turn_id = message.pk if message.role == Message.Role.USER else message.reply_to_id
    is_last_turn = turn_id is not None and turn_id == last_said
    offered = [choice for choice in message.forget_choices.all() if choice.item]
    asked_about = [source.origin for source in message.question.sources.all()] if hasattr(message, "question") else []
    return Shown(
        message,
        is_last_turn,
        facts=[item for item in items if isinstance(item, UserFact)],
        disputed=list(message.disputed_facts.all()),
        conflicts=[item for item in (*items, *asked_about) if isinstance(item, UserFact) and item.conflicts_with],
        claims=[item for item in items if isinstance(item, ABMItem)],
        calls=[call for call in message.tool_calls.all() if call.by_model],
        changes=[call for call in message.tool_calls.all() if call.is_undone or tools.can_undo(call)],
        choices=[_choice(each) for each in offered if each.state != ForgetChoice.State.WITHHELD],
        offers_deletion=any(each.state == ForgetChoice.State.WITHHELD for each in offered),
    )


def _choice(choice: ForgetChoice) -> ShownChoice:
    item = cast(Owned, choice.item)
    label = kind_of(item).replace("-", " ").capitalize()
    if isinstance(item, Message):
        label = gettext_noop("You said") if item.role == Message.Role.USER else gettext_noop("It said")
    elif isinstance(item, UserFact):
        label = gettext_noop("Fact")
    return ShownChoice(choice.pk, label, FoundOut.of(item).text, choice.state == ForgetChoice.State.TICKED)
