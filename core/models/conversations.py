import uuid
from typing import Self

from django.contrib.contenttypes.fields import GenericForeignKey
from django.contrib.contenttypes.models import ContentType
from django.db import models
from django.db.models import Q
from django.urls import reverse
from django.utils import timezone

from core.models.accounts import Owned
from core.models.projects import Project
from core.models.search import Entry, Kind, Passage, Searchable
from engines.text.cleaning import clip


def new_session_id() -> str:
    return uuid.uuid4().hex


class Conversation(Owned):
    session_id = models.CharField(max_length=255, default=new_session_id, editable=False)
    title = models.CharField(max_length=200, blank=True)
    project = models.ForeignKey(Project, models.CASCADE, null=True, blank=True, related_name="conversations")
    off_record = models.BooleanField("off the record", default=False, editable=False)
    # Prompts replay the history from this message on. It moves in large steps, to keep the prompt cached.
    history_from = models.PositiveBigIntegerField(default=0, editable=False)
    updated_at = models.DateTimeField(default=timezone.now, editable=False)

    class Meta:
        ordering = ["-updated_at", "-pk"]
        constraints = [models.UniqueConstraint(fields=["user", "session_id"], name="one_conversation_per_session")]
        indexes = [models.Index(fields=["user", "-updated_at"])]

    def __str__(self) -> str:
        return self.title or "New conversation"

    def get_absolute_url(self) -> str:
        return reverse("chat:conversation", args=[self.pk])


class MessageQuerySet(models.QuerySet["Message"]):
    def usable(self) -> Self:
        """Those that may go into a prompt."""
        return self.filter(withheld=False, status__in=[Message.Status.DONE, Message.Status.STOPPED])

    def learnable(self) -> Self:
        return self.usable().filter(learn=True, conversation__off_record=False)

    def by_person(self) -> Self:
        return self.filter(role=Message.Role.USER)


class Message(Searchable):
    class Role(models.TextChoices):
        USER = "user"
        ASSISTANT = "assistant"
        SYSTEM = "system"  # What Kith says unprompted, such as a question.

    class Status(models.TextChoices):
        WRITING = "writing"
        DONE = "done"
        STOPPED = "stopped"
        FAILED = "failed"

    class Rating(models.IntegerChoices):
        DOWN = -1
        NONE = 0
        UP = 1

    conversation = models.ForeignKey(Conversation, models.CASCADE, related_name="messages")
    # The project that was open when this was said, which the conversation may since have left.
    project = models.ForeignKey(Project, models.CASCADE, null=True, blank=True, related_name="+")
    role = models.CharField(max_length=10, choices=Role)
    speaker = models.CharField(max_length=100, blank=True)
    text = models.TextField(blank=True)
    at = models.DateTimeField(default=timezone.now)
    reply_to = models.ForeignKey("self", models.SET_NULL, null=True, blank=True, related_name="replies")
    external_id = models.CharField(max_length=255, blank=True)
    request_id = models.CharField(max_length=255, blank=True)
    status = models.CharField(max_length=10, choices=Status, default=Status.DONE)
    # A reply that has not begun, since others are ahead of it.
    is_waiting = models.BooleanField(default=False, editable=False)
    note = models.TextField(blank=True, help_text="What Kith is doing for this reply, or why it failed.")
    rating = models.SmallIntegerField(choices=Rating, default=Rating.NONE)
    # What it asks of Kith, as that was settled when it was said. Empty for a message that was recorded from elsewhere.
    request = models.CharField(max_length=20, blank=True, editable=False)
    learn = models.BooleanField(default=True)
    withheld = models.BooleanField(
        default=False,
        help_text="It held something that was forgotten, so it is not searched, learned or sent.",
    )
    outdated = models.BooleanField(default=False, help_text="It states something that is no longer true.")
    is_cut = models.BooleanField("cut short", default=False, help_text="The model reached its limit for one reply.")
    used_documents = models.BooleanField("drew on project files", default=False)

    objects = MessageQuerySet.as_manager()

    class Meta:
        ordering = ["pk"]
        constraints = [
            models.UniqueConstraint(
                fields=["user", "external_id"],
                condition=~Q(external_id=""),
                name="one_message_per_external_id",
            ),
            models.UniqueConstraint(
                fields=["user", "request_id"], condition=~Q(request_id=""), name="one_message_per_request"
            ),
        ]
        indexes = [
            models.Index(fields=["user", "-at"]),
            models.Index(fields=["conversation", "id"]),
            models.Index(fields=["at"], condition=Q(status="writing"), name="replies_being_written"),
        ]

    def __str__(self) -> str:
        return clip(self.text, 80)

    def get_absolute_url(self) -> str:
        return f"{reverse('chat:conversation', args=[self.conversation_id])}?at={self.pk}#message-{self.pk}"

    def entries(self) -> list[Entry]:
        if self.withheld or self.conversation.off_record or self.status in ("writing", "failed"):
            return []
        speaker = self.speaker or (self.Role.USER if self.role == self.Role.USER else self.Role.ASSISTANT)
        return [Entry(Kind.MESSAGE, self.text, self.at, self.project_id, self.conversation_id, speaker)]

    def prompted_by(self) -> "Message | None":
        """What this answers: the message chosen for it, or else the companion's just before."""
        earlier = self.conversation.messages.filter(pk__lt=self.pk)
        found = self.reply_to or earlier.exclude(role=self.Role.SYSTEM).last()
        return found if found and found.role != self.Role.USER and not found.withheld else None


class Recollection(models.Model):
    """Something that was recalled into the prompt of a reply."""

    reply = models.ForeignKey(Message, models.CASCADE, related_name="recalled")
    content_type = models.ForeignKey(ContentType, models.CASCADE, related_name="+", db_index=False)
    object_id = models.PositiveBigIntegerField()
    item = GenericForeignKey()
    # Empty once the item has changed, which takes it out of the replayed history.
    passage = models.ForeignKey(Passage, models.SET_NULL, null=True, related_name="+")
    # Which of the item's passages that is, counted from 0. An archive carries this in its place.
    place = models.PositiveIntegerField(null=True)

    class Meta:
        ordering = ["pk"]
        indexes = [models.Index(fields=["content_type", "object_id"])]

    def __str__(self) -> str:
        return f"Recollection {self.pk}"
