from collections.abc import Iterator
from functools import partial

from django.db.models import QuerySet
from django.utils import timezone

from core import audit
from core.access import consent
from core.background import agents, jobs
from core.models import Message, Profile, User
from curiosity import asking, pacing, questions, steps, variants
from curiosity.models import Preferences, Question
from curiosity.research import research

jobs.handles("explore")(steps.advance)
jobs.handles("variant")(variants.propose)


@agents.register("curiosity", minutes=30, uses_model=True)
def ask_questions(people: QuerySet[User], force: bool) -> Iterator[agents.Visit]:
    """Asks a thoughtful question while you are away, and expires those that are a week old."""
    audit.record("curiosity_service_started", None, actor="curiosity-service")
    week_old = Question.objects.filter(user__in=people, asked_at__lt=timezone.now() - questions.LIFETIME)
    questions.expire(week_old, actor="curiosity-service")
    for user in pacing.with_pacing(people):
        yield user, pacing.reason_for_silence(user, invited=force) or partial(asking.ask, user, invited=force)


@agents.register(questions.WATCHER, minutes=5)
def watch_answers(people: QuerySet[User], force: bool) -> Iterator[agents.Visit]:
    """Marks a question as answered once a message replies to it."""
    for question in Question.objects.filter(user__in=people, status=Question.Status.ANSWERED, answer=None):
        questions.reopen(question, actor=questions.WATCHER)  # Its answer was deleted.
    replies = list(questions.replies_to_count().filter(user__in=people))
    for user in people:
        own = [reply for reply in replies if reply.user_id == user.pk]
        yield user, partial(_count_answers, own) if own else "No new answers."


@agents.register("curiosity-researcher", minutes=60, uses_model=True)
def research_questions(people: QuerySet[User], force: bool) -> Iterator[agents.Visit]:
    """Gathers what is known around a pending question, as notes for its answer."""
    waiting = Question.objects.pending().filter(user__in=people, note=None)
    most_urgent = {}
    for first in waiting.order_by("user", "-priority", "pk").distinct("user"):
        most_urgent[first.user_id] = first
    for user in pacing.with_pacing(people):
        if Preferences.of(user).research_mode == Preferences.Research.OFF or not user.profile.questions:
            yield user, "Research is switched off."
        elif user.profile.autonomy_mode == Profile.Autonomy.OFF and not force:
            yield user, "Agents act only when asked."
        elif not consent.may_share(user.profile):
            yield user, "The model's host has not been agreed to."
        elif question := most_urgent.get(user.pk):
            yield user, partial(research, question)
        else:
            yield user, "No question needs research."


@jobs.handles("ask")
def ask_now(user_id: int) -> jobs.Store:
    """“Ask me something”. It is a job so that it need not wait for the agent to go through everyone else."""
    user = User.objects.get(pk=user_id)
    draft = asking.compose(user)
    return lambda: agents.note_outcome("curiosity", user, asking.pose(user, draft))


def _count_answers(replies: list[Message]) -> str:
    return f"Marked as answered: {sum(map(questions.count_answer, replies))}."
