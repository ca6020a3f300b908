"""Settings, projects and conversations: in an archive, and as they arrive from other assistants."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

from django.apps import apps
from django.contrib.contenttypes.models import ContentType
from django.db.models import OuterRef, Q, QuerySet, Subquery
from django.utils.text import slugify

from core.models import (
    Conversation,
    Derived,
    ForgetChoice,
    Message,
    Passage,
    Profile,
    Project,
    Recollection,
    Source,
    Summary,
    ToolCall,
    User,
)
from core.search.indexing import index, think_ahead_about
from core.talk.titles import title_from, titles_from
from core.transfer.ledger import Ledger
from core.transfer.tables import Part, Table, always
from engines.text.cleaning import clip


@dataclass(frozen=True)
class Line:
    class Former(NamedTuple):
        """The id that release 0.1.0 gave it, and whether that release could not read its date."""

        external_id: str
        is_misdated: bool

    external_id: str
    role: str
    text: str
    at: datetime
    speaker: str = ""
    former: Former | None = None


@dataclass(frozen=True)
class Thread:
    """A conversation held elsewhere."""

    session_id: str
    title: str
    lines: Sequence[Line]
    may_learn: bool = True
    is_continued: bool = False


def add_threads(ledger: Ledger, threads: Sequence[Thread]) -> list[Message]:
    """Store and index what is new, and return the person's own words that may be learned from."""
    user = ledger.user
    lines: list[Line] = []
    for thread in threads:
        lines += thread.lines
    _take_over_former(ledger, lines)
    external_ids = [line.external_id for line in lines]
    stored = dict(_with_ids(user, external_ids).values_list("external_id", "pk"))
    ledger.lean_on(Message, stored.values())
    new = _new_lines(threads, set(stored))
    think_ahead_about(line.text for _, line in new)
    conversations = _conversations(ledger, threads)
    messages, own_words = [], []
    for thread, line in new:
        # Learning is switched on when it starts, and never for another assistant's words.
        message = Message(user=user, conversation=conversations[thread.session_id], learn=False)
        message.external_id, message.role, message.speaker = line.external_id, line.role, line.speaker
        message.text, message.at = line.text, line.at
        message.project_id = message.conversation.project_id
        messages.append(message)
        if thread.may_learn and line.role == Message.Role.USER:
            own_words.append(message)
    ledger.added(Message.objects.bulk_create(messages))
    ledger.found(Message, len(lines) - len(messages))
    # Forgetting a fact also withholds the replies to its message, so they must point at it.
    asked = Message.objects.by_person().filter(conversation=OuterRef("conversation"), pk__lt=OuterRef("pk"))
    reply_ids = [message.pk for message in messages if message.role == Message.Role.ASSISTANT]
    replies = Message.objects.filter(pk__in=reply_ids)
    replies.update(reply_to=Subquery(asked.order_by("-pk").values("pk")[:1]))
    index(user, messages)
    return own_words


def _new_lines(threads: Sequence[Thread], known_ids: set[str]) -> list[tuple[Thread, Line]]:
    new: dict[str, tuple[Thread, Line]] = {}
    for thread in threads:
        for line in thread.lines:
            if line.external_id not in known_ids:
                new.setdefault(line.external_id, (thread, line))
    return list(new.values())


def _with_ids(user: User, external_ids: Sequence[str]) -> QuerySet[Message]:
    # The exclusion lets PostgreSQL use the partial index.
    return Message.objects.filter(user=user, external_id__in=external_ids).exclude(external_id="").order_by()


def _take_over_former(ledger: Ledger, lines: Sequence[Line]) -> None:
    """Of the entries with the same words, that release kept one. It becomes the first that it can have been."""
    formers, former_ids, new_ids = [], [], []
    for line in lines:
        if line.former:
            formers.append((line, line.former))
            former_ids.append(line.former.external_id)
            new_ids.append(line.external_id)
    stored = {message.external_id: message for message in _with_ids(ledger.user, former_ids)}
    if not stored:
        return
    taken = set(_with_ids(ledger.user, new_ids).values_list("external_id", flat=True))
    changed = []
    for line, former in formers:
        message = stored.get(former.external_id)
        if message and line.external_id not in taken and (former.is_misdated or message.at == line.at):
            taken.add(line.external_id)
            changed.append(stored.pop(former.external_id))
            ledger.change(message, counted=False, external_id=line.external_id, at=line.at)
    index(ledger.user, changed)


