"""Two people, each with a marker in every kind of data. The walks are made from the registries, to cover what is new."""

import asyncio
import io
import logging
import re
from itertools import cycle, product

import mcp
import pytest
from django.apps import apps
from django.contrib import admin
from django.contrib.sessions.models import Session
from django.core import serializers
from django.core.management import call_command, get_commands, load_command_class
from django.db import connection, transaction
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.urls import URLResolver, get_resolver
from django.utils import timezone
from django_q.models import OrmQ

from abm import canon, claims
from abm.models import ABMItem, GuardIssue
from channels import outbox
from channels.mcp import server_for
from channels.models import Channel, ClientTurn
from core import summaries
from core.access import accounts
from core.admin.guarded import has_owner
from core.background import jobs
from core.models import ApiToken, Conversation, Derived, Job, Message, Project
from curiosity import explorations
from curiosity.models import Question
from documents import library
from reminders import clock
from tests.curating import address
from tests.people import command, work
from ucm.models import Person

HERS, HIS = "quillwort", "zedoary"
MARKUP = "<b hx-get=x>"


def as_client(person, path, body):
    headers = {"Authorization": f"Bearer {person.token}", "Accept": "application/json, text/event-stream"}
    return Client(headers=headers).post(path, body, content_type="application/json")


def complete(person, model_name, *texts):
    messages = [{"role": role, "content": text} for role, text in zip(cycle(["user", "assistant"]), texts)]
    return as_client(person, "/v1/chat/completions", {"model": model_name, "messages": messages, "user": "ben"})


def fill(person, word, model):
    """The markup rides along, to show that nobody's text ever becomes part of a page."""
    user = person.user
    model.will("chat", f"Great to hear that {word} suits you! I never give advice about {word} {MARKUP}.")
    model.will("Found", {"facts": [f"I grow {word} for a living."]})
    model.will("Topics", {"topics": [word, f"{word} tea"]}, {"topics": [word]})
    # The first lead is drawn by chance, and this question may suit only the second.
    model.defaults["Drafted"] = {"question": f"How did you come to grow {word} for a living?"}
    model.defaults["Finding"] = {"finding": f"{word} likes shade {MARKUP}.", "next": word, "done": True}
    reply = person.say(f"I grow {word} for a living. I love {word} tea. {MARKUP}", f"{word}-session")
    work()
    for agent in ("curiosity", "curiosity-researcher"):
        person.run("agent", "run", agent, "--force")
    person.post("projects", name=f"{word} {MARKUP}")
    library.add_file(
        Project.objects.get(user=user, name__startswith=word),
        f"{word}.md",
        f"# {word}\n{MARKUP}".encode(),
        library.Report(),
    )
    person.post("facts", text=f"My boat is called {word} {MARKUP}.")
    person.post("facts", text=f"My sister Ines sells {word} {MARKUP}.")
    model.will("Summarised", {"notes": [f"I grow {word} for a living."]})
    Conversation.objects.filter(pk=reply.conversation_id).update(history_from=reply.pk)
    summaries.queue(reply.conversation)
    person.post("persona/claims", text=f"I am fond of {word} {MARKUP}.", type="C-PET")
    # The judge may take markup for browsing the web, and the claim must reach the canon.
    claims.keep_both(ABMItem.objects.get(user=user, text__startswith=f"I am fond of {word}"))
    person.run("interests", "add", f"{word} {MARKUP}")
    canon.current(user)
    claim = ABMItem.objects.filter(user=user).last()
    GuardIssue.objects.create(user=user, claim=claim, message=reply, kind="tone", severity="low", sentence=word, odds=1)
    explorations.start(user, f"{word} {MARKUP}")
    person.say(f"Remind me tomorrow at 6pm to water the {word}", f"{word}-session")
    complete(person, "kith", "hi")
    person.post("reminders", text=f"sow {word} {MARKUP}", at=str(timezone.now()), repeats="daily")
    channel = Channel.objects.create(user=user, kind="notification", label=f"{word} {MARKUP}", is_blocked=True)
    clock.tick()
    outbox.queue(channel, reply)
    work()
    Person.objects.filter(user=user).update(name=f"{word} {MARKUP}")


