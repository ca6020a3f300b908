"""Storing what was said, and queueing what is to be learned from it."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from django.db.models.functions import Greatest
from django.utils import timezone

from core.background import jobs
from core.errors import InvalidError, TooLargeError
from core.inference import llm
from core.memory_lock import changes_memory
from core.models import Conversation, Job, Message, Project, User
from core.models.conversations import new_session_id
from core.search.indexing import index, think_ahead_about
from core.talk import announcements
from core.talk.titles import title_from, titles_from
from engines.text.cleaning import storable

MAX_MESSAGE = 50_000
MAX_ID = 255
# Interests are read from a conversation as a whole, once it has paused for this long.
QUIET_AFTER = timedelta(seconds=90)


@dataclass(frozen=True)
class Said:
    """A message from elsewhere, to be recorded without a reply."""

    role: str
    text: str
    at: datetime | None = None
    session_id: str | None = None
    speaker: str | None = None
    external_id: str | None = None


def checked_text(text: str) -> str:
    text = storable(text).replace("\r\n", "\n").strip()
    if not text:
        raise InvalidError("The message is empty, so write something first.")
    if len(text) > MAX_MESSAGE:
        raise TooLargeError(f"A message can hold {MAX_MESSAGE:,} characters, so shorten it or add it to a project.")
    return text


def checked_id(value: str | None) -> str:
    if value and (len(value) > MAX_ID or value != storable(value)):
        raise InvalidError(f"An id can hold up to {MAX_ID} characters, and no NUL.")
    return value or ""


@changes_memory
def open_conversation(
    user: User, session_id: str | None = None, project: Project | None = None, *, off_record: bool = False
) -> Conversation:
    """The person's conversation of that id, or a new one. A given project is opened in it."""
    conversation, created = Conversation.objects.get_or_create(
        user=user,
        session_id=checked_id(session_id) or new_session_id(),
        defaults={"project": project, "off_record": off_record},
    )
    if not created and off_record and not conversation.off_record:
        raise InvalidError("That conversation is on the record, so start a new one to speak off it.")
    if project and conversation.project != project:
        conversation.project = project
        conversation.save(update_fields=["project"])
    return conversation


@changes_memory
def touch(conversation: Conversation, text: str, at: datetime) -> None:
    """Move a conversation up the list, and name it after its first words."""
    row = Conversation.objects.filter(pk=conversation.pk)
    at = min(at, timezone.now())
    # One that is recorded long after it was held takes its place by when that was.
    row.update(updated_at=Greatest("updated_at", at) if conversation.title else at)
    if not conversation.title:
        conversation.title = title_from(text)
        row.filter(title="").update(title=conversation.title)


@changes_memory
def record(user: User, items: Sequence[Said], project: Project | None = None, *, learn: bool = True) -> list[Message]:
    """Store and index messages, skipping those whose external id is known."""
    ids = {checked_id(item.external_id) for item in items} - {""}
    known = set(Message.objects.filter(user=user, external_id__in=ids).values_list("external_id", flat=True))
    conversations: dict[str | None, Conversation] = {}
    messages = []
    for item in items:
        if item.external_id in known:
            continue
        if item.external_id:
            known.add(item.external_id)
        if item.session_id not in conversations:
            conversations[item.session_id] = open_conversation(user, item.session_id, project)
        messages.append(_message(item, conversations[item.session_id], project, learn))
    think_ahead_about(message.text for message in messages)
    openings = {}
    for message in reversed(messages):
        if not message.conversation.title:
            openings[message.conversation] = message.text
    titles_from(tuple(openings.values()))  # Ahead of `touch`.
    Message.objects.bulk_create(messages)
    for conversation in conversations.values():
        own = [message for message in messages if message.conversation == conversation]
        touch(conversation, own[0].text, max(message.at for message in own))
    index(user, messages)
    queue_learning(user, messages, Job.Priority.NORMAL)
    return messages


@changes_memory
def change(conversation: Conversation, **values: str | Project | None) -> None:
    """Rename it, or open another project in it."""
    for name, value in values.items():
        setattr(conversation, name, value)
    conversation.save(update_fields=list(values))


@changes_memory
def announce(user: User, text: str, project: Project | None = None, *, goes_out: bool = True) -> Message:
    """Say something unprompted, in the latest conversation that is on the record and of that project, or general."""
    latest = Conversation.objects.filter(user=user, project=project, off_record=False).first()
    conversation = latest or open_conversation(user, project=project)
    message = Message.objects.create(
        user=user,
        conversation=conversation,
        project=project,
        role=Message.Role.SYSTEM,
        text=text,
        learn=False,
    )
    touch(conversation, text, message.at)
    if goes_out:
        announcements.send_out(message)
    return message


def queue_learning(user: User, messages: Sequence[Message], priority: int, at: datetime | None = None) -> None:
    """Only the person's own words teach anything about them."""
    own = []
    for message in messages:
        if message.role != Message.Role.USER or not message.learn:
            continue
        if not (message.withheld or message.conversation.off_record):
            own.append(message)
    if user.profile.learns_facts:
        jobs.enqueue("facts", user, [message.pk for message in own], priority, at or _pause(user, priority))
    if user.profile.interests:
        conversation_ids = [message.conversation_id for message in own]
        jobs.enqueue(
            "interests",
            user,
            conversation_ids,
            max(priority, Job.Priority.NORMAL),
            (at or timezone.now()) + QUIET_AFTER,
        )


def _pause(user: User, priority: int) -> datetime | None:
    """If learning between two turns would slow the second, put off all that was just said, and say until when."""
    if priority != Job.Priority.JUST_SAID or not llm.learning_displaces_chat():
        return None
    pause = timezone.now() + QUIET_AFTER
    Job.objects.filter(user=user, kind="facts", priority=priority, run_at__lt=pause).update(run_at=pause)
    return pause


def _message(item: Said, conversation: Conversation, project: Project | None, learn: bool) -> Message:
    at = item.at or timezone.now()
    return Message(
        user=conversation.user,
        conversation=conversation,
        project=project,
        role=item.role,
        text=checked_text(item.text),
        at=at if timezone.is_aware(at) else at.replace(tzinfo=conversation.user.profile.zone),
        speaker=storable(item.speaker or ""),
        external_id=item.external_id or "",
        # Another assistant's words are never the companion's own.
        learn=learn and item.role == Message.Role.USER,
    )
