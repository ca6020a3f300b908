from collections import Counter
from collections.abc import Sequence
from datetime import datetime
from typing import Self

from archive import learning
from archive.learning import Progress
from archive.models import Format, Import
from archive.replacements import Replacement, replacements
from core.models import Job
from core.transfer.ledger import Report


class ImportOut(Report):
    success: bool
    id: int
    name: str
    format: Format
    status: str
    error: str
    started_at: datetime
    steps: int | None
    steps_done: int
    # Whether a worker has it in hand. One that is being read without is a command's, perhaps an interrupted one.
    queued: bool
    learning: Progress
    replaced: list[Replacement] = []

    @classmethod
    def of(cls, batch: Import) -> Self:
        return cls.of_all([batch])[0]

    @classmethod
    def of_all(cls, batches: Sequence[Import]) -> list[Self]:
        ids = [batch.pk for batch in batches]
        waiting = Job.objects.filter(kind__in=["import", "undo-import"], object_id__in=ids)
        jobs = {job.object_id: job for job in waiting}
        progress = learning.progress(batches)
        replaced = replacements(batches)
        return [cls._of(batch, jobs.get(batch.pk), progress[batch.pk], replaced[batch.pk]) for batch in batches]

    @classmethod
    def _of(cls, batch: Import, job: Job | None, progress: Progress, replaced: list[Replacement]) -> Self:
        own = {
            "success": batch.status != Import.Status.FAILED,
            "error": batch.error or (job.error if job else ""),
            "queued": bool(job and not job.parked),
            "learning": progress,
            "replaced": replaced,
        }
        return cls.model_validate(vars(batch) | batch.counts | own)

    @property
    def totals(self) -> list[tuple[str, str]]:
        groups = {"Added": self.added, "Changed": self.changed, "Already there": self.already_there}
        totals = []
        for name, counts in groups.items():
            if counts or name == "Added":
                totals.append((name, _listed(counts) or "nothing"))
        return totals

    @property
    def is_busy(self) -> bool:
        return self.status in (Import.Status.READING, Import.Status.UNDOING) or bool(self.learning.queued)


def _listed(counts: Counter[str]) -> str:
    return ", ".join(f"{kind} ({count:,})" for kind, count in counts.items())
