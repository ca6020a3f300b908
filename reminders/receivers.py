from typing import Any

from django.dispatch import receiver

from core.signals import lost_a_source
from reminders import appointments
from reminders.models import Reminder
from ucm.models import UserFact
from ucm.signals import fact_replaced


@receiver(fact_replaced)
def move_reminders_with_their_appointment(fact: UserFact, successor: UserFact, **kwargs: Any) -> None:
    for reminder in appointments.reminders_of([fact]).values():
        appointments.follow(reminder, successor)


@receiver(lost_a_source, sender=Reminder)
def move_reminder_back(item: Reminder, **kwargs: Any) -> None:
    """The news that its appointment had moved was undone or forgotten."""
    facts = [source.origin for source in item.sources.all() if isinstance(source.origin, UserFact)]
    if facts and item.status == Reminder.Status.PENDING:
        appointments.follow(item, facts[-1])
