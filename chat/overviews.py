"""“What do you know about me?” and “What's on next week?” are answered from the pages of those names, not by search."""

from datetime import timedelta

from django.db.models import prefetch_related_objects
from django.utils import timezone

from chat import about
from core.models import Message, Passage
from core.talk import reading
from engines.reader import Request
from engines.text.dates import find_period
from engines.text.times import Days, days_of
from reminders import wording
from reminders.models import Reminder
from ucm import agenda
from ucm.models import UserFact

MAX_FACTS, MAX_REMINDERS = 80, 8
UNLESS_A_TIME_IS_NAMED = timedelta(days=60)


def facts_for(message: Message) -> list[Passage]:
    """Nothing for any other message."""
    request, facts = reading.request_in(message), []
    applying = UserFact.objects.within(message.project)
    if request == Request.PROFILE:
        facts = about.one_from_each(about.sections(message.user, applying))[:MAX_FACTS]
    elif request == Request.AGENDA:
        events = agenda.coming_up(message.user, applying, _days_asked(message))
        facts = [event.fact for event in events[:MAX_FACTS]]
    prefetch_related_objects(facts, "passages")
    passages: list[Passage] = []
    for fact in facts:
        passages.extend(fact.passages.all())
    return passages


def note_for(message: Message) -> str:
    """What the model must know besides those facts."""
    request = reading.request_in(message)
    if request == Request.AGENDA:
        return _agenda_note(message)
    if request != Request.PROFILE:
        return ""
    # One fact shows that there are some, and sorting thousands into sections takes a second.
    one_fact = UserFact.objects.filter(user=message.user).within(message.project).active().values("pk")[:1]
    sections = about.sections(message.user, UserFact.objects.filter(pk__in=one_fact))
    if not sections:
        return "You know nothing about them yet. Say so, and invite them to tell you."
    note = "Tell them what you know about them, from these notes."
    for section in sections:
        if section.title == about.INTERESTS:
            interests = ", ".join(line.text for line in section.lines[:5])
            return f"They often talk about {interests}. {note}"
    return note


def _agenda_note(message: Message) -> str:
    first, last = _days_asked(message)
    with timezone.override(message.user.profile.zone):
        due = Reminder.objects.filter(user=message.user, at__date__range=(first, last)).pending()
        lines = [wording.line_for(reminder) for reminder in due.select_related("user__profile")[:MAX_REMINDERS]]
    if lines:
        return f"Their reminders for then: {'; '.join(lines)}."
    return "" if facts_for(message) else f"You know of nothing planned from {first:%A %-d %B} to {last:%A %-d %B}."


def _days_asked(message: Message) -> Days:
    read, today = reading.skim(message.text), timezone.localdate(timezone=message.user.profile.zone)
    days = days_of(read.when, read.language, today, is_ahead=True) if read.when else None
    if days is None and (period := find_period(message.text, today)) and period.last >= today:
        days = period.first, period.last
    return (max(days[0], today), days[1]) if days else (today, today + UNLESS_A_TIME_IS_NAMED)
