"""What becomes of a question. Only a reply to it answers one."""

from datetime import timedelta
from functools import partial

from django.db.models import Q, QuerySet
from django.utils import timezone

from core import audit, forgetting
from core.errors import InvalidError
from core.memory_lock import change_memories, changes_memory
from core.models import AuditEvent, Job, Message, User
from core.search import meaning
from core.talk import conversations
from curiosity import templates
from curiosity.models import Preferences, Question
from engines.text.cleaning import storable
from engines.text.terms import content_words

Status = Question.Status

LIFETIME = timedelta(days=7)
WATCHER = "curiosity-answer-watcher"
# See `seems_to_answer`.
ON_THE_SUBJECT, BARE_ANSWER_WORDS = 0.2, 2


def replies_to_count() -> QuerySet[Message]:
    """Replies to questions that are not yet marked as answered. A late one counts too."""
    unanswered = Q(reply_to__question__isnull=False) & ~Q(reply_to__question__status=Status.ANSWERED)
    return Message.objects.by_person().filter(unanswered, conversation__off_record=False)


@changes_memory
def count_answer(reply: Message) -> bool:
    if reply.reply_to_id is None or not replies_to_count().filter(pk=reply.pk).exists():
        return False
    question = Question.objects.get(message=reply.reply_to_id)
    question.answer = reply
    _set_status(question, Status.ANSWERED, actor=WATCHER)
    return True


def seems_to_answer(text: str, question: Question) -> bool:
    """For a question that the page selected by itself, where the person may well be writing of something else."""
    asked_about = [question.text, *question.sources.exclude(quote="").values_list("quote", flat=True)]
    if meaning.closest(text, asked_about) >= ON_THE_SUBJECT:
        return True
    # “My grandmother” or “not really” has too few words to be close to anything, and says nothing by itself.
    return len(content_words(text)) <= BARE_ANSWER_WORDS and "?" not in text


@changes_memory
def link(reply: Message, question: Question) -> None:
    """“It answers the question”, said of a message that was not counted."""
    reply.reply_to = question.message
    reply.save(update_fields=["reply_to"])
    forgetting.unlearn(reply)
    conversations.queue_learning(reply.user, [reply], Job.Priority.JUST_SAID)
    count_answer(reply)


@changes_memory
def unlink(reply: Message) -> None:
    """“Not an answer”: reopen the question, and learn from the reply again as if it stood alone."""
    question = Question.objects.filter(message=reply.reply_to_id or 0).first()
    if question is None:
        return
    reply.reply_to = None
    reply.save(update_fields=["reply_to"])
    forgetting.unlearn(reply)
    conversations.queue_learning(reply.user, [reply], Job.Priority.JUST_SAID)
    if question.answer_id == reply.pk:
        reopen(question)
        if other := replies_to_count().filter(reply_to=question.message_id).first():
            count_answer(other)


@changes_memory
def reopen(question: Question, actor: str = "person") -> None:
    question.answer = None
    _set_status(question, Status.PENDING, actor)


@changes_memory
def dismiss(question: Question) -> None:
    if question.status in (Status.PENDING, Status.EXPIRED):
        _set_status(question, Status.DISMISSED)


def expire(questions: QuerySet[Question], actor: str = "person") -> int:
    """Those that are still pending, in a number of queries that does not depend on how many they are."""
    pending = questions.filter(status=Status.PENDING)
    people = _owners(pending)
    return change_memories(people, partial(_expire, pending.filter(user__in=people), actor))


def _expire(pending: QuerySet[Question], actor: str) -> int:
    due = list(pending.all())
    ids = [question.pk for question in due]
    template_ids = [question.template_id for question in due]
    Question.objects.filter(pk__in=ids).update(status=Status.EXPIRED, closed_at=timezone.now())
    templates.rescore(*template_ids)
    events = []
    for question in due:
        metadata = {"questionId": question.key}
        event = AuditEvent(user_id=question.user_id, event="curiosity_question_expired", actor=actor, metadata=metadata)
        events.append(event)
    AuditEvent.objects.bulk_create(events)
    return len(due)


@changes_memory
def withdraw(question: Question) -> None:
    """Expire it because what it asks about has changed, which is not held against its template."""
    pending = Question.objects.pending().filter(pk=question.pk)
    pending.filter(vote=Message.Rating.NONE).update(template=None)
    expire(pending, actor="kith")


@changes_memory
def vote(question: Question, value: int) -> None:
    question.vote = value
    question.save(update_fields=["vote"])
    templates.rescore(question.template_id)


@changes_memory
def reword(question: Question, text: str) -> None:
    if not (text := storable(text).strip()):
        raise InvalidError("A question needs some words.")
    question.text = question.message.text = text
    question.save(update_fields=["text"])
    question.message.save(update_fields=["text"])


def mark_displayed(questions: QuerySet[Question]) -> None:
    unseen = questions.filter(displayed_at=None)
    people = _owners(unseen)
    change_memories(people, partial(unseen.filter(user__in=people).update, displayed_at=timezone.now()))


@changes_memory
def snooze(user: User, length: timedelta) -> None:
    """No length ends the snooze."""
    Preferences.objects.update_or_create(
        user=user, defaults={"snoozed_until": timezone.now() + length if length else None}
    )


def _owners(questions: QuerySet[Question]) -> set[int]:
    return set(questions.values_list("user", flat=True))


def _set_status(question: Question, status: str, actor: str = "person") -> None:
    question.status, question.closed_at = status, None if status == Status.PENDING else timezone.now()
    question.save(update_fields=["status", "closed_at", "answer"])
    templates.rescore(question.template_id)
    event = "reopened" if status == Status.PENDING else status
    audit.record(f"curiosity_question_{event}", question.user, actor=actor, questionId=question.key)
