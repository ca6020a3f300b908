from django.http import HttpResponse
from django.shortcuts import render

from core.forgetting import plans
from core.http import Request
from core.models import Owned


def ask_first(request: Request, deletion: plans.Deletion, item: Owned, title: str) -> HttpResponse | None:
    """The page that says what would go, or None once the person has agreed and it has gone."""
    problem = ""
    if request.method == "POST":
        try:
            plans.carry_out(request.user, deletion, request.POST.get("digest", ""))
            return None
        except plans.PlanChangedError as changed:
            problem = str(changed) if "digest" in request.POST else ""
    context = {"title": title, "item": item, "problem": problem, "plan": plans.preview(request.user, deletion)}
    return render(request, "core/delete.html", context)
