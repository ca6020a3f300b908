from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils import timezone
from django.views.decorators.http import require_POST, require_safe

from core.http import Request, number, owned
from interests import curation, picture, structure, suggestions
from interests.models import Concept, half_life

# More dots than this are too small to tell apart.
MOST_DRAWN = 250


@require_safe
def overview(request: Request) -> HttpResponse:
    graph = structure.network(request.user, MOST_DRAWN)
    groups = picture.coloured_groups(graph)
    wanted = number(request.GET, "group", default=0)
    chosen = []
    for colour, group in groups:
        if any(member.pk == wanted for member in group):
            chosen.append((colour, group))
    drawn = picture.draw(graph, chosen or groups)
    context = {
        "picture": drawn,
        "groups": groups[: picture.MAX_LABELS] if len(groups) > 1 and len(graph) > picture.MAX_LABELS else [],
        "chosen": chosen[0][1][0] if chosen else None,
        "strongest": sorted(drawn.dots, key=lambda dot: -dot.weight)[:24],
        "bridges": structure.bridges(graph),
        "drawn": len(graph),
        "total": Concept.objects.filter(user=request.user).current().count(),
    }
    return render(request, "interests/overview.html", context)


@require_safe
def concept(request: Request, pk: int) -> HttpResponse:
    found = owned(Concept, request.user, pk=pk)
    context = {
        "concept": found,
        "weight": found.weight_at(timezone.now(), half_life(request.user)),
        "sources": found.sources.exclude(message=None).select_related("message").order_by("-message__at")[:50],
        "around": {
            "Part of": found.broader.filter(expired=False),
            "Includes": found.narrower.filter(expired=False),
            "Related": found.related.filter(expired=False),
            "Comes up with": structure.neighbours(found)[:30],
        },
    }
    return render(request, "interests/concept.html", context)


@require_POST
def dismiss(request: Request, pk: int) -> HttpResponse:
    found = owned(Concept, request.user, pk=pk)
    suggestions.count_once(found, engaged=False)
    if "never" in request.POST:
        curation.mute(found)
    # It may stand both on the page and in the sidebar.
    return HttpResponse(f'<div hx-swap-oob="delete:.suggestion-{found.pk}"></div>')


@require_POST
def mute(request: Request, pk: int) -> HttpResponse:
    found = owned(Concept, request.user, pk=pk)
    curation.mute(found, muted="unmute" not in request.POST)
    return redirect(found)
