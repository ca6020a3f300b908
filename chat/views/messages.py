"""What can be done to one message. Each view answers with the message as it now looks."""

import time
from datetime import timedelta

from django.http import HttpResponse
from django.shortcuts import render
from django.utils import timezone
from django.views.decorators.http import require_POST, require_safe
from django_htmx.http import HttpResponseClientRefresh

from abm import claims
from abm.models import ABMItem
from chat import background, display, replies, revising, tools, turn
from core.forgetting import forget
from core.http import Request, number, owned
from core.models import Message, ToolCall
from curiosity import questions
from curiosity.models import Question
from reminders import appointments, scheduling
from reminders.models import Arrival, Reminder
from ucm import curation
from ucm.models import UserFact

WAIT_SECONDS, LOOK_EVERY = 2.0, 0.08
RATINGS = Message.Rating.values


@require_safe
def progress(request: Request, pk: int) -> HttpResponse:
    """Answers once the reply has grown. It only reads, so asking again never starts a second reply."""
    row = Message.objects.filter(user=request.user, pk=pk)
    reply = owned(Message, request.user, pk=pk)
    unchanged = row.filter(status=Message.Status.WRITING, text=reply.text, note=reply.note)
    deadline = time.monotonic()
    if len(reply.text) == number(request.GET, "length", default=0):
        deadline += WAIT_SECONDS
    while time.monotonic() < deadline and unchanged.exists():
        time.sleep(LOOK_EVERY)
    replies.settle_abandoned(row)
    return shown(request, reply)


@require_POST
def stop(request: Request, pk: int) -> HttpResponse:
    replies.stop(reply := owned(Message, request.user, pk=pk))
    return shown(request, reply)


@require_POST
def again(request: Request, pk: int) -> HttpResponse:
    earlier = owned(Message, request.user, pk=pk)
    background.write(reply := revising.write_again(earlier))
    return shown(request, earlier, reply)


@require_POST
def go_on(request: Request, pk: int) -> HttpResponse:
    cut = owned(Message, request.user, pk=pk, is_cut=True)
    said = turn.Utterance(turn.GO_ON, cut.conversation.session_id, cut.project, request_id=f"go-on-{pk}")
    background.write(turn.accept(request.user, said))
    return shown(request, cut)


@require_POST
def rate(request: Request, pk: int) -> HttpResponse:
    message, rating = owned(Message, request.user, pk=pk), number(request.POST, "rating", RATINGS)
    if hasattr(message, "question"):
        questions.vote(message.question, rating)
    else:
        revising.rate(message, rating)
    return shown(request, message)


@require_POST
def edit(request: Request, pk: int) -> HttpResponse:
    background.write(revising.edit(owned(Message, request.user, pk=pk), request.POST.get("text", "")))
    return HttpResponseClientRefresh()


@require_POST
def dismiss(request: Request, pk: int) -> HttpResponse:
    questions.dismiss(question := owned(Question, request.user, message=pk))
    return shown(request, question.message)


@require_POST
def link(request: Request, pk: int) -> HttpResponse:
    message = owned(Message, request.user, pk=pk, role=Message.Role.USER)
    before = Question.objects.pending().filter(message__conversation=message.conversation_id, message__lt=pk)
    questions.link(message, owned(before.order_by("-message"), request.user))
    return shown(request, message)


@require_POST
def unlink(request: Request, pk: int) -> HttpResponse:
    questions.unlink(message := owned(Message, request.user, pk=pk))
    return shown(request, message)


@require_POST
def forget_fact(request: Request, pk: int) -> HttpResponse:
    message, fact = (
        owned(Message, request.user, pk=pk),
        owned(UserFact, request.user, pk=number(request.POST, "fact")),
    )
    if "undo" in request.POST:
        curation.undo(fact, message)
    elif answer := request.POST.get("true"):
        curation.answer_doubt(fact, answer)
    else:
        forget(request.user, [fact])
    return shown(request, message)


@require_POST
def judge_claim(request: Request, pk: int) -> HttpResponse:
    message, claim = (
        owned(Message, request.user, pk=pk),
        owned(ABMItem, request.user, pk=number(request.POST, "claim")),
    )
    if "undo" in request.POST:
        claims.undo(claim)
    elif "right" in request.POST:
        claims.mark_right(claim)
    elif "both" in request.POST:
        claims.keep_both(claim)
    else:
        claims.retire(claim, ABMItem.Status.REJECTED)
    return shown(request, message)


@require_POST
def undo_call(request: Request, pk: int) -> HttpResponse:
    reply = owned(Message, request.user, pk=pk)
    tools.undo(owned(ToolCall, request.user, reply=reply, pk=number(request.POST, "call")))
    return shown(request, reply)


@require_POST
def remind(request: Request, pk: int) -> HttpResponse:
    """Take up the offer of a reminder for an appointment, or take that back."""
    message = owned(Message, request.user, pk=pk)
    if "undo" in request.POST:
        scheduling.cancel(owned(Reminder, request.user, pk=number(request.POST, "undo")))
    else:
        appointments.remind_of(owned(UserFact, request.user, pk=number(request.POST, "fact")))
    return shown(request, message)


@require_POST
def snooze(request: Request, pk: int) -> HttpResponse:
    arrival = owned(Arrival, request.user, message=pk)
    minutes = number(request.POST, "minutes", range(1, 24 * 60 + 1))
    scheduling.snooze(arrival.reminder, timezone.now() + timedelta(minutes=minutes))
    return shown(request, arrival.message)


def shown(request: Request, *messages: Message) -> HttpResponse:
    rows = Message.objects.filter(pk__in=[message.pk for message in messages])
    response = render(request, "chat/messages.html", {"shown": display.show(messages[0].conversation, rows)})
    if request.method == "POST":  # Its neighbours may have changed too.
        response["HX-Trigger-After-Swap"] = '{"refresh": {"target": "body"}}'
    return response
