from typing import Any

from django.conf import settings
from django.contrib.auth import login
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.views import LoginView
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.debug import sensitive_post_parameters

from core.access import accounts, consent, throttle
from core.forms import LinkForm, SignInForm, WelcomeForm
from core.http import Request
from core.inference import model_choice
from engines.text.cleaning import fold


class SignIn(LoginView):
    template_name = "core/login.html"
    form_class = SignInForm

    def post(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        who = request.META.get("REMOTE_ADDR"), fold(request.POST.get("username", "").strip())
        throttle.SIGN_IN.check(who)
        response = super().post(request, *args, **kwargs)
        if response.status_code == 200:
            throttle.SIGN_IN.note(who)
        return response


@login_not_required
@sensitive_post_parameters()
def link(request: HttpRequest, secret: str) -> HttpResponse:
    """Only a POST uses the link up, since mail and chat programs open links to preview them."""
    found = accounts.find_link(secret)
    if found and found.user and settings.KITH_IS_DEMO:  # An invented person has nothing to protect.
        login(request, found.user)
        return redirect("chat:home")
    form = LinkForm(request.POST or None, found.user if found else None)
    if found and not form.is_valid():
        return render(request, "core/link.html", {"form": form, "first": found.user is None})
    if found and (user := accounts.use_link(secret, form.cleaned_data["username"], form.cleaned_data["password"])):
        login(request, user)
        return redirect("setup" if found.user is None else "chat:home")
    return render(request, "core/link_dead.html", status=410)


def welcome(request: Request) -> HttpResponse:
    form = WelcomeForm(request.POST or None, request.user.profile)
    host = model_choice.remote_host()
    # An agreement counts only for the host that the page named.
    if form.is_valid() and request.POST.get("host", "") == host:
        consent.agree(request.user, **form.choices())
        return redirect("chat:home")
    return render(request, "core/welcome.html", {"form": form, "host": host})
