import pytest

from abm.models import ABMItem
from chat import revising, turn
from core.models import AuditEvent, Project
from tests.learning import canon, facts, give, judge_relates, teach
from tests.people import work
from ucm import curation
from ucm.models import UserFact

DOG = "My dog is called Biscuit."


def forget_fact(person, text=DOG):
    assert person.api("delete", f"facts/{UserFact.objects.get(text=text).pk}").json() == {"success": True}


def press(person, message, fact, **button):
    return person.browser.post(f"/m/{message.pk}/fact/", {"fact": fact.pk, **button})


@pytest.mark.parametrize("session", ["told", "asked", "new"])
def test_a_forgotten_fact_leaves_every_prompt(ana, model, session):
    said = teach(ana, model, DOG, session="told", reply="What a sweet name Biscuit is.")
    model.will("chat", "Take Biscuit to the river.", "It's Biscuit.", "Biscuit would enjoy a picnic.")
    ana.say("Any ideas for the weekend?", "told")
    ana.say("What is my dog called?", "asked")
    ana.say("Any ideas for the weekend?", "asked")
    forget_fact(ana)
    ana.say("What is my dog called? And what did you suggest for the weekend?", session)

    assert "Biscuit" not in model.prompt()
    assert not any("Biscuit" in hit["text"] for hit in ana.get("search", q="dog Biscuit")["results"])
    assert DOG in ana.browser.get(said.conversation.get_absolute_url()).text


def test_a_forgotten_fact_is_not_learned_again_from_a_message_still_to_be_read(ana, model):
    teach(ana, model, DOG)
    Project.objects.create(user=ana.user, name="Novel")
    ana.post("messages", messages=[{"role": "user", "text": f"Sorry, I was out. {DOG}"}], project="Novel")
    forget_fact(ana)
    model.will("Found", {"facts": [DOG]})
    work()

    assert facts(ana, "all") == ana.get("search", q="Biscuit", project="Novel")["results"] == []


def test_answering_a_request_again_does_not_bring_back_a_forgotten_fact(ana, model):
    reply = ana.say("Remember that my dog is called Biscuit.")
    forget_fact(ana)
    model.will("chat", "Your dog is called Biscuit.")
    list(turn.answer(revising.write_again(type(reply).objects.get(pk=reply.pk))))
    work()

    assert facts(ana, "all") == ana.get("search", q="Biscuit")["results"] == []


def test_a_forgotten_name_leaves_replies_that_had_it_from_the_top_of_the_prompt(ana, model):
    give(ana, "My name is Zuleika.")
    model.will("chat", "Good evening, Zuleika.", "That river has no name at all on any map of the region.")
    ana.say("hello", "one")
    ana.say("Which river is that?", "one")
    forget_fact(ana, "My name is Zuleika.")
    ana.say("Who am I?", "one")

    assert "Zuleika" not in model.prompt()
    assert "That river has no name" in model.prompt()


def test_a_promise_that_names_a_forgotten_fact_leaves_the_canon(ana, model):
    said = teach(ana, model, DOG)
    promise = ABMItem.objects.create(user=ana.user, type="C&C-PERSONA", text="I will always ask after Biscuit.")
    promise.cite(said.replies.get())
    ana.run("persona", "reflect")
    assert "Biscuit" in canon(ana)

    forget_fact(ana)
    assert "Biscuit" not in canon(ana)


def test_forgetting_spares_other_facts_and_unrelated_talk(ana, model):
    teach(ana, model, f"I'm a dentist. {DOG}", "I'm a dentist.", DOG, session="one")
    model.will("chat", "Lisbon is the capital.")
    ana.say("What is the capital of Portugal?", "one")
    forget_fact(ana)
    ana.say("And of Spain?", "one")

    assert facts(ana) == ["I'm a dentist."]
    assert "Lisbon is the capital." in model.prompt()


def test_forgetting_a_corrected_fact_takes_its_old_wording_and_logs_no_words(ana, model):
    teach(ana, model, "My dog is called Rex.")
    curation.correct(UserFact.objects.get(), DOG)
    forget_fact(ana)

    assert facts(ana, "all") == []
    assert "dog" not in str(list(AuditEvent.objects.values()))


def test_deleting_a_message_removes_only_what_rested_on_it_alone(ana, model):
    first = teach(ana, model, f"I'm a dentist. {DOG}", "I'm a dentist.", DOG)
    teach(ana, model, DOG)
    revising.delete(first)

    assert facts(ana, "all") == [DOG]


@pytest.mark.parametrize(
    ("said", "kept"),
    [
        ("Remember that I keep bees.", ["I keep bees."]),
        ("Please remember: my sister is called Rita", ["My sister is called Rita."]),
        ("Remember that I'm vegetarian. What should I cook?", ["I'm vegetarian."]),
        ("Lembra-te que eu moro em Braga.", ["Eu moro em Braga."]),
        ("Remember that time we talked about cats", []),
        ("Remember that I keep bees?", []),
        ("Remember that my password is hunter22.", []),
    ],
)
def test_a_request_to_remember_works_at_once(ana, model, said, kept):
    ana.say(said)

    assert facts(ana) == kept
    assert ("You have saved that." in model.prompt()) == bool(kept)


def test_the_rest_of_a_message_with_a_request_is_still_read(ana, model):
    teach(ana, model, "Remember that I keep bees. I'm a dentist.", "I keep bees.", "I'm a dentist.")

    assert facts(ana) == ["I keep bees.", "I'm a dentist."]


def test_undo_of_a_replacement_leaves_a_temporary_fact_temporary(ana, model, monkeypatch):
    judge_relates(monkeypatch, 1)
    stay = give(ana, "I am staying in Lisbon for the next three weeks.")
    said = teach(ana, model, "I am staying in Porto now.")
    press(ana, said, UserFact.objects.get(text__contains="Porto"), undo=1)

    assert stay.expires_at is not None
    assert UserFact.objects.active().get().expires_at == stay.expires_at


def test_undo_under_a_message_brings_back_what_was_replaced(ana, ben, model, monkeypatch):
    judge_relates(monkeypatch, 1)
    give(ana, "I live in Oslo.")
    said = teach(ana, model, "I live in Rome.")
    rome = UserFact.objects.active().get()
    assert "Learned:" in ana.browser.get(f"/c/{said.conversation_id}/updates/").text

    assert press(ben, said, rome, undo=1).status_code == 404
    press(ana, said, rome, undo=1)
    assert facts(ana) == facts(ana, "all") == ["I live in Oslo."]


def test_undo_under_a_repeat_keeps_what_was_known_before(ana, model):
    first, second = teach(ana, model, DOG), teach(ana, model, DOG)
    press(ana, second, UserFact.objects.get(), undo=1)

    [fact] = ana.get("facts")["facts"]
    assert [source["messageId"] for source in fact["sources"]] == [first.pk]


def test_undo_of_a_fact_that_has_since_been_replaced_revives_nothing(ana, model, monkeypatch):
    judge_relates(monkeypatch, 1)
    give(ana, "I live in Oslo.")
    said = teach(ana, model, "I live in Rome.")
    give(ana, "I live in Lima.")
    press(ana, said, UserFact.objects.get(text="I live in Rome."), undo=1)

    assert (facts(ana), facts(ana, "replaced")) == (["I live in Lima."], ["I live in Oslo."])


def test_a_conversation_loses_a_title_that_gives_the_fact_away(ana, model):
    conversation = teach(ana, model, DOG).conversation
    forget_fact(ana)
    conversation.refresh_from_db()

    assert "Biscuit" not in str(conversation)
