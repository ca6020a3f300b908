"""Kith's own reply to a message about reminders."""

from django.utils.translation import gettext

from chat.reminding import timing, wishes
from chat.reminding.timing import UntimedCall
from chat.reminding.wishes import ReminderRequest
from chat.tools import Toolbox
from chat.tools.reminders import MOST_LISTED, OFF_THE_RECORD
from core.errors import InvalidError, NotFoundError
from core.inference import llm
from core.models import Message, ToolCall
from core.talk import reading
from core.talk.languages import speaking_at
from engines.judge.tasks import ReminderWish as Wish
from engines.reader import Request
from engines.text.cleaning import clip
from engines.text.terms import adds_details
from engines.text.times import is_understood, moment_in_answer
from reminders import scheduling, wording
from reminders.models import MAX_LENGTH, Reminder

# A promise may speak of a reminder that was set within this many messages.
JUST_SET = 6
ASK_WHICH = "ask_which"


def respond(toolbox: Toolbox) -> str:
    """Nothing for any other message, or for one that a model with tools can make more of."""
    message = toolbox.message
    if message.role != Message.Role.USER or message.withheld:
        return ""
    if done := toolbox.changes().first():  # The reply is being written again.
        return "" if done.by_model else toolbox.statement()
    is_asked = reading.request_in(message) in (Request.REMIND, Request.REMINDERS)
    if not is_asked and not wishes.may_follow_reminder(message):
        return ""
    with speaking_at(message):
        try:
            return _answer_to_question(toolbox) or _answer_to_choice(toolbox) or _answer_to_wish(toolbox)
        except (InvalidError, NotFoundError) as refusal:
            return str(refusal)


def is_on_subject(message: Message) -> bool:
    return reading.skim(message.text).likeliest_request in (Request.REMIND, Request.REMINDERS, Request.YES)


def question_if_unset(toolbox: Toolbox) -> str:
    """For when the model was left to set a reminder, and has neither done so nor asked anything."""
    is_wanted = reading.request_in(toolbox.message) == Request.REMIND and not toolbox.message.withheld
    if not is_wanted or toolbox.changes().exists() or any(mark in toolbox.reply.text for mark in "?？"):
        return ""
    with speaking_at(toolbox.message):
        return gettext(timing.UNCLEAR)


def is_promise_kept(toolbox: Toolbox, promise: str) -> bool:
    """Whether the model may say that it will remind them."""
    if toolbox.changes().exists():
        return True
    message = toolbox.message
    if reading.skim(message.text).when:  # That would be another reminder.
        return False
    latest = message.conversation.messages.order_by("-pk").values("pk")[:JUST_SET]
    just_set = ToolCall.objects.filter(reply__in=latest, name="set_reminder", is_change=True, is_undone=False)
    # A model that has seen Kith's statements may make up one of its own, with another day or subject.
    return any(not adds_details(promise, call.result) for call in just_set)


def _answer_to_question(toolbox: Toolbox) -> str:
    plan = timing.waiting_for(toolbox.message)
    if plan is None:
        return ""
    read = reading.skim(toolbox.message.text)
    if wishes.is_only_a_time(read) and not (read.request == Request.REMIND and read.about):
        return timing.carry_out(plan, read, toolbox, is_answer=True)
    return gettext("All right. I have changed nothing.") if read.request == Request.NO else ""


def _answer_to_choice(toolbox: Toolbox) -> str:
    """“The one about Mum”, after Kith has asked which reminder is meant."""
    message, before = toolbox.message, wishes.said_before(toolbox.message)
    asked = ToolCall.objects.filter(reply=before, name=ASK_WHICH).first() if before else None
    if asked is None or reading.request_in(message) not in (Request.NONE, Request.CORRECT, Request.YES):
        return ""
    offered = list(Reminder.objects.filter(user=message.user, pk__in=asked.arguments["ids"]))
    chosen, wanted = wishes.chosen_by(message, offered), wishes.wanted_by(asked.message)
    return _change(chosen, wanted, toolbox) if chosen and wanted else ""