@pytest.fixture
def people(ana, ben, model):
    """Ana is the superuser, and does the walking."""
    fill(ben, HIS, model)
    model.requests.clear()
    fill(ana, HERS, model)
    return ana, ben


def rows_of(user):
    return [row for model in apps.get_models() if has_owner(model) for row in model._base_manager.filter(user=user)]


def dump():
    """Every table, and what sessions and task rows hold once they are decoded."""
    tables = [serializers.serialize("json", model._base_manager.all()) for model in apps.get_models()]
    return str([tables, [row.get_decoded() for row in Session.objects.all()], [row.task for row in OrmQ.objects.all()]])


def routes(patterns=None, prefix="/"):
    for each in get_resolver().url_patterns if patterns is None else patterns:
        if not isinstance(each, URLResolver):
            yield prefix + str(each.pattern)
        elif each.app_name != "admin":
            yield from routes(each.url_patterns, prefix + str(each.pattern))


def text_of(response):
    assert response.status_code < 500, response.request["PATH_INFO"]
    return (b"".join(response.streaming_content) if response.streaming else response.content).decode(errors="replace")


def check(response):
    text = text_of(response)
    assert HIS not in text.lower(), response.request["PATH_INFO"]
    assert MARKUP not in text or "html" not in response.get("Content-Type", ""), response.request["PATH_INFO"]
    return text


@pytest.mark.django_db(transaction=True)  # MCP's tools run on threads, which see only what has been committed.
def test_nothing_of_one_person_reaches_another(people, model):
    ana, ben = people
    before = serializers.serialize("json", rows_of(ben.user))
    kinds = {type(row).__name__ for row in rows_of(ben.user) if HIS in serializers.serialize("json", [row])}
    assert kinds >= {
        "Message",
        "UserFact",
        "Concept",
        "Question",
        "Note",
        "ABMItem",
        "Canon",
        "Document",
        "Exploration",
        "Person",
        "Reminder",
        "ToolCall",
        "Channel",
    }

    walk_the_admin(ana, ben)
    walk_the_commands(ana)
    walk_as_a_client(ana, ben)
    walk_the_tools(ana, ben)  # Tables count alike, so this also forgets some of Ana's own facts.
    walk_the_routes(ana, ben)

    assert HIS not in str(model.requests)
    assert serializers.serialize("json", rows_of(ben.user)) == before


def walk_the_admin(ana, ben):
    seen = check(ana.browser.get("/admin/"))
    for kind, options in admin.site._registry.items():
        base = f"/admin/{kind._meta.app_label}/{kind._meta.model_name}/"
        for path in ("", "add/", "?q=grow"):
            seen += check(ana.browser.get(base + path, follow=True))
        for field in options.autocomplete_fields:
            names = {"app_label": kind._meta.app_label, "model_name": kind._meta.model_name, "field_name": field}
            check(ana.browser.get("/admin/autocomplete/", names))
        if not has_owner(kind):
            continue
        his = list(kind._base_manager.filter(user=ben.user).values_list("pk", flat=True)[:1])
        for pk in [*his, *kind._base_manager.filter(user=ana.user).values_list("pk", flat=True).order_by("-pk")[:1]]:
            for page in ("change", "history", "delete"):
                check(ana.browser.get(f"{base}{pk}/{page}/"))
        for action in ["delete_selected", *(options.actions or [])] * bool(his):
            check(ana.browser.post(base, {"action": action, "_selected_action": his, "post": "yes"}))
    assert HERS in seen


