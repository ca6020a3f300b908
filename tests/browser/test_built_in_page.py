from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from core.inference import machine, runtime
from engines.local_model.catalogue import SMALLER
from engines.local_model.speed import Speed


def test_the_owner_of_an_earlier_home_is_told_the_speed_and_switches(page, ana, unset, monkeypatch):
    monkeypatch.setattr(runtime, "is_ready", lambda: True)
    page.goto("/projects/")
    page.get_by_role("link", name="Switch to it, or keep this one").click()
    expect(page.get_by_text("Measuring this machine")).to_be_visible()

    monkeypatch.setattr(machine, "speed", lambda: Speed(40, 15, SMALLER.size))
    expect(page.get_by_text("SmolLM3 3B would suit it better.")).to_be_visible()
    assert Axe().run(page).response["violations"] == []

    page.get_by_role("button", name="Use SmolLM3 3B").click()
    expect(page.get_by_role("button", name="Use SmolLM3 3B")).to_have_count(0)
