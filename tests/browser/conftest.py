import os
import shutil
import threading

import pytest
from django.conf import settings
from playwright.sync_api import expect, sync_playwright

from tests.people import Person

expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def chromium():
    program = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if program is None:
        pytest.skip("CHROMIUM IS NOT INSTALLED, so the pages were not tested in a browser")
    # Playwright keeps an event loop in this thread, which Django would take for async code.
    os.environ["DJANGO_ALLOW_ASYNC_UNSAFE"] = "1"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)
    del os.environ["DJANGO_ALLOW_ASYNC_UNSAFE"]


@pytest.fixture
def page(chromium, live_server, transactional_db):
    context = chromium.new_context(base_url=live_server.url, timezone_id="Europe/Lisbon")
    page, errors = context.new_page(), []
    page.on("pageerror", lambda error: errors.append(str(error)))
    page.on("console", lambda line: "Content Security Policy" in line.text and errors.append((page.url, line.location)))
    yield page
    context.close()
    for thread in threading.enumerate():  # One that is still reading would deadlock with the emptying of the tables.
        if thread.name == "reply" or "process_request" in thread.name:
            thread.join(60)
    assert errors == []


@pytest.fixture
def ana(page, live_server):
    person = Person("ana")
    session = person.browser.cookies[settings.SESSION_COOKIE_NAME]
    page.context.add_cookies([{"name": session.key, "value": session.value, "url": live_server.url}])
    return person
