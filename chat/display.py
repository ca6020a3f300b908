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
        items = []
        for item in (*self.facts, *self.disputed, *self.claims):
            items.append((item.pk, str(item), vars(item)["status"]))
        earlier_facts = [fact.replaced for fact in self.facts]
        reasons = [claim.reason for claim in self.claims]
        replaced = [earlier_facts, self.conflicts, reasons]
        choice_ids = [choice.id for choice in self.choices]
        offers = [choice_ids, self.offers_deletion, self.may_answer]
        asked = question and (question.status, question.vote, question.text, hasattr(question, "note"))
        calls = [(call.pk, call.is_undone) for call in (*self.calls, *self.changes)]
        arrived = message.arrival.reminder if hasattr(message, "arrival") else None
        reminders = []
        for reminder in (arrived, *self.appointments.values()):
            reminders.append((reminder.at, reminder.status) if reminder else None)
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
    oldest_first = sorted(rows, key=lambda message: message.pk)
    shown = [_shown(message, last_said) for message in oldest_first]
    _set_languages(shown, conversation)
    _offer_reminders(shown)
    unanswered = _after_waiting_questions(conversation)
    unseen = []
    for entry in shown:
        message = entry.message
        entry.may_answer = message.pk in unanswered and not message.reply_to_id and not message.withheld
        if hasattr(message, "question") and not message.question.displayed_at:
            unseen.append(message.question.pk)
    if unseen:
        questions.mark_displayed(Question.objects.filter(pk__in=unseen))
    return shown


def _set_languages(shown: list[Shown], conversation: Conversation) -> None:
    """Each message has that of the person's last words, wherever on the page those stand."""
    if not shown:
        return
    said = conversation.messages.by_person().filter(pk__lte=shown[-1].message.pk).order_by("-pk")
    openings = list(said.values_list("pk", Left("text", SAMPLE_LENGTH))[: len(shown) + LOOKS_BACK])
    for entry in shown:
        said_so_far = [text for pk, text in openings if pk <= entry.message.pk]
        entry.language = language_among(said_so_far[:LOOKS_BACK])


def _offer_reminders(shown: list[Shown]) -> None:
    ahead = []
    for entry in shown:
        for fact in entry.facts:
            if appointments.is_ahead(fact):
                ahead.append(fact)
    if not ahead:
        return
    by_fact = appointments.reminders_of(ahead)
    for entry in shown:
        if entry.message.request == Request.REMIND:  # That has its reminder.
            continue
        for fact in entry.facts:
            if fact in ahead:
                entry.appointments[fact] = by_fact.get(fact.pk)


def _after_waiting_questions(conversation: Conversation) -> set[int]:
    """The first thing that the person said after each question that still waits."""
    following = conversation.messages.by_person().filter(pk__gt=OuterRef("message")).values("pk")[:1]
    waiting = Question.objects.pending().filter(message__conversation=conversation)
    return set(waiting.values_list(Subquery(following), flat=True))


def _shown(message: Message, last_said: int | None) -> Shown:
    turn_id = message.pk if message.role == Message.Role.USER else message.reply_to_id
    is_last_turn = turn_id is not None and turn_id == last_said
    shown = Shown(message, is_last_turn, disputed=list(message.disputed_facts.all()))
    _add_memories(shown)
    _add_calls(shown)
    _add_choices(shown)
    return shown


def _add_memories(shown: Shown) -> None:
    message = shown.message
    for source in message.derived.all():
        item = source.item
        if isinstance(item, UserFact):
            shown.facts.append(item)
            if item.conflicts_with:
                shown.conflicts.append(item)
        elif isinstance(item, ABMItem):
            shown.claims.append(item)
    if hasattr(message, "question"):
        for source in message.question.sources.all():
            asked_about = source.origin
            if isinstance(asked_about, UserFact) and asked_about.conflicts_with:
                shown.conflicts.append(asked_about)


def _add_calls(shown: Shown) -> None:
    for call in shown.message.tool_calls.all():
        if call.by_model:
            shown.calls.append(call)
        if call.is_undone or tools.can_undo(call):
            shown.changes.append(call)


def _add_choices(shown: Shown) -> None:
    for choice in shown.message.forget_choices.all():
        if not choice.item:
            continue
        if choice.state == ForgetChoice.State.WITHHELD:
            shown.offers_deletion = True
        else:
            shown.choices.append(_choice(choice))


def _choice(choice: ForgetChoice) -> ShownChoice:
    item = cast(Owned, choice.item)
    label = kind_of(item).replace("-", " ").capitalize()  # The template translates it.
    if isinstance(item, Message):
        label = gettext_noop("You said") if item.role == Message.Role.USER else gettext_noop("It said")
    return ShownChoice(choice.pk, label, FoundOut.of(item).text, choice.state == ForgetChoice.State.TICKED)
