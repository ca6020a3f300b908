"""Settles a reminder's time. What is unclear or past gets a question, whose answer completes it."""

from datetime import datetime

from django.utils.translation import gettext, gettext_noop
from pydantic import BaseModel

from chat.reminding.wishes import said_before, time_in
from chat.tools import Toolbox
from core.models import Message, ToolCall
from engines.reader import TELLING, Reading, Tag
from engines.text.times import is_understood, moment_in_answer, moment_of, repeat_of
from engines.text.times.zones import zones_named_in

ASK_WHEN = "ask_when"
UNCLEAR = gettext_noop("That time is unclear to me, or has passed. On which day, and at what time?")


class UntimedCall(BaseModel):
    """A call that lacks only its time."""

    tool: str
    arguments: dict[str, str | int | bool]
    # The words that an answer completes: “on Friday”, or the time that a reminder has now.
    earlier: str = ""
    counted_from: datetime | None = None


def carry_out(plan: UntimedCall, read: Reading, toolbox: Toolbox, *, is_answer: bool = False) -> str:
    """Kith's statement, or its question."""
    phrase = time_in(read) if is_answer or plan.earlier else read.when
    now = (plan.counted_from or toolbox.message.at).astimezone(toolbox.message.user.profile.zone)
    if read.own(Tag.EVERY) and plan.tool != "snooze_reminder":
        repeats = repeat_of(phrase, read.language)
        if repeats is None:
            question = gettext(
                "I can repeat a reminder daily, on weekdays, weekly, monthly or yearly. When shall it come?"
            )
            return _ask(plan, question, toolbox)
        plan.arguments["repeats"] = repeats

    if is_answer or plan.earlier:
        at = moment_in_answer(phrase, plan.earlier, read.language, now)
    else:
        at = moment_of(phrase, read.language, now)
    if at and _names_another_zone(read, at):
        plan.earlier = f"{at:%Y-%m-%d}" if "repeats" not in plan.arguments else phrase
        return _ask(plan, gettext("I set reminders by your own clock. What time is that for you?"), toolbox)
    if phrase and at and not _names_the_past(read):
        return toolbox.call(plan.tool, at=at, **plan.arguments)

    if not phrase:
        return _ask(plan, gettext("When shall I remind you?"), toolbox)
    if is_understood(phrase, read.language):
        plan.earlier = phrase
    return _ask(plan, gettext(UNCLEAR), toolbox)


def waiting_for(message: Message) -> UntimedCall | None:
    """The plan whose time Kith has just asked for."""
    before = said_before(message)
    asked = ToolCall.objects.filter(reply=before, name=ASK_WHEN).first() if before else None
    return UntimedCall.model_validate(asked.arguments) if asked else None


def _names_the_past(read: Reading) -> bool:
    """As its time, and not in what it is about: “yesterday at 4”."""
    subjects = read.tagged(Tag.ABOUT, *TELLING)
    for part in read.own(Tag.PAST):
        is_in_subject = any(part.overlaps(subject) for subject in subjects)
        if not is_in_subject:
            return True
    return False


def _names_another_zone(read: Reading, at: datetime) -> bool:
    """As in “3pm New York time”. A place in what the reminder is about says nothing of its time."""
    if not read.about:
        return False
    beside = read.text
    for part in read.tagged(Tag.ABOUT, *TELLING):
        beside = beside.replace(part.text, " ")
    # The reader may take the word right after the time for part of the subject.
    for part in read.own(Tag.AHEAD):
        beside += " ".join([" ", *read.text[part.end :].split()[:1]])
    return any(at.astimezone(zone).utcoffset() != at.utcoffset() for zone in zones_named_in(beside))


def _ask(plan: UntimedCall, question: str, toolbox: Toolbox) -> str:
    toolbox.note(ASK_WHEN, **plan.model_dump())
    return question
