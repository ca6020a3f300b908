from pathlib import PurePath

from django.http import JsonResponse
from django.views.decorators.http import require_POST

from core.errors import InvalidError
from core.forgetting import forget
from core.http import Request
from core.models import Conversation, Project
from core.talk import conversations
from core.talk.projects import create_project, find_project
from documents import library, readers
from engines.text.cleaning import clip, storable


@require_POST
def attach(request: Request) -> JsonResponse:
    """Add files to the conversation's project. If it has none, one is made, and named after the first file."""
    files = request.FILES.getlist("files")
    conversation = Conversation.objects.filter(
        user=request.user, session_id=storable(request.POST.get("session_id", ""))
    ).first()
    if not files:
        raise InvalidError("Choose a file first.")
    if "off_record" in request.POST or (conversation and conversation.off_record):
        raise InvalidError("A file is kept and searched, so it cannot be attached off the record.")

    chosen = conversation.project if conversation else find_project(request.user, request.POST.get("project"))
    project, report = chosen or _new_project(request, files[0].name or "file"), library.Report()
    for file in files:
        library.add_file(project, file.name or "file", file.read(readers.MAX_BYTES + 1), report)
    notes = []
    for skipped in report.skipped:
        notes.append(f"{skipped.path} was skipped: {skipped.reason}.")
    for warning in (*report.incomplete, *report.encodings):
        notes.append(str(warning))
    arrived = [*report.added, *report.updated, *report.unchanged]
    if not arrived:
        if chosen is None:
            forget(request.user, [project])
        raise InvalidError(" ".join(notes))
    if conversation and chosen is None:
        conversations.change(conversation, project=project)
    notice = " ".join([f"In the project “{project}” now: {', '.join(arrived)}.", *notes])
    return JsonResponse({"project": project.name, "notice": notice})


def _new_project(request: Request, file_name: str) -> Project:
    """Never one that is there already, whose memories would come into this conversation."""
    name = stem = clip(storable(PurePath(file_name).stem), 90) or "Files"
    number = 1
    while Project.objects.filter(user=request.user, name__iexact=name).exists():
        number += 1
        name = f"{stem} {number}"
    return create_project(request.user, name)
