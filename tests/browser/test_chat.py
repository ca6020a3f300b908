import re
import threading

from playwright.sync_api import expect

from core.access import accounts
from core.models import Message, Profile
from curiosity.models import Question
from tests.people import work
from tests.scripted import Refusal, Stream
from ucm.models import UserFact


def box(page):
    return page.get_by_role("textbox", name="Message", exact=True)


def send(page, text):
    box(page).fill(text)
    page.keyboard.press("Enter")


def finished(page, count=1):
    expect(page.locator(".turn-assistant[data-status=done]")).to_have_count(count)


def refresh(page):
    page.evaluate("htmx.trigger(document.body, 'refresh')")


def ask(ana, model):
    model.will("Drafted", {"question": "How did you first get into sourdough baking?"})
    ana.run("agent", "run", "curiosity", "--force")


def test_from_the_first_link_to_a_fact_and_its_undo(page, model, live_server, settings):
    settings.KITH_URL = live_server.url
    model.will("Found", {"facts": ["My dog is called Miso."]})
    page.goto(accounts.make_link(None))
    page.get_by_label("Your name").fill("ana")
    page.get_by_label("Password").fill("a long password")
    page.get_by_role("button", name="Continue").click()
    page.get_by_role("link", name="Continue").click()
    page.get_by_label("Learn facts about me").check()
    page.get_by_role("button", name="Agree and continue").click()
    send(page, "My dog is called Miso.")
    finished(page)
    assert Profile.objects.get().time_zone == "Europe/Lisbon"

    work()
    expect(page.locator(".note")).to_contain_text("Learned: My dog is called Miso.")
    page.get_by_role("button", name="Undo").click()
    expect(page.locator(".note")).to_have_count(0)
    assert not UserFact.objects.exists()


def test_a_reload_in_mid_reply_loses_nothing_and_stop_ends_it(page, ana, model):
    second, third = threading.Event(), threading.Event()
    model.will("chat", Stream(["The first. ", second, "The second. ", third, "The third."]))
    page.goto("/new/")
    send(page, "Count")
    expect(page.locator(".message-assistant")).to_have_text("The first.")
    page.reload()
    second.set()
    expect(page.locator(".message-assistant")).to_have_text("The first. The second.")
    page.get_by_role("button", name="Stop").click()
    expect(page.get_by_text("Stopped")).to_be_visible()
    third.set()
    assert len(model.asked("chat")) == 1
    assert Message.objects.last().text == "The first. The second. "


def test_retry_regenerate_and_edit(page, ana, model):
    page.goto(ana.say("Hello").conversation.get_absolute_url())
    model.will("chat", Refusal(500), "Retried.", "Regenerated.", "Edited.")
    expect(box(page)).to_be_focused()
    page.keyboard.type("One")
    page.keyboard.press("Shift+Enter")
    page.keyboard.type("two")
    page.keyboard.press("Enter")
    last = page.locator(".turn-assistant").last
    expect(last).to_contain_text("failed with error 500")
    assert Message.objects.by_person().last().text == "One\ntwo"
    last.get_by_role("button", name="Retry").click()
    expect(last).to_contain_text("Retried.")
    last.get_by_role("button", name="Regenerate").click()
    expect(last).to_contain_text("Regenerated.")
    finished(page, 2)
    page.get_by_label("Edit", exact=True).last.click()
    page.get_by_label("Your message").last.fill("Three")
    page.get_by_role("button", name="Save and send").last.click()
    expect(last).to_contain_text("Edited.")
    expect(page.locator(".message-user")).to_have_text(["Hello", "Three"])


def test_continue_gets_the_rest_of_a_cut_reply(page, ana, model):
    model.will("chat", Stream(["Knead it, then let it"], finish="length"), "rise overnight.")
    page.goto(ana.say("How is bread made?").conversation.get_absolute_url())
    page.get_by_role("button", name="Continue").click()
    expect(page.locator(".message-assistant")).to_have_text(["Knead it, then let it", "rise overnight."])


def test_a_question_arrives_is_selected_cancelled_and_answered(page, ana, model):
    page.goto(ana.say("I bake sourdough bread every weekend.").conversation.get_absolute_url())
    ask(ana, model)
    question, indicator = page.locator(".message-system"), page.locator(".reply-indicator")
    expect(question).to_have_class(re.compile("message-selected"))
    expect(indicator).to_contain_text("How did you first get into sourdough baking?")

    page.get_by_label("Cancel reply").click()
    expect(indicator).to_be_hidden()
    question.press("Enter")
    send(page, "My neighbour gave me a starter.")
    finished(page, 2)
    expect(question).to_contain_text("answered")
    expect(indicator).to_be_hidden()

    page.locator(".turn-user").last.hover()
    page.get_by_role("button", name="Not an answer").click()
    expect(question).not_to_contain_text("answered")
    assert Question.objects.get().status == "pending"


def test_a_half_typed_message_never_becomes_an_answer(page, ana, model):
    page.goto(ana.say("I bake sourdough bread every weekend.").conversation.get_absolute_url())
    box(page).fill("By the way")
    ask(ana, model)
    refresh(page)
    expect(page.locator(".message-system")).to_be_visible()
    page.keyboard.press("Enter")
    finished(page, 2)
    assert Question.objects.get().status == "pending"


def test_older_messages_load_on_scroll(page, ana):
    said = [{"role": "user", "text": f"Entry {number}.", "sessionId": "s"} for number in range(45)]
    ana.post("messages", messages=said, learn=False)
    page.goto("/")
    expect(page.locator(".turn")).to_have_count(30)
    page.locator("#scroller").evaluate("scroller => scroller.scrollTop = 0")
    expect(page.locator(".turn")).to_have_count(45)
    expect(page.get_by_text("Entry 15.", exact=True)).to_be_in_viewport()


def test_a_refused_message_stays_in_the_box_with_the_reason(page, ana):
    page.goto("/new/")
    send(page, "word " * 10_100)
    expect(page.locator("#toast")).to_contain_text("50,000 characters")
    assert len(page.locator("textarea").input_value()) == 50_500
