"""Project files in an archive: their text, since the files themselves are not kept."""

from collections.abc import Iterator

from django.db.models import Q

from core.models import User
from core.portable import page_name
from core.transfer.tables import Part, Table
from documents.models import Document, Section


def _pages(user: User) -> Iterator[tuple[str, str]]:
    for number, document in enumerate(Document.objects.filter(user=user).select_related("project").order_by("pk"), 1):
        blocks = [f"# {document.project}: {document}"]
        for section in document.sections.all():
            if section.place:
                blocks.append(f"## {section.place}")
            blocks.append(section.text)
        yield page_name("files", number, document.path), "\n\n".join(blocks)


PART = Part(
    [
        Table("documents", Document, lambda row: (row.project_id, row.folder, row.path)),
        Table(
            "sections",
            Section,
            lambda row: (row.document_id, row.place, row.text),
            owned_by=lambda user: Q(document__user=user),
            part_of="document",
        ),
    ],
    _pages,
)
