"""What a person typed stays theirs, and the page shows what is really there."""

import pytest
from django.contrib.sessions.models import Session
from playwright.sync_api import expect

from chat import revising, turn
from core.forgetting import forget
from core.models import Conversation, Message
from curiosity.models import Question
from tests.browser.test_chat import ask, box, finished, refresh, send
from tests.learning import facts, teach
from tests.people import Person


def sign_in(page, name):
    page.get_by_label("Username").fill(name)
    page.get_by_label("Password").fill("a long password")
    page.get_by_role("button", name="Sign in").click()


def test_a_draft_is_not_shown_to_the_next_person_on_that_tab(page, ana):
    Person("ben")
    page.goto("/new/")
    box(page).fill("A secret of Ana's")
    Session.objects.all().delete()
    page.reload()
    sign_in(page, "ben")

    expect(box(page)).to_be_focused()
    expect(box(page)).to_have_value("")
    assert "secret" not in page.evaluate("JSON.stringify(sessionStorage)")


def test_a_reload_keeps_a_draft_off_the_record(page, ana):
    page.goto("/new/")
    box(page).fill("A secret")
    page.get_by_label("Off the record").check()
    page.reload()
    expect(box(page)).to_have_value("A secret")
    page.keyboard.press("Enter")
    finished(page)
    assert Conversation.objects.get().off_record

    page.goto("/new/")
    expect(page.get_by_label("Off the record")).not_to_be_checked()


def test_a_message_survives_an_expired_sign_in(page, ana):
    first = ana.say("Hello", "first").conversation
    ana.say("Hello", "latest")
    page.goto(first.get_absolute_url())
    page.route("**/updates/**", lambda request: request.abort())  # So that it is Send which finds out.
    page.wait_for_load_state("networkidle")
    Session.objects.all().delete()
    send(page, "A long thought")
    sign_in(page, "ana")
    page.unroute("**/updates/**")

    expect(box(page)).to_have_value("A long thought")
    box(page).press("Enter")
    finished(page, 2)
    assert Message.objects.get(text="A long thought").conversation == first


def test_a_question_that_kith_selected_is_answered_only_by_words_about_it(page, ana, model):
    page.goto(ana.say("I bake sourdough bread every weekend.").conversation.get_absolute_url())
    ask(ana, model)
    expect(page.locator(".reply-indicator")).to_be_visible()
    send(page, "What is the capital of Australia?")
    finished(page, 2)
    assert Question.objects.get().status == "pending"

    page.locator(".turn-user").last.hover()
    page.get_by_role("button", name="This answers the question").click()
    expect(page.locator(".message-system")).to_contain_text("answered")


def test_a_second_tab_loses_what_was_edited_away_or_deleted(page, ana):
    said = ana.say("The old words").reply_to
    page.goto(said.conversation.get_absolute_url())
    list(turn.answer(revising.edit(said, "The new words")))
    refresh(page)
    expect(page.locator(".message-user")).to_have_text(["The new words"])
    finished(page, 1)

    forget(ana.user, Conversation.objects.all())
    refresh(page)
    expect(page.locator(".turn")).to_have_count(0)


def test_forgetting_by_ticks_and_clicks(page, ana, model):
    teach(ana, model, "I have asthma.")
    ana.say("My asthma is why I swim.")
    page.goto("/new/")
    send(page, "Forget that I have asthma")
    expect(page.locator(".offer")).to_contain_text("To be deleted: 1 fact")
    page.get_by_label("You said My asthma is why I swim.").uncheck()
    page.get_by_label("Title My asthma is why I swim.").uncheck()
    page.get_by_role("button", name="Forget", exact=True).click()
    expect(page.locator(".message-assistant")).to_contain_text("Forgotten.")
    expect(page.locator("#conversations")).to_contain_text("My asthma is why")
    expect(page.locator("#conversations")).not_to_contain_text("I have asthma")
    page.get_by_role("button", name="Delete the messages too").click()
    expect(page.locator(".turn")).to_have_count(0)

    assert facts(ana, "all") == []
    assert [each.text for each in Message.objects.by_person().usable()] == ["My asthma is why I swim."]


@pytest.mark.parametrize("is_first", [True, False])
def test_a_message_sent_while_another_is_on_its_way_follows_it(page, ana, is_first):
    page.goto("/new/" if is_first else ana.say("Hello").conversation.get_absolute_url())
    held = []
    page.route("**/send/", lambda request: held.append(request), times=1)
    send(page, "One thought")
    box(page).press_sequentially("And another")
    box(page).press("Enter")
    held[0].continue_()

    finished(page, 2 if is_first else 3)
    said = Conversation.objects.get().messages.by_person()
    assert [message.text for message in said][-2:] == ["One thought", "And another"]
    expect(box(page)).to_have_value("")
