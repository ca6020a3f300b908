from typing import Any

from django.dispatch import receiver

from abm.persona import may_search_the_web
from core.models import User
from core.signals import lost_a_source
from curiosity import evidence, questions
from curiosity.models import Question


@receiver(lost_a_source, sender=Question)
def withdraw_outdated_question(item: Question, **kwargs: Any) -> None:
    """A source is no longer true. One that is deleted takes the question with it."""
    questions.withdraw(item)


@receiver(may_search_the_web)
def tell_of_web_research(user: User, **kwargs: Any) -> bool:
    return evidence.may_use_the_web(user)
