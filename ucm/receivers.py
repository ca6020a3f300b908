from collections.abc import Sequence
from typing import Any

from django.dispatch import receiver

from core.models import Reason
from core.signals import about_to_be_forgotten
from ucm import history
from ucm.models import Mention, Person, UserFact
from ucm.people import entries, forgetting


@receiver(about_to_be_forgotten, sender=UserFact)
def erase_traces_of_facts(items: Sequence[UserFact], reason: Reason, **kwargs: Any) -> None:
    history.erase_traces(items, reason)


@receiver(about_to_be_forgotten, sender=Person)
def forget_all_about_people(items: Sequence[Person], reason: Reason, **kwargs: Any) -> None:
    if reason != Reason.CONSEQUENCE:
        for person in items:
            forgetting.forget_all_about(person)


@receiver(about_to_be_forgotten, sender=Mention)
def take_mentions_from_their_people(items: Sequence[Mention], **kwargs: Any) -> None:
    entries.remove(items)
