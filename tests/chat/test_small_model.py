"""The prompt as a small model gets it."""

import pytest

from chat.wording import NEVER_TOLD
from core.inference import llm
from tests.people import work


@pytest.fixture(autouse=True)
def built_in(monkeypatch):
    monkeypatch.setattr(llm, "is_built_in", lambda: True)


def turns(model):
    return [(each["role"], each["content"]) for each in model.asked("chat")[-1]["messages"][1:]]


@pytest.mark.parametrize("said", ["What is my dog called?", "I took my dog to the beach."])
def test_a_memory_stands_above_the_message_in_the_persons_voice(ana, model, said):
    ana.post("facts", text="My dog is called Miso.")
    ana.say(said)
    assert turns(model) == [("user", f'(From your memory, I told you earlier: "My dog is called Miso.")\n\n{said}')]


def test_a_note_is_no_later_system_message_which_a_template_could_drop(ana, model):
    ana.say("Remember that my locker is number 40.")
    [(role, content)] = turns(model)
    assert role == "user"
    assert "(You have saved that.)" in content


@pytest.mark.parametrize(
    ("said", "language"),
    [
        ("Hoy hace mucho calor en casa.", "Spanish"),
        ("Ich bin heute sehr müde.", "German"),
        ("Oggi sono molto stanco.", "Italian"),
        ("Ik ben vandaag erg moe.", None),
        ("see ya later", None),
    ],
)
def test_it_is_told_the_language_of_a_message_only_when_that_is_sure(ana, model, said, language):
    ana.say(said)
    note = f"\n\n(Reply to the user in {language}, in the second person.)" if language else ""
    assert turns(model) == [("user", said + note)]


def test_a_turn_is_replayed_as_it_was_sent_so_that_it_is_not_read_again(ana, model):
    ana.say("Where did I go on holiday?", "s")
    sent = turns(model)
    ana.say("Never mind.", "s")
    assert turns(model)[:1] == sent


@pytest.mark.parametrize(
    ("draft", "shown"),
    [
        ("Lovely. Did you find a teacher?", "Lovely."),
        ("Lovely. Who teaches it?", None),
        ("Did you find a teacher?", None),
        ("Lovely. Did you find a teacher? They matter.", None),
    ],
)
def test_it_does_not_close_two_replies_with_the_same_kind_of_question(ana, model, draft, shown):
    model.will("chat", "Nice. Did you find it hard?", draft)
    ana.say("The bus was late.", "s")
    assert ana.say("Cello lessons start soon.", "s").text.strip() == (shown or draft)


def test_it_stops_closing_with_questions_when_asked_to(ana, model):
    model.will("chat", "Very well. What shall we talk about?")
    assert ana.say("Stop asking me questions.").text.strip() == "Very well."


@pytest.mark.parametrize(
    ("said", "is_told"),
    [("Where did I go on holiday?", True), ("Wie heißt meine Katze?", True), ("Good night.", False)],
)
def test_it_is_told_to_admit_ignorance_of_a_question_that_recalls_nothing(ana, model, said, is_told):
    ana.say(said)
    assert (NEVER_TOLD in turns(model)[-1][1]) == is_told


def test_it_is_never_reminded_of_outdated_words(ana, model):
    model.will("Found", {"facts": ["I work as a baker."]})
    ana.say("I work as a baker.")
    work()
    ana.run("facts", "expire", ana.get("facts")["facts"][0]["id"])
    ana.say("Do I work as a baker?")
    assert turns(model) == [("user", f"({NEVER_TOLD})\n\nDo I work as a baker?")]


def test_it_is_not_offered_the_persons_dog_when_asked_about_its_own(ana, model):
    ana.post("facts", text="My dog is called Miso.")
    ana.say("What is your dog called?")
    assert "Miso" not in model.prompt()


def test_it_is_asked_for_topics_only_in_words_that_show_interest(ana, model):
    ana.say("The bus was late.")
    work()
    assert model.asked("Topics") == []
    ana.say("The bus was late. I've taken up fencing.")
    work()
    assert model.asked("Topics")[0]["messages"][-1]["content"] == "I've taken up fencing."


@pytest.mark.parametrize(
    ("said", "worded", "kept"),
    [
        ("Any dinner ideas? Nothing fancy, and I'm vegan so bear that in mind", [], {"I'm vegan."}),
        ("I moved to York, I live there now.", ["I moved to York.", "I live there now."], {"I moved to York."}),
        (
            "I live in Leeds and my dog is called Pilot.",
            ["I live in Leeds."],
            {"I live in Leeds.", "My dog is called Pilot."},
        ),
    ],
)
def test_what_it_overlooks_is_kept_and_what_dangles_is_not(ana, model, said, worded, kept):
    model.will("Found", {"facts": worded})
    ana.say(said)
    work()
    assert {fact["text"] for fact in ana.get("facts")["facts"]} == kept
