import uuid
from typing import Any

from django.db.models import prefetch_related_objects
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils import timezone
from django.views.decorators.http import require_POST, require_safe

from chat import background, display, replies, turn
from chat.display import PAGE, WATCHED
from chat.schemas import replied_to
from core.access import consent
from core.background import jobs
from core.errors import InvalidError
from core.http import Request, number, numbers, owned
from core.inference import llm
from core.models import Conversation, Job, Profile, Project
from core.search.query import Query
from core.talk import conversations
from core.talk.projects import find_project
from engines.text.cleaning import clip, storable
from interests import suggestions
from interests.models import Concept


@require_safe
def home(request: Request) -> HttpResponse:
    latest = Conversation.objects.filter(user=request.user).first()
    return redirect(latest or "chat:new")


@require_safe
def new(request: Request) -> HttpResponse:
    context = {
        "session_id": uuid.uuid4().hex,
        "project": find_project(request.user, request.GET.get("project")),
        "suggestions": suggestions.for_today(request.user, 4),
    }
    return _page(request, context)


@require_safe
def conversation(request: Request, pk: int) -> HttpResponse:
    """The latest messages, or those around `at`."""
    found = owned(Conversation, request.user, pk=pk)
    messages = found.messages.all()
    replies.settle_abandoned(messages)
    at = number(request.GET, "at", default=0)
    later = list(messages.filter(pk__gt=at).values_list("pk", flat=True)[: PAGE + 1]) if at else []
    has_newer = len(later) > PAGE
    window = messages.filter(pk__lt=later[-1]) if has_newer else messages
    shown = display.show(found, window.reverse()[: 2 * PAGE if at else PAGE])
    context = {
        "conversation": found,
        "session_id": found.session_id,
        "project": found.project,
        "shown": shown,
        "has_older": bool(shown) and messages.filter(pk__lt=shown[0].message.pk).exists(),
        "has_newer": has_newer,
    }
    return _page(request, context)


@require_safe
def older(request: Request, pk: int) -> HttpResponse:
    found = owned(Conversation, request.user, pk=pk)
    shown = display.show(found, found.messages.filter(pk__lt=number(request.GET, "before")).reverse()[:PAGE])
    context = {"conversation": found, "shown": shown, "has_older": len(shown) == PAGE}
    return render(request, "chat/messages.html", context)


@require_safe
def updates(request: Request, pk: int) -> HttpResponse:
    """Messages after the page's last one, those of its latest that look different now, and those that have gone."""
    found = owned(Conversation, request.user, pk=pk)
    after, current = number(request.GET, "after", default=0), request.GET.get("digests", "").split()
    latest = found.messages.filter(pk__lte=after).reverse().values("pk")[:WATCHED]
    shown = display.show(
        found, (found.messages.filter(pk__in=latest) | found.messages.filter(pk__gt=after))[: WATCHED + PAGE]
    )
    on_page = set(numbers(request.GET.get("shown", "").split()))
    gone = on_page - set(found.messages.filter(pk__in=on_page).values_list("pk", flat=True))
    added, changed = [], []
    for entry in shown:
        if entry.message.pk > after:
            added.append(entry)
        elif entry.message.status != "writing" and f"{entry.message.pk}:{entry.digest}" not in current:
            changed.append(entry)
    return render(request, "chat/messages.html", {"gone": gone, "shown": added, "changed": changed})


@require_POST
def send(request: Request) -> HttpResponse:
    data = request.POST
    said = turn.Utterance(
        text=data.get("text", ""),
        session_id=data.get("session_id"),
        project=find_project(request.user, data.get("project")),
        reply_to=replied_to(request.user, data.get("reply_to")),
        request_id=data.get("request_id"),
        off_record="off_record" in data,
        is_reply_guessed=bool(data.get("reply_guessed")),
    )
    reply = turn.accept(request.user, said)
    background.write(reply)
    if "is_new" in data or not request.htmx:
        return redirect(reply.conversation)
    return HttpResponse(status=204, headers={"HX-Trigger": "refresh"})


@require_POST
def talk_about(request: Request, pk: int) -> HttpResponse:
    """Take up a suggested interest, which passes over those shown beside it."""
    concept = owned(Concept, request.user, pk=pk)
    beside = numbers(request.POST.get("shown", "").split()[:20])
    suggestions.choose(concept, list(Concept.objects.filter(user=request.user, pk__in=beside)))
    said = turn.Utterance(f"Let's talk about {concept}.", request_id=f"topic-{pk}-{timezone.now():%Y%m%d%H%M}")
    reply = turn.accept(request.user, said)
    background.write(reply)
    return redirect(reply.conversation)


@require_POST
def change(request: Request, pk: int) -> HttpResponse:
    found = owned(Conversation, request.user, pk=pk)
    values: dict[str, str | Project | None] = {}
    if "title" in request.POST:
        values["title"] = clip(storable(request.POST["title"]), 200)
        if not values["title"]:
            raise InvalidError("A conversation's name needs some words.")
    if "project" in request.POST:
        values["project"] = find_project(request.user, request.POST["project"])
    conversations.change(found, **values)
    return redirect(found)


@require_safe
def search(request: Request) -> HttpResponse:
    text, project = request.GET.get("q", ""), find_project(request.user, request.GET.get("project"))
    passages = [hit.passage for hit in Query(request.user, text, project).search(k=20)]
    prefetch_related_objects(passages, "item")
    context = {
        "q": text,
        "project": project,
        "passages": passages,
        "projects": Project.objects.filter(user=request.user),
    }
    return render(request, "chat/search.html", context)


def _page(request: Request, context: dict[str, Any]) -> HttpResponse:
    user, now = request.user, timezone.now()
    if consent.must_be_asked(user.profile):
        return redirect("welcome")
    if llm.profile().worth_warming and (
        not user.profile.last_active_at or (now - user.profile.last_active_at).total_seconds() > 600
    ):
        jobs.enqueue("warm", user, [user.pk], Job.Priority.JUST_SAID)
    Profile.objects.filter(user=user).update(last_active_at=now)
    own = {"projects": Project.objects.filter(user=user), "request_id": uuid.uuid4().hex}
    return render(request, "chat/page.html", context | own)
