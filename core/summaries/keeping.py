"""Which messages want a summary, and which summaries stand in a prompt."""

from django.contrib.contenttypes.models import ContentType
from django.db.models import Q

from core.background import jobs
from core.forgetting import still_stand
from core.inference import llm
from core.models import Conversation, Job, Message, Project, Source, Summary
from core.models.conversations import MessageQuerySet
from core.search.indexing import index
from core.summaries import writing
from engines.llm.request import count_tokens

MAX_MESSAGES = 60


def queue(conversation: Conversation) -> None:
    jobs.enqueue("summary", conversation.user, [conversation.pk])


def summarise_next(conversation_id: int) -> jobs.Store | None:
    """The earliest stretch that has none. The rest wait behind whatever is more urgent."""
    conversation = Conversation.objects.filter(pk=conversation_id, off_record=False, user__profile__recall=True).first()
    messages = _next_stretch(conversation) if conversation else []
    if conversation is None or not messages:
        return None
    user, text = conversation.user, "\n".join(writing.summarise(conversation.user, messages))

    def store() -> None:
        if not Conversation.objects.filter(pk=conversation_id).exists():
            return
        # A message may have been forgotten or outdated while the model was writing.
        ids = [message.pk for message in messages]
        if still_stand(messages) and _unsummarised(conversation).filter(pk__in=ids).count() == len(ids):
            first = messages[0]
            summary = Summary(user=user, conversation=conversation, project=first.project, text=text, at=first.at)
            _save(summary, ids)
            jobs.enqueue("warm", user, [user.pk], Job.Priority.BULK)
        if _unsummarised(conversation).exists():
            jobs.enqueue("summary", user, [conversation_id], Job.Priority.BULK)

    return store


def leave_gap(summary: Summary) -> None:
    """One that the person had forgotten gives way to an empty one, so that its messages are not summarised again."""
    empty = Summary(user=summary.user, conversation=summary.conversation, project=summary.project, at=summary.at)
    usable = Message.objects.usable().filter(pk__in=summary.sources.values("message"))
    if ids := list(usable.values_list("pk", flat=True)):
        _save(empty, ids)


def for_prompt(conversation: Conversation, project: Project | None) -> list[str]:
    """Sentences, in order: the opening, which says what it is all about, and as many of the latest as fit."""
    if not conversation.history_from or not conversation.user.profile.recall:
        return []
    summaries = conversation.summaries.filter(Q(project=None) | Q(project=project)).exclude(text="")
    texts = list(summaries.values_list("text", flat=True))
    chosen, room = set(), llm.profile().summary_tokens
    for place in [0, *range(len(texts) - 1, 0, -1)][: len(texts)]:
        room -= count_tokens(texts[place])
        if room < 0:
            break
        chosen.add(place)
    lines = []
    for place in sorted(chosen):
        lines += texts[place].splitlines()
    return lines


def _unsummarised(conversation: Conversation) -> MessageQuerySet:
    kind = ContentType.objects.get_for_model(Summary)
    covered = Source.objects.filter(content_type=kind, object_id__in=conversation.summaries.values("pk"))
    trimmed = conversation.messages.usable().filter(pk__lt=conversation.history_from, outdated=False)
    return trimmed.exclude(role=Message.Role.SYSTEM).exclude(pk__in=covered.values("message"))


def _next_stretch(conversation: Conversation) -> list[Message]:
    """As much as the model can read at once, all from one project."""
    stretch: list[Message] = []
    room = llm.background_profile().context // 2
    for message in _unsummarised(conversation)[:MAX_MESSAGES]:
        room -= count_tokens(message.text[: writing.MESSAGE_LENGTH])
        if stretch and (room < 0 or message.project_id != stretch[0].project_id):
            break
        stretch.append(message)
    return stretch


def _save(summary: Summary, message_ids: list[int]) -> None:
    summary.save()
    Source.objects.bulk_create(Source(item=summary, message_id=pk) for pk in message_ids)
    index(summary.user, [summary])