def _answer_to_wish(toolbox: Toolbox) -> str:
    wanted = wishes.wanted_by(toolbox.message)
    if wanted is None:
        return ""
    if wanted.wish in wishes.SETTING:
        return _set(wanted, toolbox)
    pending = list(Reminder.objects.filter(user=toolbox.message.user).pending().select_related("user__profile"))
    if wanted.wish == Wish.LIST or (wanted.wish == Wish.CANCEL_ALL and not pending):
        return _listing(gettext("Your reminders:"), pending) if pending else gettext("You have no reminders.")
    if wanted.wish == Wish.CANCEL_ALL:
        return toolbox.call("cancel_reminders", ids=[reminder.pk for reminder in pending])

    meant = wishes.meant_by(toolbox.message, wanted)
    if not meant:
        return _listing(gettext("I found no such reminder, and have changed nothing."), pending)
    if len(meant) > 1:
        toolbox.note(ASK_WHICH, ids=[reminder.pk for reminder in meant])
        return _listing(gettext("Which reminder do you mean? Say it again with its words."), meant)
    return _change(meant[0], wanted, toolbox)


def _set(wanted: ReminderRequest, toolbox: Toolbox) -> str:
    message, read = toolbox.message, wanted.read
    if message.conversation.off_record:
        return gettext(OFF_THE_RECORD)
    if read.when and not is_understood(read.when, read.language) and llm.profile().offers_tools:
        return ""  # “Two days before my trip” takes more than a calendar.
    is_request = wanted.wish == Wish.REQUEST
    if is_request:
        text = read.without_times
    elif read.about:
        text = read.about
    else:  # “Remind me of this at six”, in reply to something.
        replied_to = message.reply_to if message.reply_to and not message.reply_to.withheld else None
        text = reading.without_secrets(replied_to.text) if replied_to else read.without_times
    arguments: dict[str, str | int | bool] = {"text": clip(text or read.text, MAX_LENGTH), "is_request": is_request}
    return timing.carry_out(UntimedCall(tool="set_reminder", arguments=arguments), read, toolbox)


def _change(reminder: Reminder, wanted: ReminderRequest, toolbox: Toolbox) -> str:
    if wanted.wish == Wish.SKIP and reminder.repeats:
        return _skip(reminder, wanted, toolbox)
    if wanted.wish in (Wish.CANCEL, Wish.SKIP):
        return toolbox.call("cancel_reminders", ids=[reminder.pk])
    if wanted.wish == Wish.MOVE:
        comes_every_day = reminder.repeats in (Reminder.Repeats.DAILY, Reminder.Repeats.WEEKDAYS)
        keeps_its_day = reminder.status == Reminder.Status.PENDING and not comes_every_day
        earlier = f"{reminder.local_at:%Y-%m-%d %H:%M}" if keeps_its_day else f"{reminder.local_at:%H:%M}"
        plan = UntimedCall(tool="move_reminder", arguments={"id": reminder.pk}, earlier=earlier)
        return timing.carry_out(plan, wanted.read, toolbox)
    counted_from = scheduling.snoozes_from(reminder)
    if not wanted.read.when:
        return toolbox.call("snooze_reminder", id=reminder.pk, at=counted_from + scheduling.SNOOZE)
    plan = UntimedCall(tool="snooze_reminder", arguments={"id": reminder.pk}, counted_from=counted_from)
    return timing.carry_out(plan, wanted.read, toolbox)


def _skip(reminder: Reminder, wanted: ReminderRequest, toolbox: Toolbox) -> str:
    read, now = wanted.read, toolbox.message.at.astimezone(reminder.user.profile.zone)
    named = moment_in_answer(read.when, f"{reminder.local_at:%H:%M}", read.language, now) if read.when else None
    if named and named.date() != reminder.local_at.date():
        refusal = gettext("I can only skip its next time, which is {time}. I have changed nothing.")
        return refusal.format(time=wording.exact_time(reminder.local_at))
    return toolbox.call("snooze_reminder", id=reminder.pk, at=scheduling.next_repeat(reminder, reminder.at))


def _listing(heading: str, reminders: list[Reminder]) -> str:
    lines = [f"- {wording.line_for(reminder)}" for reminder in reminders[:MOST_LISTED]]
    if len(reminders) > MOST_LISTED:
        lines.append(f"- (+{len(reminders) - MOST_LISTED})")
    return "\n".join([heading, *lines])
