"""Summaries of what has left the prompt, and questions that want an overview."""

from datetime import UTC, datetime, timedelta

import pytest
import time_machine

from chat import revising
from core.forgetting import forget
from core.models import Message, Project, Summary
from core.summaries import writing
from documents import library
from engines.llm.profile import Traits
from tests.learning import give, teach
from tests.people import work

WEDNESDAY = datetime(2026, 3, 4, 12, tzinfo=UTC)
DECIDED = "I have decided to paint the kitchen ochre."
BUDGET = "My budget for it is 450 euros."


@pytest.fixture(autouse=True)
def _small_model_on_a_wednesday(settings):
    settings.KITH_MODEL_PROFILE = Traits(needs_help=True, context=2048)
    with time_machine.travel(WEDNESDAY):
        yield


def talk_until_trimmed(person, model, **details):
    person.set(facts=False)
    model.defaults["Summarised"] = {"notes": [DECIDED, BUDGET, "I have decided to sell the house.", "I own 3 goats."]}
    decided = person.say(DECIDED, "long", **details).reply_to
    person.say(BUDGET, "long", **details)
    model.defaults["chat"] = "The weather does as it likes, and there is little to be done about it. " * 6
    for _ in range(5):
        person.say("Nice weather.", "long", **details)
    work()
    return decided


def test_what_leaves_the_prompt_is_summarised_once_without_what_nobody_said(ana, ben, model):
    talk_until_trimmed(ana, model)
    work()
    ana.say("Hello again.", "long")

    top, *turns = model.asked("chat")[-1]["messages"]
    assert f"{DECIDED} {BUDGET}" in top["content"]
    assert DECIDED not in str(turns)
    assert [summary.text for summary in Summary.objects.all()] == [f"{DECIDED}\n{BUDGET}"]
    assert len(model.asked("Summarised")) == 1
    assert [each["text"] for each in ana.get("search", q="ochre", kind="summary")["results"]] == [DECIDED]
    assert ben.get("search", q="ochre")["results"] == []


@pytest.mark.parametrize("way", ["deleted", "forgotten"])
def test_a_source_that_goes_takes_its_summary_at_once_and_it_is_made_again_without_it(ana, model, way):
    decided = talk_until_trimmed(ana, model)
    if way == "deleted":
        revising.delete(decided)
    else:
        ana.post("forget", about="painting the kitchen ochre", confirm=True)
    assert not Summary.objects.exclude(text="").exists()

    work()
    assert "ochre" not in model.prompt("Summarised")
    assert [summary.text for summary in Summary.objects.all()] == [BUDGET]


def test_a_summary_that_the_person_forgets_is_not_made_again(ana, model):
    talk_until_trimmed(ana, model)
    forget(ana.user, [Summary.objects.get()])
    for _ in range(5):
        ana.say("Nice weather.", "long")
    work()
    assert not Summary.objects.exclude(text="").exists()
    assert "ochre" not in model.prompt("Summarised")


def test_talk_off_the_record_is_not_summarised(ana, model):
    talk_until_trimmed(ana, model, off_record=True)
    assert model.asked("Summarised") == []


def test_a_message_that_is_forgotten_while_the_model_writes_leaves_no_summary_of_it(ana, model, monkeypatch):
    summarise = writing.summarise

    def forgetting_meanwhile(user, messages):
        sentences = summarise(user, messages)
        forget(user, Message.objects.filter(text=DECIDED))
        return sentences

    monkeypatch.setattr(writing, "summarise", forgetting_meanwhile)
    talk_until_trimmed(ana, model)
    assert [summary.text for summary in Summary.objects.all()] == [BUDGET]


def test_about_you_sorts_each_fact_into_an_area_and_answers_what_kith_knows(ana, ben, model):
    told = {
        "You": "My name is Ana.",
        "Health": "I take tablets for my migraines.",
        "Work": "I work in an insurance office.",
        "People and pets": "My sister Odile keeps bees.",
    }
    ids = {title: give(ana, text).pk for title, text in told.items()}
    ana.run("interests", "add", "kayaking")

    sections = {section["title"]: section["lines"] for section in ana.get("profile")["sections"]}
    assert sections.pop("Interests") == [{"text": "kayaking", "factIds": []}]
    assert {title: line["factIds"] for title, [line] in sections.items()} == {key: [pk] for key, pk in ids.items()}
    assert f"/admin/ucm/userfact/{ids['Work']}/change/" in ana.browser.get("/about-you/").text
    assert ben.get("profile") == {"sections": []}

    ana.say("What do you know about me?")
    asked = model.asked("chat")[-1]["messages"][-1]["content"]
    assert [text for text in [*told.values(), "kayaking"] if text not in asked] == []


def test_the_agenda_is_on_a_page_and_in_the_prompt_for_the_time_that_is_asked_about(ana, model):
    for text in (
        "I fly to Tromsø on 20 April.",
        "I have the dentist on 10 March.",
        "My dad's birthday is on 12 March.",
    ):
        give(ana, text)
    give(ana, "I moved house last week.")
    teach(ana, model, "The dentist has been moved to 13 March.", "I have the dentist on 13 March.")

    events = ana.browser.get("/coming-up/").context["events"]
    assert [f"{event.first:%d %b}" for event in events] == ["12 Mar", "13 Mar", "20 Apr"]
    ana.say("What's on next week?")
    assert "I have the dentist on 13 March. (that is on Friday 13 March 2026)" in model.prompt()
    assert "birthday" in model.prompt()
    assert "Tromsø" not in model.prompt()
    ana.say("What have I got on tomorrow?")
    assert "nothing planned from Thursday 5 March" in model.prompt()

    with time_machine.travel(WEDNESDAY + timedelta(days=300)):
        ana.browser.force_login(ana.user)
        assert [str(event.first) for event in ana.browser.get("/coming-up/").context["events"]] == ["2027-03-12"]


@pytest.mark.parametrize("question", ["Which books have I mentioned?", "What have we talked about this week?"])
def test_a_question_that_gathers_gets_evidence_from_many_sittings(ana, model, question):
    books = ["Middlemarch", "Solaris", "Beloved", "Kindred"]
    rows = [{"text": f"I'm reading the novel {book} at the moment.", "sessionId": book} for book in books]
    rows += [
        {"text": f"That book has a fine chapter {n}, a real page turner.", "sessionId": "Solaris"} for n in range(30)
    ]
    at = (WEDNESDAY - timedelta(days=1)).isoformat()
    ana.post("messages", messages=[{"role": "user", "at": at} | row for row in rows], learn=False)
    work()

    ana.say(question)
    assert [book for book in books if book not in model.prompt()] in ([], ["Solaris"])


def test_a_project_that_fits_is_given_whole_and_only_once(ana, model):
    ana.post("projects", name="Roof")
    project, prices = Project.objects.get(), {"Abara": "4,100", "Lindqvist": "3,650", "Okoye": "5,020"}
    for firm, price in prices.items():
        library.add_file(project, f"{firm}.txt", f"{firm} Ltd. Slates and labour: {price}.".encode(), library.Report())

    ana.say("Which quote was cheapest?", "roof", project=project)
    assert [price for price in prices.values() if price not in model.prompt()] == []
    ana.say("And which of them was dearest?", "roof", project=project)
    assert model.prompt().count("3,650") == 1


def test_a_return_to_english_is_asked_for_in_so_many_words(ana, model):
    ana.say("Ich habe heute keine Lust zu kochen.", "mixed")
    ana.say("What could I order instead of cooking?", "mixed")
    assert "Reply to the user in English" in model.asked("chat")[-1]["messages"][-1]["content"]
