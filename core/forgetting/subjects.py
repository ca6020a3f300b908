"""Forgetting a subject. The chat, the admin, the command, the API and MCP all end here."""

from collections.abc import Collection, Sequence
from functools import partial
from typing import Self

from django.db.models import Q

from core import audit
from core.errors import NotFoundError
from core.forgetting import plans, traces
from core.forgetting.finding import find
from core.forgetting.holders import key_of, kind_of, rows_named
from core.forgetting.rows import drop_quotes, forget, resting_on, withhold
from core.memory_lock import changes_memory
from core.models import Conversation, Message, Owned, Reason, User
from core.schemas import Shape, Success
from engines.text.cleaning import clip


class FoundOut(Shape):
    id: str
    kind: str
    text: str

    @classmethod
    def of(cls, item: Owned) -> Self:
        text = item.text if isinstance(item, Message) else str(item)
        return cls(id=key_of(item), kind=kind_of(item), text=clip(text, 1000))


class Forgetting(Success):
    found: list[FoundOut]
    related: list[FoundOut]
    files: list[str]
    plan: plans.Plan
    forgotten: int


def forget_subject(
    user: User, about: str, *, confirm: bool = False, ids: Sequence[str] | None = None, delete: bool = False
) -> Forgetting:
    """Without `confirm` it only says what would go. With it, all that is found goes, or only `ids`."""
    findings = find(user, about, withheld_too=delete)
    found = [FoundOut.of(item) for item in findings.sure]
    related = [FoundOut.of(item) for item in findings.related]
    keys = [item.id for item in found]
    if ids is not None:
        keys = list(dict.fromkeys(ids))
    if ids and len(rows_named(user, keys)) < len(keys):
        raise NotFoundError("One of those ids names nothing that Kith holds, so search again and use the ids found.")
    deletion = partial(forget_chosen, user, about, keys, delete=delete)
    plan = plans.carry_out(user, deletion) if confirm else plans.preview(user, deletion)
    files = [str(file) for file in findings.files]
    return Forgetting(found=found, related=related, files=files, plan=plan, forgotten=len(keys) if confirm else 0)


@changes_memory
def forget_chosen(user: User, about: str, keys: Sequence[str], *, delete: bool = False) -> set[int]:
    """Take these rows out of search, learning and prompts, and return the messages among them.

    Other messages may be withheld for their sake, but only those that were chosen are ever deleted, with their replies.
    """
    chosen = rows_named(user, keys)
    messages = set()
    titled = []
    others = []
    for item in chosen:
        if isinstance(item, Message):
            messages.add(item.pk)
        elif isinstance(item, Conversation):
            titled.append(item.pk)
        else:
            others.append(item)

    answers = traces.answers_to(messages)
    trace = traces.Telltale(about, messages.union(*answers.values()))
    holding = traces.messages_holding(user.pk, [trace])
    withhold(Message.objects.filter(pk__in=holding))
    Conversation.objects.filter(pk__in=titled).update(title="")
    forget(user, others, Reason.PICKED)

    drop_quotes(Message.objects.filter(pk__in=holding), [about])
    if delete:
        delete_messages(user, messages)
    if chosen:
        audit.record("subject_forgotten", user, actor="person", chosen=len(chosen))
    return messages


@changes_memory
def delete_messages(user: User, ids: Collection[int]) -> None:
    """Delete messages for one subject's sake. Whatever else the person said of themselves there is kept."""
    messages = Message.objects.filter(user=user, pk__in=ids)
    for item in resting_on(Q(message__in=messages.by_person())):
        if not item.needs_every_source and not item.sources.exclude(message__in=messages).exists():
            item.by_hand = True
            item.save(update_fields=["by_hand"])
    forget(user, [*messages, *Message.objects.filter(reply_to__in=messages, role=Message.Role.ASSISTANT)])
