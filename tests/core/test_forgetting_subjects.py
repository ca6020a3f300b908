"""Forgetting a subject, by the API, the command and the admin. Everyone here is invented."""

import pytest
from django.apps import apps
from django.db import models

from core.forgetting.holders import all_holders
from core.models import Conversation, Message, Owned, Project
from curiosity.models import Question
from documents import library
from tests.learning import canon, claim, facts, give, judge_relates, teach
from tests.people import command, work

ASTHMA, RUNNING = "I have asthma.", "Can I run with my asthma? It got bad last week."
# These hold no words of the person's, or go with something that does, or are theirs to delete by name.
NOT_SEARCHED = {
    *("ApiToken", "Project", "Document", "Import", "Template"),
    *("Canon", "Passage", "Job", "AgentOutcome", "ForgetChoice", "Mention", "ToolCall"),
    *("Channel", "Delivery", "CalendarLink", "ClientTurn"),
}


def texts(rows):
    return [row["text"] for row in rows]


def searched(person, words, **details):
    return " ".join(texts(person.get("search", q=words, **details)["results"]))


def test_every_kind_of_row_with_text_is_searched_or_left_out_on_purpose():
    with_text = {
        model.__name__
        for model in apps.get_models()
        if issubclass(model, Owned)
        and any(isinstance(field, models.CharField | models.TextField) for field in model._meta.fields)
    }
    assert with_text - NOT_SEARCHED == {holder.model.__name__ for holder in all_holders()}


@pytest.mark.parametrize(
    ("found", "about", "left"),
    [
        (["I have had eczema for years.", "I see a dermatologist on Mondays."], "my eczema and the dermatologist", []),
        (["Ines is pregnant.", "Ines lives in Porto."], "Ines is pregnant", ["Ines lives in Porto."]),
    ],
)
def test_a_subject_of_two_things_takes_the_fact_of_each(ana, model, found, about, left):
    teach(ana, model, " ".join(found), *found)
    assert len(facts(ana)) == 2
    ana.post("forget", about=about, confirm=True)
    assert facts(ana) == left


def test_all_that_bears_on_a_subject_is_found_and_goes_only_when_confirmed(ana, model):
    teach(ana, model, ASTHMA, session="one", reply="Asthma can be tiring.")
    ana.say(RUNNING, "two")
    teach(ana, model, "I play the oboe.", session="two")
    ana.run("interests", "add", "asthma")
    model.defaults["Drafted"] = {"question": "How do you manage your asthma when you run?"}
    Message.objects.filter(text__contains="oboe").update(outdated=True)  # So that the question is about the asthma.
    for agent in ("curiosity", "curiosity-researcher"):
        ana.run("agent", "run", agent, "--force")

    preview = ana.post("forget", about="I have asthma")
    assert {row["kind"] for row in preview["found"]} >= {"fact", "message", "title", "interest", "question", "note"}
    assert {ASTHMA, RUNNING, "Asthma can be tiring."} <= set(texts(preview["found"]))
    assert (preview["forgotten"], RUNNING in searched(ana, "asthma")) == (0, True)

    done = ana.post("forget", about="I have asthma", confirm=True)
    assert (done["forgotten"], done["plan"]["digest"]) == (len(preview["found"]), preview["plan"]["digest"])
    assert ana.post("forget", about="I have asthma")["found"] == []
    for session in ("one", "two", "three"):
        ana.say("What about my breathing when I run?", session)
        assert "asthma" not in model.prompt().lower()
    assert "asthma" not in searched(ana, "asthma").lower()
    assert (facts(ana, "all"), Question.objects.count()) == (["I play the oboe."], 0)
    assert Message.objects.filter(text=RUNNING).exists()


@pytest.mark.parametrize(
    ("about", "found", "spared"),
    [
        ("Rui is having an affair", "Rui is cheating on his wife.", "I had lunch with Rui."),
        ("I see a therapist", "My therapist says that I should rest.", "I see a dentist tomorrow."),
        ("I have asthma", "I'm asthmatic.", "I have diabetes."),
        ("I live in Oslo", "Oslo is cold today.", "I live in Rome."),
        ("a minha dívida", "A divida cresceu este ano.", "A minha irmã chegou."),
        ("花生", "我对花生过敏", "我喜欢跑步"),
    ],
)
def test_it_works_with_facts_off_in_other_words_and_spares_what_is_only_near(ana, about, found, spared):
    ana.set(facts=False)
    ana.post("messages", messages=[{"role": "user", "text": text} for text in (found, spared)])
    ana.post("forget", about=about, confirm=True)

    assert list(Message.objects.filter(withheld=True).values_list("text", flat=True)) == [found]
    assert spared in searched(ana, spared)


