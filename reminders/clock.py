"""Puts reminders in the chat as they fall due. Any number of processes may do so at once."""

from contextlib import suppress
from datetime import timedelta

from django.utils import timezone, translation

from core.background import jobs
from core.errors import NotFoundError
from core.memory_lock import changes_memory
from core.models import Job
from core.talk import conversations
from reminders import scheduling, wording
from reminders.models import Arrival, Reminder

LATE_AFTER = timedelta(minutes=1)
# The chat answers a reminder that carries a request.
ANSWER_JOB = "reminder-request"


def tick() -> None:
    for reminder in Reminder.objects.due():
        with suppress(NotFoundError):  # It was deleted just now.
            _arrive(reminder)


@changes_memory
def _arrive(reminder: Reminder) -> None:
    """The message and the reminder's next time commit together, so that it comes exactly once."""
    now = timezone.now()
    if reminder.status != Reminder.Status.PENDING or reminder.at > now:
        return
    with translation.override(reminder.language):
        *notices, text = wording.on_arrival(reminder, is_late=now - reminder.at > LATE_AFTER)
    for notice in notices:
        conversations.announce(reminder.user, notice)
    message = conversations.announce(reminder.user, text, goes_out=not reminder.is_request)
    Arrival.objects.create(user=reminder.user, reminder=reminder, message=message)
    if reminder.is_request:
        jobs.enqueue(ANSWER_JOB, reminder.user, [message.pk], Job.Priority.JUST_SAID)
    if reminder.repeats:
        reminder.at = scheduling.next_repeat(reminder, now)
    else:
        reminder.status = Reminder.Status.DELIVERED
    reminder.save(update_fields=["at", "status"])
