import pytest
from axe_playwright_python.sync_playwright import Axe
from django.conf import settings
from django.test import Client

from core.models import Project
from interests.models import Concept
from ops import example
from ucm.models import UserFact

# Preloading makes axe itself add a style element, which the pages' policy refuses.
OPTIONS = {"resultTypes": ["violations"], "preload": False}


@pytest.mark.parametrize(("scheme", "width"), [("light", 1280), ("dark", 390)])
def test_axe_finds_nothing_serious_and_no_page_is_too_wide(page, live_server, scheme, width):
    visitor = Client()
    visitor.force_login(example.create())
    session = visitor.cookies[settings.SESSION_COOKIE_NAME]
    page.context.add_cookies([{"name": session.key, "value": session.value, "url": live_server.url}])
    page.emulate_media(color_scheme=scheme)
    page.set_viewport_size({"width": width, "height": 800})
    paths = [
        *("/", "/new/", "/welcome/", "/search/?q=pottery", "/curiosity/", "/interests/", "/admin/"),
        f"/projects/{Project.objects.get().pk}/",
        Concept.objects.first().get_absolute_url(),
        UserFact.objects.first().get_absolute_url(),
    ]
    found = []
    for path in paths:
        page.goto(path, wait_until="networkidle")
        found += [
            (path, violation["id"], violation["nodes"][0]["html"][:120])
            for violation in Axe().run(page, options=OPTIONS).response["violations"]
            if violation["impact"] in ("serious", "critical")
        ]
        assert page.evaluate("document.documentElement.scrollWidth") <= width, path
    assert found == []
