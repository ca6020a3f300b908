"""The parts of the sidebar that load by themselves."""

from django.http import HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from core.background import agents, jobs, monitor
from core.errors import NotFoundError
from core.http import Request, number
from core.models import AgentOutcome, Conversation, Job
from curiosity.models import Question
from interests import suggestions

LISTED = 40


@require_safe
def conversations(request: Request) -> HttpResponse:
    start = number(request.GET, "start", range(2**31), default=0)
    rows = Conversation.objects.filter(user=request.user).select_related("project")[start : start + LISTED]
    context = {
        "conversations": rows,
        "next": start + LISTED if len(rows) == LISTED else None,
        "here": request.GET.get("here"),
    }
    return render(request, "chat/conversations.html", context)


@require_safe
def suggested(request: Request) -> HttpResponse:
    return render(
        request,
        "chat/suggestions.html",
        {"suggestions": suggestions.for_today(request.user, 3), "compact": True},
    )


def curiosity(request: Request) -> HttpResponse:
    """How many questions wait, and “Ask me something”."""
    user = request.user
    if request.method == "POST":
        jobs.enqueue("ask", user, [user.pk], Job.Priority.JUST_SAID)
    job = Job.objects.filter(kind="ask", object_id=user.pk).first()
    pending = Question.objects.filter(user=user).pending().select_related("message")
    context: dict[str, object] = {"count": pending.count(), "job": job}
    if "asked" in request.GET and not job:
        outcome = AgentOutcome.objects.filter(user=user, agent__name="curiosity").first()
        context |= {"outcome": outcome, "latest": pending.last()}
    return render(request, "chat/curiosity.html", context)


def agent_monitor(request: Request) -> HttpResponse:
    name = request.POST.get("name")
    statuses = monitor.statuses(request.user)
    if name is not None:
        if name not in [status.name for status in statuses]:
            raise NotFoundError("There is no such agent, so reload the page.")
        agents.run_soon(name, request.user, force=True)
    return render(request, "core/monitor.html", {"agents": statuses, "queued": name})
