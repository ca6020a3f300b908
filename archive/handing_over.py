"""What a later import found already there is its own too, so undoing the earlier one hands that over."""

from collections import defaultdict

from archive import layout
from archive.models import Format, Import, Lesson, Trace
from core.memory_lock import changes_memory
from core.models import Conversation, Message

LESSON_KINDS = {Message._meta.label: "facts", Conversation._meta.label: "interests"}
CHUNK = 2000


@changes_memory
def hand_over(batch: Import) -> None:
    others = Import.objects.filter(user=batch.user_id, status__in=[Import.Status.READING, Import.Status.DONE])
    leaning = Trace.objects.filter(batch__in=others.exclude(digest=batch.digest), after={}).order_by("-pk")
    heirs = {}
    for label, pk, batch_id in leaning.values_list("model", "object_id", "batch"):
        heirs[label, pk] = batch_id
    if not heirs:
        return
    handed: defaultdict[tuple[int, str], list[int]] = defaultdict(list)
    for label, pk in batch.traces.filter(after__isnull=True).values_list("model", "object_id"):
        if heir := heirs.get((label, pk)):
            handed[heir, label].append(pk)
    for (heir, label), ids in handed.items():
        for start in range(0, len(ids), CHUNK):
            _move(batch, heir, label, ids[start : start + CHUNK])
    # An archive that finds a file or a fact there takes its sections or sources for granted.
    heir_ids = [heir for heir, _ in handed]
    if archive := others.filter(pk__in=heir_ids, format=Format.KITH).last():
        parts = [table.model._meta.label for table in layout.TABLES if table.part_of]
        batch.traces.filter(model__in=parts).update(batch=archive)


def _move(batch: Import, heir: int, label: str, ids: list[int]) -> None:
    batch.traces.filter(model=label, object_id__in=ids, after__isnull=True).update(batch=heir)
    lessons = Lesson.objects.filter(kind=LESSON_KINDS.get(label, ""), object_id__in=ids)
    lessons.filter(batch=batch).exclude(object_id__in=lessons.filter(batch=heir).values("object_id")).update(batch=heir)
