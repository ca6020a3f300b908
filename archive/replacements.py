"""What an import has replaced, by itself or by what was learned from it. It is looked up, so forgetting empties it."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from django.db.models import Model, Q, QuerySet

from abm.models import ABMItem
from archive.models import Format, Import, Trace
from core.models import Message
from core.schemas import Shape
from ucm.models import UserFact

MOST_LISTED = 100


class Replacement(Shape):
    old: str
    new: str
    url: str


def replacements(batches: Sequence[Import]) -> defaultdict[int, list[Replacement]]:
    """By the id of the import. An archive's own history is none."""
    made = Trace.objects.filter(batch__in=batches, after__isnull=True)
    found: defaultdict[int, list[Replacement]] = defaultdict(list)
    for batch_id, old, new in _replaced(made):
        if len(found[batch_id]) < MOST_LISTED:
            found[batch_id].append(Replacement(old=str(old), new=str(new), url=old.get_absolute_url()))
    return found


def _replaced(made: QuerySet[Trace]) -> Iterator[tuple[int, UserFact | ABMItem, UserFact | ABMItem]]:
    yield from _facts(made)
    yield from _claims(made)


def _facts(made: QuerySet[Trace]) -> Iterator[tuple[int, UserFact, UserFact]]:
    from_import = Q(pk__in=_ids(made, UserFact)) | Q(sources__message__in=_ids(made, Message))
    restored = _ids(made.filter(batch__format=Format.KITH), UserFact)
    ended = UserFact.objects.filter(replaced_by__in=UserFact.objects.filter(from_import), ended_at__isnull=False)
    replaced = list(ended.exclude(pk__in=restored).prefetch_related("replaced_by__sources"))
    pairs = []
    new_ids = []
    message_ids = []
    for old in replaced:
        if new := old.replaced_by:
            pairs.append((old, new))
            new_ids.append(new.pk)
            message_ids += _message_ids(new)
    by_fact = _import_ids(made, UserFact, new_ids)
    by_message = _import_ids(made, Message, message_ids)
    for old, new in pairs:
        imports = {by_fact.get(new.pk)}
        for message_id in _message_ids(new):
            imports.add(by_message.get(message_id))
        for batch_id in imports:
            if batch_id:
                yield batch_id, old, new


def _message_ids(fact: UserFact) -> list[int]:
    return [source.message_id for source in fact.sources.all() if source.message_id]


def _claims(made: QuerySet[Trace]) -> Iterator[tuple[int, ABMItem, ABMItem]]:
    restored = _ids(made.filter(batch__format=Format.KITH), ABMItem)
    revisions = ABMItem.objects.filter(pk__in=_ids(made, ABMItem), revises__isnull=False).exclude(revises__in=restored)
    claims = list(revisions.select_related("revises"))
    by_claim = _import_ids(made, ABMItem, [claim.pk for claim in claims])
    for claim in claims:
        if claim.revises:
            yield by_claim[claim.pk], claim.revises, claim


def _ids(made: QuerySet[Trace], model: type[Model]) -> QuerySet[Trace, int]:
    return made.filter(model=model._meta.label).values_list("object_id", flat=True)


def _import_ids(made: QuerySet[Trace], model: type[Model], ids: Sequence[int]) -> dict[int, int]:
    """The import that made each of these rows, by the row's id."""
    return dict(made.filter(model=model._meta.label, object_id__in=ids).values_list("object_id", "batch"))
