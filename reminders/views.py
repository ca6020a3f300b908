from django.contrib import messages
from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST, require_safe

from core.http import Request, owned
from reminders import feed, scheduling, wording
from reminders.forms import ReminderForm
from reminders.models import CalendarLink, Reminder

EARLIER_SHOWN = 10


def list_reminders(request: Request) -> HttpResponse:
    form = ReminderForm(request.POST or None)
    if form.is_valid():
        messages.success(request, f"Set: {wording.line_for(form.store(request.user))}.")
        return redirect("reminders:list")
    own = Reminder.objects.filter(user=request.user)
    context = {
        "form": form,
        "pending": own.pending(),
        "earlier": own.exclude(status=Reminder.Status.PENDING).reverse()[:EARLIER_SHOWN],
        "calendar_link": CalendarLink.objects.filter(user=request.user).first(),
        "new_address": request.session.pop("calendar_address", ""),
    }
    return render(request, "reminders/list.html", context)


@require_POST
def snooze(request: Request, pk: int) -> HttpResponse:
    scheduling.snooze(reminder := owned(Reminder, request.user, pk=pk))
    messages.success(request, f"Snoozed: {wording.line_for(reminder)}.")
    return redirect("reminders:list")


@require_POST
def cancel(request: Request, pk: int) -> HttpResponse:
    scheduling.cancel(reminder := owned(Reminder, request.user, pk=pk))
    messages.success(request, f"Cancelled: {reminder}.")
    return redirect("reminders:list")


@require_POST
def restore(request: Request, pk: int) -> HttpResponse:
    scheduling.restore(reminder := owned(Reminder, request.user, pk=pk))
    messages.success(request, f"Set again: {wording.line_for(reminder)}.")
    return redirect("reminders:list")


@require_POST
def change_address(request: Request) -> HttpResponse:
    if "revoke" in request.POST:
        feed.revoke_address(request.user)
        messages.success(request, "The calendar's address no longer works.")
    else:
        request.session["calendar_address"] = feed.make_address(request.user)
    return redirect("reminders:list")


@require_safe
@login_not_required
def calendar(request: HttpRequest, secret: str) -> HttpResponse:
    return HttpResponse(feed.calendar_of(feed.owner_of(secret)), content_type="text/calendar; charset=utf-8")
