"""Deleting rows with whatever cannot stand without them, and withholding messages."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import partial

from django.contrib.contenttypes.models import ContentType
from django.db import DEFAULT_DB_ALIAS
from django.db.models import Q, QuerySet
from django.db.models.deletion import Collector

from core.forgetting import traces
from core.memory_lock import change_memories, change_memory, changes_memory
from core.models import AuditEvent, Conversation, Derived, Message, Owned, Passage, Reason, Searchable, Source, User
from engines.text.secret_shapes import HIDDEN
from engines.text.terms import overlap

# Rows by id, since a change that starts again must read them again.
Ids = dict[type[Owned], set[int]]


def still_stand(items: Iterable[Owned]) -> bool:
    """Whether none of these has been deleted or withheld since it was read."""
    for model, ids in _ids_of(items).items():
        rows = Message.objects.usable() if model is Message else model._default_manager.all()
        if rows.filter(pk__in=ids).count() < len(ids):
            return False
    return True


def forget(user: User, items: Iterable[Owned], reason: Reason = Reason.ASKED) -> None:
    """Delete `items`, and whatever cannot stand without them."""
    change_memory(user.pk, partial(_forget, user, _ids_of(items), reason))


def take_back(user: User, items: Iterable[Owned]) -> None:
    """Delete `items` as if they had never arrived: what they replaced stands again."""
    change_memory(user.pk, partial(_delete_all, _ids_of(items)))


@changes_memory
def unlearn(message: Message) -> None:
    """Take back the facts that were learned from a message, and leave it free to be read again."""
    for item in resting_on(Q(message=message)):
        if isinstance(item, Searchable) and not item.needs_every_source:
            item.sources.filter(message=message).delete()
            if not (item.by_hand or item.sources.exists()):
                _delete_all(_ids_of([item]))


def withhold(messages: QuerySet[Message]) -> None:
    """Leave messages visible, but out of search, learning and prompts, along with text generated from them."""
    owners = dict(messages.values_list("pk", "user"))
    if owners:
        change_memories(owners.values(), partial(_withhold, set(owners)))


def drop_quotes(messages: QuerySet[Message], forgotten: Sequence[str]) -> None:
    """Another memory from the same message stays, but may not go on quoting what was forgotten."""
    telling = []
    for pk, quote in Source.objects.filter(message__in=messages).exclude(quote="").values_list("pk", "quote"):
        if any(overlap(text, quote) for text in forgotten):
            telling.append(pk)
    Source.objects.filter(pk__in=telling).update(quote="")


@changes_memory
def outdate_notes_on(memory: Derived, messages: QuerySet[Message]) -> None:
    """Generated text quotes what is no longer true. What search could bring back goes; the rest decides for itself."""
    resting = Q(message__in=messages) | Q(pk__in=memory.dependants())
    searchable = []
    for note in resting_on(resting):
        if note.needs_every_source and isinstance(note, Searchable):
            searchable.append(note)
    _delete_all(_ids_of(searchable), withhold_replies=False)
    for item in resting_on(resting):
        if item.needs_every_source:
            item.after_losing_source()


def resting_on(sources: Q) -> set[Derived]:
    items = set()
    for source in Source.objects.filter(sources).prefetch_related("item"):
        if source.item:
            items.add(source.item)
    return items


def _forget(user: User, ids: Ids, reason: Reason) -> None:
    events = []
    for item in _read(ids):
        details = {"model": item._meta.label_lower, "id": item.pk}
        events.append(AuditEvent(user=user, event="forgotten", actor="person", metadata=details))
    AuditEvent.objects.bulk_create(events)
    _delete_all(ids, reason)


def _withhold(ids: set[int]) -> None:
    Message.objects.filter(pk__in=ids).update(withheld=True)
    _drop_titles(ids)
    Passage.objects.filter(content_type=ContentType.objects.get_for_model(Message), object_id__in=ids).delete()
    generated = [item for item in resting_on(Q(message__in=ids)) if item.needs_every_source]
    _delete_all(_ids_of(generated))


def _drop_titles(message_ids: set[int]) -> None:
    """A conversation is named after its first words, which may have been shortened or imported."""
    named = Message.objects.filter(pk__in=message_ids).exclude(conversation__title="")
    telling = set()
    for pk, title, text in named.values_list("conversation", "conversation__title", "text"):
        opening = " ".join(text[:1000].split())
        first, *others = title.rstrip("…").split(HIDDEN)
        if opening.startswith(first) and all(words in opening for words in others):
            telling.add(pk)
    Conversation.objects.filter(pk__in=telling).update(title="")


def _delete_all(ids: Ids, reason: Reason = Reason.CONSEQUENCE, *, withhold_replies: bool = True) -> None:
    while ids:
        _prepare(ids, reason, withhold_replies)
        ids, reason = _delete(ids), Reason.CONSEQUENCE


def _prepare(ids: Ids, reason: Reason, withhold_replies: bool) -> None:
    """Deal with all that the rows leave behind, while they can still be read."""
    doomed = _ids_of(_owned_in(_collect(ids)))
    # The named rows come first, since they may need to read those that go with them.
    for model, named in ids.items():
        model.before_forgetting_all(_read({model: named}), reason)
    for model, pks in doomed.items():
        model.before_forgetting_all(_read({model: pks - ids.get(model, set())}), Reason.CONSEQUENCE)
    deleted_messages = doomed.get(Message, set())
    _drop_titles(deleted_messages)
    for model, pks in doomed.items():
        if withhold_replies and issubclass(model, Searchable):
            withhold(Message.objects.filter(pk__in=traces.replies_drawing_on(model, pks) - deleted_messages))


def _delete(ids: Ids) -> Ids:
    """Delete one generation, and return the next."""
    collector = _collect(ids)
    doomed = _owned_in(collector)
    lost = Q(pk__in=[])
    for model, pks in _ids_of(doomed).items():
        kind = ContentType.objects.get_for_model(model)
        lost |= Q(message__in=pks) if model is Message else Q(origin_type=kind, origin_id__in=pks)
    dependants = resting_on(lost) - set(doomed)
    following: list[Owned] = []
    for item in doomed:
        following.extend(item.forgotten_with())
    Source.objects.filter(lost).delete()
    collector.delete()  # type: ignore[attr-defined,unused-ignore]
    supported = _with_sources(dependants)
    for dependant in dependants:
        if dependant.needs_every_source or not (dependant.by_hand or dependant in supported):
            following.append(dependant)
        else:
            dependant.after_losing_source()
    return _ids_of(following)


def _with_sources(items: set[Derived]) -> set[Owned]:
    found: set[Owned] = set()
    for model, pks in _ids_of(items).items():
        found.update(model._base_manager.filter(pk__in=pks, sources__isnull=False).distinct())  # type: ignore[misc]
    return found


def _collect(ids: Ids) -> Collector:
    collector = Collector(DEFAULT_DB_ALIAS)
    for model, pks in ids.items():
        collector.collect(_read({model: pks}))
    return collector


def _owned_in(collector: Collector) -> list[Owned]:
    owned = []
    for group in collector.data.values():
        for item in group:
            if isinstance(item, Owned):
                owned.append(item)
    return owned


def _read(ids: Ids) -> list[Owned]:
    items: list[Owned] = []
    for model, pks in ids.items():
        items += model._base_manager.filter(pk__in=pks).order_by("pk")
    return items


def _ids_of(items: Iterable[Owned]) -> Ids:
    groups = defaultdict(set)
    for item in items:
        groups[type(item)].add(item.pk)
    return dict(groups)