def walk_the_commands(ana):
    """Each action that needs no argument, and the ones that search."""
    calls = [["search", "grow"], ["facts", "recall", "grow"], ["audit"]]
    for name, app in get_commands().items():
        if app in ("ucm", "abm", "interests", "curiosity", "documents", "reminders", "channels") or name == "agent":
            program = load_command_class(app, name)
            program.create_parser("kith", name)
            for action, parser in (program._actions.choices if program._actions else {}).items():
                calls += [[name, action]] * (not any(argument.required for argument in parser._actions))
    calls.remove(["channels", "link"])  # It needs a bot, and shows only a new code.
    output = io.StringIO()
    for call in calls:
        call_command(*call, "--user", "ana", "--json", stdout=output, stderr=io.StringIO())
    assert HERS in output.getvalue()
    assert HIS not in output.getvalue()


def walk_the_tools(ana, ben):
    """Each MCP tool, with the ids and keys of Ben's memories wherever they fit, and then with his project."""
    memories = [row for row in rows_of(ben.user) if isinstance(row, Derived)]
    values = {"integer": {row.pk for row in memories}, "string": ["grow", Question.objects.get(user=ben.user).key]}
    project = Project.objects.get(user=ben.user).name

    async def walk():
        seen = ""
        async with mcp.Client(server) as client:
            for tool in (await client.list_tools()).tools:
                offered, required = tool.input_schema["properties"], tool.input_schema.get("required", [])
                for choice in product(*(values[offered[name]["type"]] for name in required)):
                    arguments = dict(zip(required, choice, strict=True))
                    seen += (await client.call_tool(tool.name, arguments)).model_dump_json()
                if "project" in offered:
                    refusal = await client.call_tool(tool.name, arguments | {"project": project})
                    assert "no project" in refusal.content[0].text, tool.name
        return seen

    server = server_for(ana.user)
    seen = asyncio.run(walk())
    assert HERS in seen
    assert HIS not in seen.lower()


