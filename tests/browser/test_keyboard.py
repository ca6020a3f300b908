"""The chat without a mouse, and what a screen reader is told."""

import threading

from playwright.sync_api import expect

from tests.browser.test_chat import ask, box, finished
from tests.scripted import Stream

LISTEN = """new MutationObserver((changes) => {
  for (const { target, addedNodes } of changes) {
    if (target.id === "announcer") for (const node of addedNodes) console.info("Heard", node.textContent.trim());
  }
}).observe(document, { childList: true, subtree: true })"""


def say(page, text):
    expect(box(page)).to_be_focused()
    page.keyboard.type(text)
    page.keyboard.press("Enter")


def tab_back_to(page, control):
    expect(control).to_be_attached()
    for _ in range(30):
        page.keyboard.press("Shift+Tab")
        if control.evaluate("control => control === document.activeElement"):
            return
    raise AssertionError(f"The keyboard does not reach {control}")


def test_stop_regenerate_and_edit(page, ana, model):
    page.goto(ana.say("Hello").conversation.get_absolute_url())
    second, third = threading.Event(), threading.Event()
    model.will("chat", Stream(["The first. ", second, "The second. ", third, "The third."]), "Again.", "Edited.")
    say(page, "Count")
    reply, stop = page.locator(".turn-assistant").last, page.get_by_role("button", name="Stop")
    expect(reply).to_contain_text("The first.")
    tab_back_to(page, stop)
    second.set()
    expect(reply).to_contain_text("The second.")
    expect(stop).to_be_focused()
    page.keyboard.press("Enter")
    expect(reply).to_contain_text("Stopped")
    expect(box(page)).to_be_focused()
    third.set()

    tab_back_to(page, reply.get_by_role("button", name="Regenerate"))
    page.keyboard.press("Enter")
    finished(page, 2)
    expect(box(page)).to_be_focused()

    pen = page.get_by_label("Edit", exact=True).last
    tab_back_to(page, pen)
    field = page.get_by_label("Your message").last
    for key, focused in [("Enter", field), ("Escape", pen), ("Enter", field)]:
        page.keyboard.press(key)
        expect(focused).to_be_focused()
    page.keyboard.type(" to three\n")
    expect(reply).to_contain_text("Edited.")
    expect(page.locator(".message-user")).to_have_text(["Hello", "Count to three"])


def test_selecting_and_answering_a_question(page, ana, model):
    conversation = ana.say("I bake sourdough bread every weekend.").conversation
    ask(ana, model)
    page.goto(conversation.get_absolute_url())
    question = page.locator(".message-system")
    expect(box(page)).to_be_focused()
    page.keyboard.press("Escape")
    expect(question).to_have_attribute("aria-pressed", "false")
    tab_back_to(page, question)
    page.keyboard.press("Enter")
    say(page, "My neighbour gave me a starter.")
    expect(question).to_contain_text("answered")


def test_on_a_phone_the_sidebar_holds_the_focus_and_gives_it_back(page, ana):
    page.set_viewport_size({"width": 390, "height": 844})
    page.goto("/new/")
    menu = page.get_by_role("button", name="Menu")
    expect(box(page)).to_be_focused()
    tab_back_to(page, menu)
    page.keyboard.press("Enter")
    expect(page.locator("#sidebar .brand")).to_be_focused()
    for _ in range(15):
        page.keyboard.press("Tab")
        expect(page.locator("#main :focus")).to_have_count(0)
    page.keyboard.press("Escape")
    expect(page.locator("#sidebar")).to_be_hidden()
    expect(menu).to_be_focused()


def test_each_new_sentence_is_announced_once(page, ana, model):
    heard, rest = [], threading.Event()
    page.add_init_script(LISTEN)
    page.on("console", lambda line: line.text.startswith("Heard ") and heard.append(line.text.removeprefix("Heard ")))
    model.will("chat", "Hello there.", Stream(["The first. ", rest, "The second."]), "Something else entirely.")
    page.goto("/new/")
    say(page, "Hello")
    finished(page)
    say(page, "I bake sourdough bread every weekend.")
    expect(page.locator("#announcer")).to_contain_text("The first.")
    rest.set()
    finished(page, 2)
    page.get_by_role("button", name="Regenerate").last.click()
    expect(page.locator("#announcer")).to_contain_text("entirely")
    finished(page, 2)
    ask(ana, model)
    expect(page.locator("#announcer")).to_contain_text("sourdough baking?")
    page.reload()
    assert heard == [
        "Hello there.",
        "The first.",
        "The second.",
        "Something else entirely.",
        "How did you first get into sourdough baking?",
    ]


def test_a_dismissed_suggestion_leaves_the_sidebar_too(page, ana):
    ana.run("interests", "add", "lighthouses")
    page.goto("/new/")
    buttons = page.get_by_role("button", name="Dismiss lighthouses")
    expect(buttons).to_have_count(2)
    buttons.last.press("Enter")
    expect(buttons).to_have_count(0)
