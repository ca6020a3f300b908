"""The offer to forget under a reply, and the pages that say what a deletion takes."""

from functools import partial

from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_http_methods, require_POST
from django_htmx.http import HttpResponseClientRefresh

from chat import forgetting, revising
from chat.views.messages import shown
from core.forgetting import forget
from core.http import Request, numbers, owned
from core.models import Conversation, Message
from core.views.deleting import ask_first


@require_POST
def answer_offer(request: Request, pk: int) -> HttpResponse:
    offer, button = owned(Message, request.user, pk=pk), request.POST.get("button")
    if button == "delete":
        forgetting.delete_messages(offer)
        return HttpResponseClientRefresh()
    if button == "keep":
        forgetting.close(offer)
    elif button == "forget":
        forgetting.tick(offer, numbers(request.POST.getlist("ticked")))
        forgetting.confirm(offer)
    return shown(request, offer)


@require_POST
def offer_plan(request: Request, pk: int) -> HttpResponse:
    """Keeps the ticks, for a yes that is typed, and says what they come to."""
    offer = owned(Message, request.user, pk=pk)
    forgetting.tick(offer, numbers(request.POST.getlist("ticked")))
    return render(request, "chat/offer_plan.html", {"plan": forgetting.plan_of(offer)})


@require_http_methods(["GET", "POST"])
def delete_conversation(request: Request, pk: int) -> HttpResponse:
    found = owned(Conversation, request.user, pk=pk)
    page = ask_first(request, partial(forget, request.user, [found]), found, "Delete this conversation?")
    return page or redirect("chat:home")


@require_http_methods(["GET", "POST"])
def delete_message(request: Request, pk: int) -> HttpResponse:
    found = owned(Message, request.user, pk=pk)
    page = ask_first(request, partial(revising.delete, found), found, "Delete this message?")
    return page or redirect("chat:conversation", found.conversation_id)