def walk_as_a_client(ana, ben):
    """With the history of Ben's own chat, and then with his project."""
    his_reply = ClientTurn.objects.get(user=ben.user).message.replies.get().text
    assert complete(ana, "kith", "hi", his_reply, "What do I grow?").status_code == 200
    assert complete(ana, f"kith:{Project.objects.get(user=ben.user)}", "hi").status_code == 404
    assert HERS in check(Client(headers={"Authorization": f"Bearer {ana.token}"}).get("/v1/models"))
    search = {"name": "search", "arguments": {"query": "grow"}}
    assert HERS in check(as_client(ana, "/mcp", {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": search}))


def walk_the_routes(ana, ben):
    """Every id of Ben's goes into every place that takes one. Tables count alike, so Ana's own rows are hit too."""
    ids = {
        row.pk for row in rows_of(ben.user) if hasattr(row, "get_absolute_url") or isinstance(row, Project | Channel)
    }
    query = {"q": "grow", "topic": "grow", "before": 10**9, "length": 1, "status": "all"}
    paths = {re.sub(r"<[^>]+>", str(pk), route) for route in routes() for pk in ids if "^" not in route} - {"/logout/"}
    assert HERS in "".join(check(ana.browser.get(path, query)) for path in sorted(paths))
    for path in sorted(paths):
        pk = (re.findall(r"\d+", path) or [0])[0]
        check(ana.browser.post(path, {"rating": 1, "text": "x", "title": "x", "fact": pk, "claim": pk, "call": pk}))
        check(ana.browser.delete(path))


def test_no_route_shows_anything_without_signing_in(ana):
    ana.say(f"I grow {HERS}.")
    pk = Message.objects.first().pk
    for route in routes():
        path = re.sub(r"<[^>]+>", str(pk), route)
        is_public = path.startswith(("/login", "/link", "/api/health", "/api/docs", "/api/openapi"))
        assert is_public or Client().get(path).status_code in (302, 401, 404, 405), path


def test_erasing_leaves_no_trace_and_spares_the_other(people, caplog):
    ana, ben = people
    ben.browser.post(f"/admin/core/project/{Project.objects.get(user=ben.user).pk}/change/", {"name": f"{HIS} two"})
    hers = serializers.serialize("json", rows_of(ana.user))
    command("users", "erase", "ben", "--yes")
    assert HIS not in dump() + caplog.text
    assert serializers.serialize("json", rows_of(ana.user)) == hers


def test_a_crash_is_logged_with_its_place_but_without_words_or_secrets(ana, monkeypatch):
    def crash(secret):
        with connection.cursor() as cursor:
            cursor.execute("SELECT %s::integer", [HERS])  # PostgreSQL's error quotes the value.

    [handler] = [each for each in logging.getLogger().handlers if each.name == "stderr"]
    monkeypatch.setattr(handler, "stream", log := io.StringIO())
    monkeypatch.setattr(accounts, "find_link", crash)
    with transaction.atomic():
        assert Client(raise_request_exception=False).get(f"/link/{HERS}/").status_code == 500
        transaction.set_rollback(True)

    assert all(part in log.getvalue() for part in ("500 at /link/<slug:secret>/", "in crash", "DataError"))
    assert HERS not in log.getvalue()


def test_a_person_cannot_raise_their_own_rights(ana, ben):
    for path in ("core/user/", f"core/user/{ben.user.pk}/change/", "core/agent/", "django_q/schedule/"):
        assert ben.browser.get(f"/admin/{path}").status_code in (403, 404)
    form = {"time_zone": "UTC", "autonomy_mode": "normal", "trust_level": "adaptive_auto", "user": ana.user.pk}
    assert ben.browser.post(f"/admin/core/profile/{ben.user.profile.pk}/change/", form).status_code == 302
    assert ben.user.profile.trust_level == "observe"
    assert ben.browser.post("/setup/", {"action": "built-in"}).status_code == 403


def test_wrong_passwords_and_tokens_are_throttled(ana):
    visitor = Client()
    attempts = [visitor.post("/login/", {"username": "ana", "password": "wrong"}).status_code for _ in range(11)]
    assert attempts == [200] * 10 + [429]
    guesses = [visitor.get("/api/facts", headers={"Authorization": "Bearer no"}).status_code for _ in range(21)]
    assert guesses == [401] * 20 + [429]
    assert ana.get("facts") == {"facts": []}


def test_pages_forbid_outside_content_and_unknown_host_names(ana):
    assert "default-src 'self'" in ana.browser.get("/new/")["Content-Security-Policy"]
    assert ana.browser.get("/new/", headers={"Host": "kith.invalid"}).status_code == 400


def test_no_page_makes_more_queries_as_its_rows_grow(ana, model, tmp_path):
    def grow(word):
        fill(ana, word, model)
        (notes := tmp_path / f"{word}.md").write_text(f"# {word}\n\nIt likes shade.")
        ana.run("import", notes, "--no-learn")
        accounts.issue_token(ApiToken(user=ana.user, name=word))
        accounts.add_account(word)
        jobs.enqueue(word, ana.user, [1])
        Job.objects.update(parked=True)

    def queries(path):
        with CaptureQueriesContext(connection) as captured:
            text_of(ana.browser.get(path, {} if path in lists else {"q": "grow", "topic": "grow"}))
        return len(captured)

    grow(HERS)
    lists = {address(kind) for kind in admin.site._registry}
    firsts = {type(row): row for row in reversed(rows_of(ana.user)) if hasattr(row, "get_absolute_url")}
    paths = {"/admin/", *lists, *(row.get_absolute_url() for row in firsts.values())}
    paths |= {route for route in routes() if not re.search("[<^]", route)} - {"/logout/", "/api/openapi.json"}
    few = {path: queries(path) for path in sorted(paths)}
    for word in ("marigold", "samphire"):
        grow(word)
    # One more is allowed for a prefetch that had nothing to fetch before. A query for each row would add two.
    assert [path for path in few if queries(path) > few[path] + 1] == []
