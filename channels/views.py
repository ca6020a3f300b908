from typing import Any

from django.conf import settings
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from channels import notifications, upkeep
from channels.errors import DeliveryError
from channels.models import Bot, Channel
from channels.telegram import bot, linking
from core.errors import ForbiddenError, InvalidError
from core.http import Request, owned


def list_channels(request: Request) -> HttpResponse:
    refusal = ""
    if request.method == "POST":
        try:
            channel = notifications.add(request.user, request.POST.get("url", ""), include_text="text" in request.POST)
        except (InvalidError, ForbiddenError) as error:
            refusal = str(error)
        else:
            messages.success(request, f"Added {channel}. Press Test to try it.")
            return redirect("channels:list")
    own = Channel.objects.filter(user=request.user)
    context = {"notifications": own.filter(kind=Channel.Kind.NOTIFICATION), "refusal": refusal}
    return render(request, "channels/list.html", context | _about_telegram(request))


@require_POST
def set_token(request: Request) -> HttpResponse:
    if not request.user.is_superuser:
        raise ForbiddenError("Only the owner of this Kith can give it a bot.")
    try:
        bot.set_token("" if "off" in request.POST else request.POST.get("token", ""), request.user)
    except (InvalidError, DeliveryError) as error:
        messages.error(request, str(error))
    return redirect("channels:list")


@require_POST
def send_test(request: Request, pk: int) -> HttpResponse:
    channel = owned(Channel, request.user, pk=pk)
    try:
        upkeep.send_test(channel)
    except DeliveryError as error:
        messages.error(request, f"The test failed. {error}")
    else:
        messages.success(request, f"A test was sent to {channel}.")
    return redirect("channels:list")


@require_POST
def remove(request: Request, pk: int) -> HttpResponse:
    channel = owned(Channel, request.user, pk=pk)
    upkeep.remove(channel)
    messages.success(request, f"Removed {channel}. Nothing more is sent there.")
    return redirect("channels:list")


def _about_telegram(request: Request) -> dict[str, Any]:
    chat = Channel.objects.filter(user=request.user, kind=Channel.Kind.TELEGRAM).first()
    context = {"chat": chat, "has_bot": bool(bot.token()), "is_token_fixed": bool(settings.KITH_TELEGRAM_TOKEN)}
    if not context["has_bot"]:
        return context
    try:
        code = linking.code_for(request.user)
        return context | {"code": code, "link": linking.address_for(code), "bot": Bot.current()}
    except DeliveryError as error:
        return context | {"bot": Bot(error=str(error))}
