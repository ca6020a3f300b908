from datetime import timedelta

from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils import timezone
from django.views.decorators.http import require_POST, require_safe

from core.background import jobs
from core.http import Request, number, owned
from core.models import Message, Project
from core.talk.projects import find_project
from curiosity import calendar, chart, explorations, questions
from curiosity.models import Exploration, Note, Preferences, Question


@require_safe
def history(request: Request) -> HttpResponse:
    own = Question.objects.filter(user=request.user).select_related("message", "answer", "note")
    pending = own.pending().order_by("-priority", "asked_at")
    questions.mark_displayed(pending)
    until, weeks = Preferences.of(request.user).snoozed_until, chart.by_week(request.user)
    context = {
        "weeks": weeks,
        "totals": chart.totals(weeks),
        "pending": pending,
        "page": Paginator(own.exclude(status=Question.Status.PENDING).reverse(), 30).get_page(request.GET.get("page")),
        "snoozed_until": until if until and until > timezone.now() else None,
    }
    return render(request, "curiosity/history.html", context)


@require_POST
def snooze(request: Request) -> HttpResponse:
    questions.snooze(request.user, timedelta(hours=number(request.POST, "hours", range(24 * 31))))
    return redirect("curiosity:history")


@require_safe
def task(request: Request, pk: int) -> HttpResponse:
    to_do = calendar.to_do(owned(Question, request.user, pk=pk))
    headers = {"Content-Disposition": 'attachment; filename="question.ics"'}
    return HttpResponse(to_do, content_type="text/calendar; charset=utf-8", headers=headers)


@require_safe
def note(request: Request, pk: int) -> HttpResponse:
    found = owned(Note, request.user, pk=pk)
    if hasattr(found, "exploration"):
        return redirect(found.exploration)
    return render(request, "curiosity/note.html", {"note": found})


def explore(request: Request) -> HttpResponse:
    given = request.POST or request.GET
    topic, project, earlier = given.get("topic", ""), find_project(request.user, given.get("project")), None
    if request.method == "POST":
        earlier = None if "again" in request.POST else explorations.earlier_like(request.user, topic, project)
        if earlier is None:
            return redirect(explorations.start(request.user, topic, project))
    context = {
        "topic": topic,
        "project": project,
        "earlier": earlier,
        "projects": Project.objects.filter(user=request.user),
        "page": Paginator(Exploration.objects.filter(user=request.user), 30).get_page(request.GET.get("page")),
    }
    return render(request, "curiosity/explore.html", context)


def exploration(request: Request, pk: int) -> HttpResponse:
    run = owned(Exploration, request.user, pk=pk)
    if request.method == "POST":
        if "cancel" in request.POST:
            explorations.cancel(run)
        elif "retry" in request.POST:
            jobs.retry(explorations.next_step(run))
        else:
            explorations.rate(run, number(request.POST, "rating", Message.Rating.values))
        return redirect(run)
    job = explorations.next_step(run).first()
    return render(request, "curiosity/exploration.html", {"run": run, "job": job})
