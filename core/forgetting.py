"""The one way to delete anything remembered. It reaches every app through their sources."""

from collections import defaultdict
from collections.abc import Iterable

from django.contrib.contenttypes.models import ContentType
from django.db import DEFAULT_DB_ALIAS, transaction
from django.db.models import Q, QuerySet
from django.db.models.deletion import Collector

from core import audit
from core.db.locks import lock_until_commit
from core.models import Conversation, Derived, Message, Owned, Passage, Searchable, Source, User
from core.models.conversations import title_from


def hold_memory(user_id: int) -> None:
    """Keep other changes to this person's memory waiting until the transaction ends.

    Whoever stores something derived takes this first and then checks that its sources still exist.
    """
    lock_until_commit(f"memory:{user_id}")


def still_stand(items: Iterable[Owned]) -> bool:
    """Whether none of these has been deleted or withheld since it was read."""
    for model, ids in _ids_by_model(list(items)).items():
        rows = Message.objects.usable() if model is Message else model._default_manager.all()
        if rows.filter(pk__in=ids).count() < len(set(ids)):
            return False
    return True


@transaction.atomic
def forget(user: User, items: Iterable[Owned]) -> None:
    """Delete `items`, and whatever cannot stand without them."""
    hold_memory(user.pk)
    pending = list(items)
    for item in pending:
        audit.record("forgotten", user, actor="person", model=item._meta.label_lower, id=item.pk)
    _delete_all(pending, on_request=True)


@transaction.atomic
def take_back(user: User, items: Iterable[Owned]) -> None:
    """Delete `items` as if they had never arrived: what they replaced stands again."""
    hold_memory(user.pk)
    _delete_all(list(items))


@transaction.atomic
def unlearn(message: Message) -> None:
    """Take back the facts that were learned from a message, and leave it free to be read again."""
    hold_memory(message.user_id)
    for item in resting_on(Q(message=message)):
        if isinstance(item, Searchable) and not item.needs_every_source:
            item.sources.filter(message=message).delete()
            if not (item.by_hand or item.sources.exists()):
                _delete_all([item])


def withhold(messages: QuerySet[Message]) -> None:
    """Leave messages visible, but out of search, learning and prompts, along with text generated from them."""
    ids = list(messages.values_list("pk", flat=True))
    Message.objects.filter(pk__in=ids).update(withheld=True)
    # A title that was shortened or imported may hold their first words too.
    named = Message.objects.filter(pk__in=ids).values_list("conversation", "conversation__title", "text")
    for pk, title, text in named:
        if title_from(text, 500).startswith(title.rstrip("…")):
            Conversation.objects.filter(pk=pk).update(title="")
    Passage.objects.filter(content_type=ContentType.objects.get_for_model(Message), object_id__in=ids).delete()
    _delete_all([item for item in resting_on(Q(message__in=ids)) if item.needs_every_source])


def outdate_notes_on(memory: Derived, messages: QuerySet[Message]) -> None:
    """Generated text quotes what is no longer true. What search could bring back goes; the rest decides for itself."""
    resting = Q(message__in=messages) | Q(pk__in=memory.dependants())
    _delete_all([item for item in resting_on(resting) if item.needs_every_source and isinstance(item, Searchable)])
    for item in resting_on(resting):
        if item.needs_every_source:
            item.after_losing_source()


def _delete_all(pending: list[Owned], on_request: bool = False) -> None:
    while pending:
        pending, on_request = _delete(pending, on_request), False


def _delete(items: list[Owned], on_request: bool) -> list[Owned]:
    """Delete one generation, and return the next."""
    for item in items:
        item.before_forgetting(on_request=on_request)
    collector = Collector(DEFAULT_DB_ALIAS)
    for model, ids in _ids_by_model(items).items():
        collector.collect(list(model._base_manager.filter(pk__in=ids)))
    doomed = [item for group in collector.data.values() for item in group if isinstance(item, Owned)]
    lost = Q(pk__in=[])
    for model, ids in _ids_by_model(doomed).items():
        kind = ContentType.objects.get_for_model(model)
        lost |= Q(message__in=ids) if model is Message else Q(origin_type=kind, origin_id__in=ids)
    dependants = resting_on(lost) - set(doomed)
    following = [other for item in doomed for other in item.forgotten_with()]
    Source.objects.filter(lost).delete()
    collector.delete()  # type: ignore[attr-defined,unused-ignore]
    for dependant in dependants:
        if dependant.needs_every_source or not (dependant.by_hand or dependant.sources.exists()):
            following.append(dependant)
        else:
            dependant.after_losing_source()
    return following


def resting_on(sources: Q) -> set[Derived]:
    return {source.item for source in Source.objects.filter(sources).prefetch_related("item") if source.item}


def _ids_by_model(items: list[Owned]) -> dict[type[Owned], list[int]]:
    groups = defaultdict(list)
    for item in items:
        groups[type(item)].append(item.pk)
    return groups
