import pytest
from axe_playwright_python.sync_playwright import Axe
from django.conf import settings
from django.contrib import admin
from django.test import Client
from django.test.signals import template_rendered
from django.urls import reverse

from chat import turn
from core.access import accounts
from core.background import agents
from core.models import Conversation, Project
from curiosity import explorations
from curiosity.models import Note
from documents.models import Document
from interests.models import Concept
from ops import example
from tests.people import work
from ucm.models import UserFact

# Preloading makes axe itself add a style element, which the pages' policy refuses.
OPTIONS = {"resultTypes": ["violations"], "preload": False}
TEMPLATES = settings.BASE_DIR / "templates"
# These differ from 404.html only in their words.
UNVISITED = {"403.html", "403_csrf.html", "500.html"}

looks = pytest.mark.parametrize(("scheme", "width"), [("light", 1280), ("dark", 390)])


@pytest.fixture
def user(page, live_server, scheme, width):
    """The invented person, signed in."""
    user, visitor = example.create(), Client()
    agents.install()
    visitor.force_login(user)
    session = visitor.cookies[settings.SESSION_COOKIE_NAME]
    page.context.add_cookies([{"name": session.key, "value": session.value, "url": live_server.url}])
    page.emulate_media(color_scheme=scheme)
    page.set_viewport_size({"width": width, "height": 800})
    return user


@pytest.fixture
def unseen():
    """The templates of whole pages that have not been rendered yet."""
    pages = (path for path in TEMPLATES.rglob("*.html") if "{% extends" in path.read_text())
    names = {path.relative_to(TEMPLATES).as_posix() for path in pages} - UNVISITED

    def see(template, **details):
        names.discard(template.name)

    template_rendered.connect(see)
    yield names
    template_rendered.disconnect(see)


def faults(page, path=None):
    """What axe finds serious, and whether anything sticks out sideways."""
    if path:
        assert page.goto(path).status < 500, path
    page.locator(".htmx-request").first.wait_for(state="detached")
    found = [
        (page.url, violation["id"], violation["nodes"][0]["html"][:120])
        for violation in Axe().run(page, options=OPTIONS).response["violations"]
        if violation["impact"] in ("serious", "critical")
    ]
    if page.locator("html, .scroll").evaluate_all("all => all.some(each => each.scrollWidth > each.clientWidth)"):
        found.append((page.url, "too wide"))
    return found


@looks
def test_every_page_passes_axe_and_fits(page, user, unseen, settings, live_server):
    settings.KITH_URL = live_server.url
    finished = explorations.start(user, "glazes")
    work()
    shown = [
        finished,
        *(model.objects.first() for model in (Conversation, Concept, Document)),
        explorations.start(user, "raku"),
        Note.objects.create(user=user, title="Raku", text="Pots leave the kiln **glowing**."),
    ]
    offer = turn.accept(user, turn.Utterance("Forget that I'm allergic to peanuts"))
    list(turn.answer(offer))
    paths = [
        *(offer.conversation.get_absolute_url(), f"/c/{Conversation.objects.last().pk}/delete/"),
        *("/new/", "/search/?q=pottery", "/curiosity/", "/curiosity/explorations/", "/interests/", "/archive/"),
        *("/projects/", f"/projects/{Project.objects.get().pk}/", *(each.get_absolute_url() for each in shown)),
        *("/about-you/", "/coming-up/", "/reminders/", "/channels/"),
        *("/welcome/", "/setup/", "/setup/built-in/", "/login/", accounts.make_link(user), "/link/spent/", "/nowhere/"),
    ]
    found = [fault for path in paths for fault in faults(page, path)]
    settings.KITH_IS_DEMO = True
    page.goto(accounts.make_link(user))
    assert "/link/" not in page.url  # The demo asks for no password.
    found += faults(page)
    settings.OPENAI_BASE_URL = settings.OPENAI_MODEL = ""  # Only then does the page offer a choice.
    assert found + faults(page, "/setup/") == []
    assert {name for name in unseen if not name.startswith("admin/")} == set()


@looks
def test_every_page_of_the_admin_passes_axe_and_fits(page, user, unseen):
    fact = f"/admin/ucm/userfact/{UserFact.objects.first().pk}"
    paths = ["/admin/", "/admin/ucm/", "/admin/password_change/", "/admin/ucm/userfact/add/", f"{fact}/delete/"]
    old, new = UserFact.objects.filter(user=user).active()[:2]
    UserFact.objects.filter(pk=new.pk).update(review="conflict", conflicts_with=old)
    paths.append("/admin/ucm/userfact/review/")
    for model in admin.site._registry:
        name = f"admin:{model._meta.app_label}_{model._meta.model_name}"
        paths.append(reverse(f"{name}_changelist"))
        paths += [reverse(f"{name}_change", args=[row.pk]) for row in model.objects.all()[:1]]
    found = [fault for path in paths for fault in faults(page, path)]

    page.goto("/admin/forget/")
    page.get_by_label("What should Kith forget?").fill("peanuts")
    page.get_by_role("button", name="Find").click()
    page.get_by_role("button", name="Forget what is ticked").wait_for()
    found += faults(page)

    page.goto("/admin/interests/concept/")
    page.locator("#action-toggle").check()
    page.locator("[name=action]").select_option("reparent")
    page.get_by_role("button", name="Go").click()
    page.get_by_role("button", name="Apply").wait_for()
    assert found + faults(page) == []
    assert {name for name in unseen if name.startswith("admin/")} == set()
