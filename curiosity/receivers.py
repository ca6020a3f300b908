from typing import Any

from django.dispatch import receiver

from core.signals import lost_a_source
from curiosity import questions
from curiosity.models import Question


@receiver(lost_a_source, sender=Question)
def withdraw_outdated_question(item: Question, **kwargs: Any) -> None:
    """A source is no longer true. One that is deleted takes the question with it."""
    questions.withdraw(item)
