from collections.abc import Iterator

from django.db.models import QuerySet

from archive import home_file
from archive.models import Import
from core.background import agents, jobs
from core.models import User


@jobs.handles("import", uses_model=False)
def read_upload(import_id: int) -> None:
    from archive import importing  # Every command that runs a job loads this module, and few need the readers.

    importing.read_upload(import_id)


@jobs.handles("undo-import", uses_model=False)
def undo_import(import_id: int) -> None:
    from archive import undoing

    if batch := Import.objects.filter(pk=import_id).first():
        undoing.undo(batch)


@agents.register("interest-file", minutes=5)
def sync_interest_file(people: QuerySet[User], force: bool) -> Iterator[agents.Visit]:
    """Follows edits to the owner's user-interests.md in Kith's home."""
    if (owner := home_file.owner()) and people.filter(pk=owner.pk).exists():
        yield owner, home_file.sync
