import json
from itertools import pairwise

import pytest

from core.models import Project
from engines.llm.request import count_tokens
from tests.learning import facts, give, judge_relates, teach
from tests.scripted import Stream
from ucm import curation
from ucm.models import UserFact
from ucm.standing import is_standing


def looks_up(topic):
    function = {"name": "recall_user_context", "arguments": json.dumps({"topic": topic})}
    return Stream([{"tool_calls": [{"index": 0, "id": "a", "function": function}]}], finish="tool_calls")


def test_a_fact_is_recalled_in_a_new_conversation_for_its_owner_only(ana, ben, model):
    give(ana, "My dog is called Biscuit.")

    ana.say("What is my dog called?")
    assert "Biscuit" in model.prompt()
    ben.say("What is my dog called?")
    assert "Biscuit" not in model.prompt()


def test_a_projects_facts_come_first_and_stay_in_it(ana, model):
    novel, thesis = (Project.objects.create(user=ana.user, name=name) for name in ("Novel", "Thesis"))
    give(ana, "I write in British English.")
    curation.pin(give(ana, "I write in the present tense.", project="Novel"))

    def recalled(**scope):
        return [fact["text"] for fact in ana.get("facts/recall", topic="how I write English", **scope)["facts"]]

    assert recalled(project="Novel") == ["I write in the present tense.", "I write in British English."]
    assert recalled(project="Thesis") == recalled() == ["I write in British English."]
    ana.say("How do I write?", "one", project=novel)
    assert "present tense" in model.prompt()
    ana.say("How do I write?", "one", project=thesis)
    assert "present tense" not in model.prompt()
    assert "British English" in model.prompt()


def test_a_model_can_look_facts_up(ana, model):
    fact = give(ana, "I'm allergic to peanuts.")
    model.will("chat", looks_up("food allergies"), "Try a risotto.")
    reply = ana.say("Surprise me!")

    assert "allergic to peanuts" in model.asked("chat")[-1]["messages"][-1]["content"]
    assert reply.text == "Try a risotto."
    assert fact in [each.item for each in reply.recalled.all()]


def test_a_model_that_asks_while_facts_are_off_is_told_so(ana, model):
    curation.pin(give(ana, "I'm allergic to peanuts."))
    ana.set(facts=False)
    model.will("chat", looks_up("food allergies"))
    ana.say("What am I allergic to?")

    assert "switched off" in model.prompt()
    assert "peanuts" not in model.prompt()


def test_name_instructions_and_pinned_facts_follow_the_canon_in_every_prompt(ana, model):
    give(ana, "My name is Ana.")
    give(ana, "Always use metric units.")
    curation.pin(give(ana, "I keep bees."))
    give(ana, "I play chess.")
    ana.say("hello")

    system = model.asked("chat")[-1]["messages"][0]["content"]
    assert system.startswith("I am Kith")
    assert [word in system for word in ("Ana", "metric", "bees", "chess")] == [True, True, True, False]


def test_standing_facts_take_at_most_150_tokens(ana, model):
    UserFact.objects.bulk_create(
        UserFact(user=ana.user, text=f"I own the bicycle {n}.", pinned=True) for n in range(40)
    )
    ana.say("hello")

    told = [line.split('"')[1] for line in model.prompt().splitlines() if line.startswith("They told you")]
    assert 100 < sum(map(count_tokens, told)) <= 150


@pytest.mark.parametrize(
    ("text", "standing"),
    [
        ("I'm Ana.", True),
        ("Call me Dr Reis.", True),
        ("Chamo-me Ana.", True),
        ("Never suggest meat.", True),
        ("I prefer short answers.", True),
        ("My mum called me a genius.", False),
        ("Never been to Spain.", False),
        ("I go by bus to work.", False),
        ("My dog is called Biscuit.", False),
    ],
)
def test_only_names_and_instructions_are_standing(text, standing):
    assert is_standing(text) is standing


@pytest.mark.parametrize("session", ["same", "new"])
@pytest.mark.parametrize("change", ["correct", "expire", "replace"])
def test_the_words_behind_an_ended_fact_are_recalled_only_as_outdated(ana, model, monkeypatch, session, change):
    teach(ana, model, "My dog is called Rex.", session="same", reply="Rex is a fine name for a dog.")
    model.will("chat", "Take Rex to the river.")
    ana.say("Any ideas for the weekend?", "same")
    fact = UserFact.objects.get()
    if change == "replace":
        judge_relates(monkeypatch, 1)
        give(ana, "My dog is called Max.")
    else:
        ana.run("facts", change, fact.pk, *["My dog is called Max."] * (change == "correct"))
    ana.say("What is my dog called?", session)

    turns = model.asked("chat")[-1]["messages"]
    for before, each in pairwise(turns):
        if "Rex" in each["content"]:
            assert "OUTDATED" in (each if each["role"] == "user" else before)["content"]
    assert 'They told you: "My dog is called Rex."' not in model.prompt()
    assert ("Max" in turns[-1]["content"]) == (change != "expire")
    assert facts(ana) == ["My dog is called Max."] * (change != "expire")