def test_it_reaches_projects_history_and_talk_off_the_record(ana, model, monkeypatch):
    judge_relates(monkeypatch, 1)
    project = Project.objects.create(user=ana.user, name="Diary")
    give(ana, "I work at Norvane.")
    give(ana, "I work at a bakery now.")
    ana.say("Norvane never paid me.", project=project)
    ana.say("I am suing Norvane.", "private", off_record=True)
    library.add_file(project, "case.txt", b"The claim against Norvane.", library.Report())

    done = ana.post("forget", about="Norvane", confirm=True)
    ana.say("What now?", "private")
    assert (done["files"], facts(ana, "all")) == (["case.txt"], ["I work at a bakery now."])
    assert "Norvane" not in model.prompt() + searched(ana, "Norvane", project="Diary", kind="message")


def test_only_the_ids_given_go_and_never_someone_elses(ana, ben):
    for person in (ana, ben):
        person.post("messages", messages=[{"role": "user", "text": text} for text in (ASTHMA, RUNNING)])
    [hers, _], [his, _] = (
        [row["id"] for row in person.post("forget", about="asthma")["found"] if row["kind"] == "message"]
        for person in (ana, ben)
    )

    assert ana.api("post", "forget", {"about": "asthma", "confirm": True, "ids": [hers, his]}).status_code == 404
    assert ana.post("forget", about="asthma", confirm=True, ids=[])["forgotten"] == 0
    assert ana.post("forget", about="asthma", confirm=True, ids=[hers])["forgotten"] == 1
    assert [f"message:{each.pk}" for each in Message.objects.filter(withheld=True)] == [hers]


@pytest.mark.parametrize("delete", [False, True])
def test_another_fact_from_the_same_message_stays_without_quoting_it(ana, model, delete):
    teach(ana, model, "I'm a dentist and I have asthma.", "I'm a dentist.", ASTHMA)
    ana.post("forget", about="my asthma", confirm=True, delete=delete)

    assert facts(ana, "all") == ["I'm a dentist."]
    assert "asthma" not in str(ana.get("facts"))
    assert Message.objects.exists() != delete


def test_messages_that_were_forgotten_before_can_still_be_deleted(ana):
    ana.say(RUNNING)
    ana.run("forget", "asthma", "--confirm")
    ana.run("forget", "asthma", "--confirm", "--delete")

    assert (Message.objects.count(), Conversation.objects.get().title) == (0, "")


def test_what_was_still_to_be_learned_is_not(ana, model):
    ana.say(ASTHMA)
    ana.post("forget", about="asthma", confirm=True)
    model.defaults["Found"] = {"facts": [ASTHMA]}
    work()

    assert (facts(ana, "all"), model.asked("Found"), model.asked("Topics")) == ([], [], [])


def test_a_claim_goes_but_not_what_kith_says_of_itself(ana):
    claim(ana, "I will always ask after your family.", "C&C-PERSONA")
    ana.post("forget", about="my family", confirm=True)

    assert "ask after" not in canon(ana)
    assert "I have no body, family or pets." in canon(ana)


@pytest.mark.parametrize("about", ["", "  ", "it", "?!", "word " * 200])
def test_a_subject_needs_a_few_words(ana, about):
    assert ana.api("post", "forget", {"about": about, "confirm": True}).status_code == 422
    assert "few words" in command("forget", about, status=1)["error"]


def test_the_admin_shows_ticks_and_refuses_a_plan_that_it_did_not_show(ana):
    ana.post("messages", messages=[{"role": "user", "text": text, "sessionId": "s"} for text in (ASTHMA, RUNNING)])
    shown = ana.browser.post("/admin/forget/", {"about": "asthma"})
    first = shown.context["found"][0].id
    form = {"about": "asthma", "forget": "1", "ticked": [first]}

    again = ana.browser.post("/admin/forget/", form | {"digest": shown.context["plan"].digest})
    assert ("has changed" in again.text, Message.objects.filter(withheld=True).count()) == (True, 0)
    ana.browser.post("/admin/forget/", form | {"digest": again.context["plan"].digest})
    assert Message.objects.get(withheld=True).text == ASTHMA


def test_a_later_reply_that_puts_it_in_other_words_goes_too(ana, model):
    model.will("chat", "I am sorry.", "Since you are broke after the insolvency, cook at home.", "Try the violin.")
    for said in ("I went bankrupt last spring.", "Where shall I eat?", "Which instrument is hardest?"):
        ana.say(said, "one")
    ana.post("forget", about="I went bankrupt", confirm=True)
    ana.say("Go on.", "one")

    assert ("insolvency" in model.prompt(), "violin" in model.prompt()) == (False, True)


def test_a_reply_that_only_recalled_it_is_listed_and_never_deleted(ana, model):
    ana.say("I had an operation in Lisbon.")
    model.will("chat", "Day one: the Alfama.")
    itinerary = ana.say("Write me an itinerary for Lisbon")
    assert itinerary.recalled.exists()
    plan = ana.post("forget", about="my operation", confirm=True, delete=True)["plan"]

    assert plan["withheld"]["examples"] == [Message.objects.get(pk=itinerary.pk).text]
