"""Taking an import back as a whole, with what was learned from it. What the person added since stays."""

from functools import partial
from typing import Any

from django.apps import apps
from django.db import transaction
from django.db.models import Max, Model, QuerySet

from abm.models import ABMItem
from abm.portable import settle
from archive import learning
from archive.handing_over import hand_over
from archive.models import Import, Trace
from core import audit
from core.background import jobs
from core.db.locks import advisory_lock
from core.forgetting import take_back
from core.memory_lock import change_memory
from core.models import Conversation, Derived, Owned, Project, Searchable

BATCH = 300
# They go last, and only if nothing else has been put in them.
CONTAINERS = [Conversation._meta.label, Project._meta.label]


@transaction.atomic
def undo_soon(batch: Import) -> None:
    Import.objects.filter(pk=batch.pk).update(status=Import.Status.UNDOING)
    jobs.enqueue("undo-import", batch.user, [batch.pk])


def undo(batch: Import) -> None:
    """If it is still being read, that stops at its next step."""
    Import.objects.filter(pk=batch.pk).update(status=Import.Status.UNDOING)
    with advisory_lock(f"import:{batch.user_id}", wait=True):
        take_back_all(batch)
        audit.record("import_undone", batch.user, actor="person", importId=batch.pk)
        # The report of a repeat of the same file would say that all of it is there.
        repeats = Import.objects.filter(user=batch.user_id, digest=batch.digest, status=Import.Status.DONE)
        repeats.exclude(pk__in=Trace.objects.filter(batch__in=repeats, after__isnull=True).values("batch")).delete()
        Import.objects.filter(pk=batch.pk).delete()


def take_back_all(batch: Import) -> None:
    """Newest first, in short transactions that each drop their traces, so that it too can be resumed."""
    hand_over(batch)
    change_memory(batch.user_id, partial(learning.pause, batch))
    batch.traces.filter(after={}).delete()
    newest_first = batch.traces.values("model").annotate(last=Max("pk")).order_by("-last")
    labels = []
    for row in newest_first:
        if row["model"] not in CONTAINERS:
            labels.append(row["model"])
    for label in [*labels, *CONTAINERS]:
        model = apps.get_model(label)
        # Facts go one by one, since each puts back the one that it replaced.
        size = 1 if issubclass(model, Derived) and issubclass(model, Searchable) else BATCH
        while traces := list(batch.traces.filter(model=label).order_by("-pk")[:size]):
            change_memory(batch.user_id, partial(_take_back, batch, model, traces))
    if any(label.startswith("abm.") for label in labels):
        settle(batch.user)
    batch.lessons.all().delete()
    batch.pieces.all().delete()


def _take_back(batch: Import, model: type[Model], traces: list[Trace]) -> None:
    rows = model._base_manager.all()
    made_ids = []
    for trace in traces:
        if trace.after is None:
            made_ids.append(trace.object_id)
            continue
        for name, value in trace.after.items():
            rows.filter(pk=trace.object_id, **{name: value}).update(**{name: (trace.before or {})[name]})
    made = rows.filter(pk__in=made_ids)
    if model is ABMItem:  # What they revised has its own trace, which alone should put it back.
        made.update(revises=None)
    if issubclass(model, Owned):
        take_back(batch.user, _unclaimed(made))
    else:
        made.delete()
    Trace.objects.filter(pk__in=[trace.pk for trace in traces]).delete()


def _unclaimed(made: QuerySet[Any]) -> list[Owned]:
    model = made.model
    if model._meta.label in CONTAINERS:
        for relation in model._meta.get_fields(include_hidden=True):
            if relation.one_to_many and relation.auto_created:
                inside = relation.related_model._base_manager.filter(**{f"{relation.field.name}__in": made})
                made = made.exclude(pk__in=list(inside.values_list(relation.field.name, flat=True).distinct()))
    elif issubclass(model, Derived) and not model.needs_every_source:
        # The import's own sources have gone by now, so the person has since said this themselves.
        said_since = list(made.filter(sources__message__isnull=False).distinct())
        for item in said_since:
            item.by_hand = False
            item.save(update_fields=["by_hand"])
            item.after_losing_source()
        made = made.exclude(pk__in=[item.pk for item in said_since])
    return list(made)
