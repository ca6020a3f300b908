"""Adding files to a project. Adding them again touches only what has changed."""

import hashlib
from functools import partial
from pathlib import Path

from django.template.defaultfilters import pluralize
from django.utils import timezone
from pydantic import Field

from core import audit
from core.errors import NotFoundError
from core.forgetting import forget
from core.forgetting.plans import Plan, carry_out
from core.memory_lock import changes_memory
from core.models import Project
from core.schemas import Shape
from core.search.indexing import index
from documents import folders, readers
from documents.models import MAX_PATH, Document, Section
from documents.readers import NoTextError, UnreadableError
from engines import progress
from engines.text.cleaning import storable

# Changing this has every file read anew when it is next added, as it should be once the readers give more.
READERS = b"2"


class SkippedFile(Shape):
    path: str
    reason: str


class Incomplete(Shape):
    path: str
    pages_without_text: list[int]

    def __str__(self) -> str:
        pages = f"page{pluralize(self.pages_without_text)} {_ranges(self.pages_without_text)}"
        return f"{self.path} has no text on {pages}; if that is a scan, run the file through OCR and add it again."


class Report(Shape):
    added: list[str] = []
    updated: list[str] = []
    unchanged: list[str] = []
    removed: list[str] = []
    skipped: list[SkippedFile] = []
    incomplete: list[Incomplete] = []
    without_text: list[str] = Field([], exclude_if=lambda names: not names)
    # For each file that is not in Unicode, the encoding that it was taken to have, with a line to check that by.
    encodings: list[str] = Field([], exclude_if=lambda lines: not lines)
    # Given only when more went than the files that were removed.
    plans: list[Plan] = Field([], exclude_if=lambda plans: not plans)

    def summary(self) -> str:
        lists = ("added", "updated", "unchanged", "removed", "skipped", "incomplete", "without_text")
        counts = []
        for name in lists:
            if files := getattr(self, name):
                counts.append(f"{len(files)} {name.replace('_', ' ')}")
        details = [*self.incomplete, *self.encodings, *self.plans]
        return "\n".join([f"Files: {', '.join(counts) or 'none found'}.", *map(str, details)])

    def skip(self, path: str, reason: object) -> None:
        self.skipped.append(SkippedFile(path=storable(path), reason=str(reason)))


def add_path(project: Project, path: Path, report: Report) -> None:
    path = path.expanduser().resolve()
    if path.is_dir():
        _add_folder(project, path, report)
    elif path.is_file():
        _add_from_disk(project, path, path.parent, report)
    else:
        raise NotFoundError(f"There is no file or folder {path}, so check the path.")


def add_file(project: Project, name: str, data: bytes, report: Report, folder: str = "", *, named: bool = True) -> None:
    """An unreadable file is reported, and any earlier version of it stays. `named` if it was chosen by itself."""
    name, digest = _stored(name), hashlib.sha256(READERS + data).hexdigest()
    earlier = project.documents.filter(folder=folder, path=name)
    if earlier.filter(digest=digest).exists():
        report.unchanged.append(name)
        return
    try:
        if folders.is_private(Path(name).name):
            raise UnreadableError("files of that name hold secrets or tool data")
        contents = readers.read(name, data)
    except NoTextError as reason:
        if named:
            report.skip(name, reason)
        elif not earlier.exists():  # Folders are full of such files, so they get no line each.
            report.without_text.append(name)
        _remove(project, list(earlier), report)
    except UnreadableError as reason:
        report.skip(name, reason)
    else:
        (report.added if _store(project, folder, name, digest, contents.parts) else report.updated).append(name)
        if contents.guessed_encoding:
            report.encodings.append(f"{name} {contents.guessed_encoding}")
        if contents.pages_without_text:
            report.incomplete.append(Incomplete(path=name, pages_without_text=contents.pages_without_text))


@changes_memory
def _store(project: Project, folder: str, path: str, digest: str, parts: list[readers.Part]) -> bool:
    """True if the file is new to the project."""
    document, created = Document.objects.update_or_create(
        user=project.user,
        project=project,
        folder=folder,
        path=path,
        defaults={"digest": digest, "updated_at": timezone.now()},
    )
    document.sections.all().delete()
    sections = [Section(document=document, place=place, text=text) for place, text in parts]
    Section.objects.bulk_create(sections)
    index(project.user, [document])
    audit.record("file_added" if created else "file_updated", project.user, actor="person", documentId=document.pk)
    return created


def _add_folder(project: Project, root: Path, report: Report) -> None:
    paths = {_stored(path.relative_to(root)): path for path in folders.files_in(root)}
    with progress.step("Reading the files", len(paths)) as advance:
        for done, path in enumerate(paths.values(), 1):
            _add_from_disk(project, path, root, report, named=False)
            advance(done)
    closed = []
    for name, path in paths.items():
        if path.is_dir():
            closed.append("" if name == "." else f"{name}/")
    gone = []
    for document in project.documents.filter(folder=_stored(root)):
        if document.path not in paths and not document.path.startswith(tuple(closed)):
            gone.append(document)
    _remove(project, gone, report)


def _remove(project: Project, documents: list[Document], report: Report) -> None:
    if documents:
        report.removed += [document.path for document in documents]
        plan = carry_out(project.user, partial(forget, project.user, documents))
        if plan.withheld.count or len(plan.deleted) > 1:
            report.plans.append(plan)


def _stored(path: Path | str) -> str:
    return storable(str(path))[-MAX_PATH:]


def _add_from_disk(project: Project, path: Path, root: Path, report: Report, *, named: bool = True) -> None:
    name = str(path.relative_to(root))
    try:
        with path.open("rb") as file:
            data = file.read(readers.MAX_BYTES + 1)
    except OSError:
        report.skip(name, "it could not be opened; check its permissions")
    else:
        add_file(project, name, data, report, _stored(root), named=named)


def _ranges(numbers: list[int]) -> str:
    runs: list[list[int]] = []
    for number in numbers:
        if runs and number == runs[-1][-1] + 1:
            runs[-1].append(number)
        else:
            runs.append([number])
    ranges = []
    for run in runs:
        ranges.append(f"{run[0]}–{run[-1]}" if len(run) > 1 else str(run[0]))
    return ", ".join(ranges)
