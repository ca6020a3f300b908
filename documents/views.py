from functools import partial

from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import Count
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils import timezone
from django.views.decorators.http import require_POST, require_safe

from core.forgetting import forget, plans
from core.http import Request, owned
from core.models import Kind, Project
from core.search.indexing import unembedded
from core.talk.projects import create_project
from core.views.deleting import ask_first
from documents import library, readers
from documents.models import Document


def projects(request: Request) -> HttpResponse:
    if request.method == "POST":
        asked_at = timezone.now()
        found = create_project(request.user, request.POST.get("name", ""))
        if found.created_at < asked_at:
            messages.info(request, "You already had a project of that name. This is it.")
        return redirect("documents:project", found.pk)
    rows = Project.objects.filter(user=request.user).annotate(files=Count("documents")).order_by("name")
    return render(request, "documents/projects.html", {"projects": rows})


def project(request: Request, pk: int) -> HttpResponse:
    found, report = owned(Project, request.user, pk=pk), None
    if request.method == "POST":
        report = library.Report()
        for file in request.FILES.getlist("files"):
            library.add_file(found, file.name or "file", file.read(readers.MAX_BYTES + 1), report)
    page = Paginator(found.documents.all(), 100).get_page(request.GET.get("page"))
    waiting = unembedded().filter(user=request.user, project=found, kind=Kind.DOCUMENT).count()
    context = {"project": found, "report": report, "page": page, "waiting": waiting}
    return render(request, "documents/project.html", context)


@require_safe
def document(request: Request, pk: int) -> HttpResponse:
    found = owned(Document, request.user, pk=pk)
    page = Paginator(found.sections.all(), 100).get_page(request.GET.get("page"))
    return render(request, "documents/document.html", {"document": found, "page": page})


@require_POST
def delete(request: Request, pk: int) -> HttpResponse:
    """At once, unless notes or replies go with it. The page then says what."""
    found = owned(Document, request.user, pk=pk)
    deletion = partial(forget, request.user, [found])
    plan = plans.preview(request.user, deletion)
    if not plan.withheld.count and len(plan.deleted) == 1:
        plans.carry_out(request.user, deletion, plan.digest)
    elif page := ask_first(request, deletion, found, "Delete this file?"):
        return page
    messages.success(request, "The file was deleted.")
    return redirect("documents:project", found.project_id)
