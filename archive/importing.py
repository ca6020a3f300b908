"""Running an import: check the whole file, then store it in steps that each commit with their record."""

from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import replace
from functools import partial

from django.db import transaction
from django.db.models import Model
from pydantic_core import to_jsonable_python

from archive import bundles, undoing
from archive.bundles import Bundle
from archive.models import Import, Lesson, Piece, Trace
from archive.recognition import ImportPlan, recognise
from core import audit
from core.background import jobs
from core.db.bulk import copy_in
from core.db.locks import advisory_lock
from core.errors import ForbiddenError, InvalidError
from core.memory_lock import change_memory
from core.models import User
from core.transfer.ledger import Ledger, Report, Step
from engines import progress

Status = Import.Status


def import_now(user: User, bundle: Bundle, read_as: str = "") -> Import:
    """Import in this process. If the same files were being imported when that was interrupted, carry on."""
    plan = recognise(bundle.files, user.profile.zone, read_as)
    plan.require_room(user)
    with progress.step(f"Checking {bundle.name}"):
        steps = _check(plan)
    with advisory_lock(f"import:{user.pk}", wait=True):
        batch = _open(user, bundle, plan, read_as)
        batch.steps = steps
        try:
            with progress.step("Importing", steps) as advance:
                _store(batch, plan, advance)
        except (InvalidError, ForbiddenError):
            undoing.undo(batch)
            raise
    return batch


@transaction.atomic
def submit(user: User, bundle: Bundle, read_as: str = "") -> Import:
    """Keep an upload for a worker. Only the files that will be read are kept, not the media beside them."""
    plan = recognise(bundle.files, user.profile.zone, read_as)
    plan.require_room(user)
    next(plan.steps(), None)  # Most wrong files show it at once.
    batch = _open(user, bundle, plan, read_as)
    if not batch.pieces.exists():
        for number, file in enumerate(bundle.files):
            for data in file.chunks() if file.size else [b""]:
                Piece.objects.create(batch=batch, file=number, name=file.path, modified=file.modified, data=data)
    jobs.enqueue("import", user, [batch.pk])
    return batch


def read_upload(import_id: int) -> None:
    waiting = Import.objects.filter(pk=import_id, status=Status.READING)
    if (owner := waiting.values_list("user", flat=True).first()) is None:
        return
    with advisory_lock(f"import:{owner}", wait=True), ExitStack() as stack:
        if (batch := waiting.first()) is None:
            return
        try:
            plan = recognise(_uploaded(batch, stack), batch.user.profile.zone, batch.read_as)
            batch.steps = batch.steps or _check(plan)
            _store(batch, plan)
        except (InvalidError, ForbiddenError) as refusal:
            undoing.take_back_all(batch)
            waiting.update(status=Status.FAILED, error=str(refusal), counts={})


def _check(plan: ImportPlan) -> int:
    return sum(1 for _ in plan.steps())


def _open(user: User, bundle: Bundle, plan: ImportPlan, read_as: str) -> Import:
    report = Report()
    for path in bundle.left_out:
        report.skip(
            path, "These files were not read. Any that is an export, a card or a table can be imported by itself."
        )
    same = {"user": user, "digest": bundle.digest(), "format": plan.format, "status": Status.READING}
    details = {"name": bundle.name[-255:], "read_as": read_as, "counts": report.model_dump()}
    return Import.objects.filter(**same).first() or Import.objects.create(**same, **details)


def _uploaded(batch: Import, stack: ExitStack) -> list[bundles.File]:
    files = []
    for number, name, modified in batch.pieces.order_by("file").values_list("file", "name", "modified").distinct():
        ids = batch.pieces.filter(file=number).order_by("pk").values_list("pk", flat=True)
        chunks = (bytes(Piece.objects.get(pk=pk).data) for pk in ids)
        files.append(replace(bundles.spool(chunks, stack, name), modified=modified))
    return files


def _store(batch: Import, plan: ImportPlan, advance: Callable[[int], None] = lambda done: None) -> None:
    for number, step in enumerate(plan.steps(), 1):
        change_memory(batch.user_id, partial(_take, batch, number, step))
        advance(number)
    with transaction.atomic():
        batch.status = Status.DONE
        Import.objects.filter(pk=batch.pk, status=Status.READING).update(status=Status.DONE)
        batch.pieces.all().delete()
        audit.record("imported", batch.user, actor="person", importId=batch.pk, format=batch.format)


def _take(batch: Import, number: int, step: Step) -> None:
    row = Import.objects.filter(pk=batch.pk, status=Status.READING)
    if not row.update(steps=batch.steps):
        raise InvalidError("The import was undone while it ran.")
    # A step that an interrupted run completed has been counted, and now only finds what it stored.
    is_new = number > batch.steps_done
    user = User.objects.select_related("profile").get(pk=batch.user_id)
    step(ledger := Ledger(user, batch.report if is_new else Report(), partial(_made, batch)))
    traces = [Trace(batch=batch, model=item._meta.label, object_id=item.pk) for item in ledger.made]
    for item, *values in ledger.changes:
        before, after = to_jsonable_python(values)
        traces.append(Trace(batch=batch, model=item._meta.label, object_id=item.pk, before=before, after=after))
    for model, pk in ledger.leaned_on:
        traces.append(Trace(batch=batch, model=model._meta.label, object_id=pk, before={}, after={}))
    copy_in(traces)
    _add_lessons(batch, ledger)
    if is_new:
        batch.steps_done, batch.counts = number, ledger.report.model_dump()
        row.update(steps_done=number, counts=batch.counts)


def _add_lessons(batch: Import, ledger: Ledger) -> None:
    lessons = {}
    for reading in ledger.readings:
        lessons[reading.kind, reading.object_id] = Lesson(batch=batch, **reading._asdict())
    # A long conversation arrives in several steps, and is still one job.
    conversation_ids = [pk for kind, pk in lessons if kind == "interests"]
    for earlier in batch.lessons.filter(kind="interests", object_id__in=conversation_ids):
        lessons[earlier.kind, earlier.object_id].calls += earlier.calls
    unique = ["batch", "kind", "object_id"]
    Lesson.objects.bulk_create(
        lessons.values(), update_conflicts=True, unique_fields=unique, update_fields=["at", "calls"]
    )


def _made(batch: Import, model: type[Model]) -> set[int]:
    return set(batch.traces.filter(model=model._meta.label, after__isnull=True).values_list("object_id", flat=True))