def _conversations(ledger: Ledger, threads: Sequence[Thread]) -> dict[str, Conversation]:
    session_ids, untitled = [], []
    for thread in threads:
        session_ids.append(thread.session_id)
        if not clip(thread.title, 200):
            untitled.append(thread.lines[0].text)
    rows = Conversation.objects.filter(user=ledger.user, session_id__in=session_ids)
    found = {row.session_id: row for row in rows}
    if untitled:
        titles_from(tuple(untitled))
    new: dict[str, Conversation] = {}
    met_again = set()
    for thread in threads:
        latest = max(line.at for line in thread.lines)
        if row := found.get(thread.session_id):
            ledger.change(row, counted=False, updated_at=max(row.updated_at, latest))
            if not thread.is_continued:
                met_again.add(row.pk)
        else:
            title = clip(thread.title, 200) or title_from(thread.lines[0].text)
            row = Conversation(user=ledger.user, session_id=thread.session_id, title=title, updated_at=latest)
            new.setdefault(thread.session_id, row)
    ledger.lean_on(Conversation, [row.pk for row in found.values()])
    ledger.added(Conversation.objects.bulk_create(new.values()))
    if met_again:
        ledger.found(Conversation, len(met_again - ledger.made_earlier(Conversation)))
    return found | new


def page_name(folder: str, number: int, title: str) -> str:
    return f"{folder}/{number:04}-{slugify(title, allow_unicode=True)[:50]}".rstrip("-") + ".md"


def _pages(user: User) -> Iterator[tuple[str, str]]:
    for number, conversation in enumerate(Conversation.objects.filter(user=user).order_by("pk").iterator(), 1):
        blocks = [f"# {conversation}"]
        for message in conversation.messages.all():
            who = message.speaker or (user.username if message.role == Message.Role.USER else "Companion")
            blocks += [f"**{who}**, {message.at.astimezone(user.profile.zone):%Y-%m-%d %H:%M}", message.text]
        yield page_name("conversations", number, conversation.title), "\n\n".join(blocks)


def _keep_trust(profile: Profile) -> None:
    """Only the installation's owner decides how far agents may go."""
    if not profile.user.is_superuser:
        current = Profile.objects.get(user=profile.user_id)
        profile.trust_level, profile.autonomy_mode = current.trust_level, current.autonomy_mode


def _settle(message: Message) -> None:
    if message.status == Message.Status.WRITING:
        message.status = Message.Status.STOPPED


def _check_arguments(call: ToolCall) -> None:
    if not isinstance(call.arguments, dict):
        raise ValueError("no object")


def _sources_of(user: User) -> Q:
    found = Q(pk__in=[])
    for model in apps.get_models():
        if issubclass(model, Derived):
            own = model._base_manager.filter(user=user).values("pk")
            found |= Q(content_type=ContentType.objects.get_for_model(model), object_id__in=own)
    return found


def _find_passages(ledger: Ledger) -> None:
    """The index is not carried, so what a reply recalled is found again by its place in its file or message."""
    rows = list(Recollection.objects.filter(pk__in=ledger.made_earlier(Recollection)).select_related("reply"))
    recalled_ids = {row.object_id for row in rows}
    own = Passage.objects.filter(user=ledger.user, object_id__in=recalled_ids).order_by("pk")
    passages = defaultdict(list)
    for passage in own.only("content_type", "object_id", "at"):
        passages[passage.content_type_id, passage.object_id].append(passage)
    for row in rows:
        found = passages[row.content_type_id, row.object_id]
        if len(found) == 1:
            row.passage = found[0]
        elif row.place is not None and row.place < len(found) and found[0].at <= row.reply.at:  # Not changed since.
            row.passage = found[row.place]
    Recollection.objects.bulk_update(rows, ["passage"], batch_size=1000)


PART = Part(
    [
        # Agreeing to a model's host holds for one installation only.
        Table("profile", Profile, omit=["welcomed", "agreed_host"], gives_way=always, adjust=_keep_trust),
        Table("projects", Project, lambda row: row.name.lower()),
        Table("conversations", Conversation, lambda row: row.session_id, omit=["history_from"]),
        Table(
            "messages",
            Message,
            lambda row: row.external_id or (row.conversation_id, row.role, row.at.timestamp()),
            omit=["request_id", "is_waiting", "request"],
            adjust=_settle,
        ),
        Table("summaries", Summary, lambda row: (row.conversation_id, row.at.timestamp())),
        Table("tool-calls", ToolCall, lambda row: (row.message_id, row.name, row.result), adjust=_check_arguments),
    ],
    _pages,
)
# These point into every app, so they come last.
POINTERS = Part(
    [
        Table(
            "sources",
            Source,
            lambda row: (row.content_type_id, row.object_id, row.message_id, row.origin_type_id, row.origin_id),
            owned_by=_sources_of,
            part_of="item",
        ),
        Table(
            "recollections",
            Recollection,
            lambda row: (row.reply_id, row.content_type_id, row.object_id),
            omit=["passage"],
            owned_by=lambda user: Q(reply__user=user),
            part_of="reply",
        ),
        Table(
            "forget-choices",
            ForgetChoice,
            lambda row: (row.reply_id, row.content_type_id, row.object_id),
            part_of="reply",
        ),
    ],
    lambda user: iter(()),
    _find_passages,
)
