"""The prompt as the built-in model gets it."""

import pytest

from core import llm
from tests.people import work


@pytest.fixture(autouse=True)
def built_in(monkeypatch):
    monkeypatch.setattr(llm, "is_built_in", lambda: True)


def turns(model):
    return [(each["role"], each["content"]) for each in model.asked("chat")[-1]["messages"][1:]]


def test_a_memory_is_shown_as_an_earlier_exchange(ana, model):
    ana.post("facts", text="My dog is called Miso.")
    ana.say("What is my dog called?")
    assert [role for role, _ in turns(model)] == ["user", "assistant", "user"]
    assert (turns(model)[0][1], turns(model)[2][1]) == ("My dog is called Miso.", "What is my dog called?")


def test_with_news_a_memory_is_a_note_so_that_there_is_no_curt_reply_to_copy(ana, model):
    ana.post("facts", text="My dog is called Miso.")
    ana.say("I took my dog to the beach.")
    assert 'The user told you earlier: "My dog is called Miso."' in model.prompt()
    assert turns(model) == [("user", "I took my dog to the beach.")]


@pytest.mark.parametrize(
    ("said", "draft", "shown"),
    [
        ("Where does my sister live?", "My sister Ines lives in Lisbon.", "Your sister Ines lives in Lisbon."),
        ("Where does my sister live?", "I think that Ines lives in Lisbon, as you said.", None),
        ("Where does my sister live?", "I have never seen Lisbon.", None),
        ("Write a note about my sister in Lisbon.", "My sister Ines lives in Lisbon.", None),
    ],
)
def test_a_fact_that_it_reads_back_as_its_own_is_turned_round(ana, model, said, draft, shown):
    ana.post("facts", text="My sister Ines lives in Lisbon.")
    model.will("chat", draft)
    assert ana.say(said).text == (shown or draft)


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


def test_it_is_told_to_admit_ignorance_only_when_nothing_in_the_prompt_could_answer(ana, model):
    ana.say("What is my cat called?")
    assert "say that you don't know" in turns(model)[-1][1]
    ana.set(recall=False, facts=False)
    ana.say("My cat is called Fig.", "s")
    ana.say("What is my cat called?", "s")
    assert turns(model)[-1] == ("user", "What is my cat called?")


def test_it_is_never_reminded_of_outdated_words(ana, model):
    model.will("Found", {"facts": ["I work as a baker."]})
    ana.say("I work as a baker.")
    work()
    ana.run("facts", "expire", ana.get("facts")["facts"][0]["id"])
    ana.say("Do I work as a baker?")
    assert turns(model) == [("user", "Do I work as a baker?")]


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
        ("Old thrillers, like Vertigo which I loved, are so tense.", [], {"I loved Vertigo."}),
        (
            "How do I stop clay from cracking? Pottery is harder than it looks.",
            ["Clay cracks in pottery because it dries unevenly."],
            set(),
        ),
        ("I got the job! I teach now.", ["I got the job! I teach now."], {"I teach now."}),
        ("I moved to York, I live there now.", ["I moved to York.", "I live there now."], {"I moved to York."}),
        ("I live in Leeds with my dog, Pilot.", ["I live in Leeds."], {"I live in Leeds.", "My dog is called Pilot."}),
    ],
)
def test_what_it_overlooks_is_kept_and_what_dangles_is_not(ana, model, said, worded, kept):
    model.will("Found", {"facts": worded})
    ana.say(said)
    work()
    assert {fact["text"] for fact in ana.get("facts")["facts"]} == kept


def test_news_is_not_read_as_the_answer_to_a_question_that_it_ignores(ana, model):
    model.will("chat", "Lovely. What's your job like in York?")
    ana.say("The bus was late.", "s")
    work()
    model.will("Found", {"facts": ["My job is in a pottery studio."]})
    ana.say("I found a pottery studio round the corner.", "s")
    work()
    assert "My job is in a pottery studio." not in {fact["text"] for fact in ana.get("facts")["facts"]}
