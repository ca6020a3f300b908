from django.http import HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from chat import about
from core.http import Request
from ucm import agenda
from ucm.models import UserFact


@require_safe
def about_you(request: Request) -> HttpResponse:
    return render(request, "chat/about.html", {"sections": about.sections(request.user)})


@require_safe
def coming_up(request: Request) -> HttpResponse:
    return render(request, "chat/agenda.html", {"events": agenda.coming_up(request.user, UserFact.objects.all())})
