"""When Kith is wrong or unsure about a fact, that is shown and cheap to put right. Everyone here is invented."""

import pytest

from chat import revising
from core.forgetting import forget
from engines.llm.profile import Traits
from tests.learning import facts, give, judge_relates, teach
from tests.people import work
from ucm import curation, thresholds
from ucm.models import UserFact

OLD, NEW = "I drive a Fiat.", "I drive a Volvo."


def press(person, message, text, true):
    fact = UserFact.objects.get(text=text)
    return person.browser.post(f"/m/{message.pk}/fact/", {"fact": fact.pk, "true": true})


def page_of(person, message):
    return person.browser.get(message.get_absolute_url()).text


@pytest.mark.parametrize(("true", "left"), [("this", [NEW]), ("other", [OLD]), ("both", [OLD, NEW])])
def test_a_doubt_is_put_to_the_person_under_their_message(ana, ben, model, monkeypatch, true, left):
    judge_relates(monkeypatch, (thresholds.MAY_REPLACE + thresholds.REPLACES) / 2)
    give(ana, OLD)
    said = teach(ana, model, NEW)
    assert f"Does “{NEW}” replace “{OLD}”?" in page_of(ana, said)
    assert press(ben, said, NEW, true).status_code == 404

    assert "Keep both" not in press(ana, said, NEW, true).text
    assert (facts(ana), facts(ana, "review")) == (left, [])


def test_a_replacement_shows_in_the_persons_language(ana, model):
    teach(ana, model, "Vivo en Sevilla con mi familia.", "Vivo en Sevilla.")
    said = teach(ana, model, "Me he mudado, ahora vivo en Bilbao.", "Ahora vivo en Bilbao.")

    assert all(words in page_of(ana, said) for words in ("Aprendido:", "Reemplazó:", "Vivo en Sevilla.", "Deshacer"))


def test_when_one_item_of_a_list_changes_the_others_are_kept(ana, model):
    teach(ana, model, "I take lisinopril and omeprazole.")
    model.will("Found", {"facts": ["I take lisinopril.", "I take omeprazole.", "I take aspirin."]})
    give(ana, "I no longer take omeprazole.")
    work()

    assert facts(ana) == ["I no longer take omeprazole.", "I take lisinopril."]
    assert UserFact.objects.get(text="I take lisinopril.").sources.get().quote == "I take lisinopril and omeprazole."


def test_the_model_is_told_whom_he_may_stand_for(ana, model):
    teach(ana, model, "My grandad Olek has moved in with us.")
    teach(ana, model, "he is allergic to codeine", "My grandad Olek is allergic to codeine.")

    assert "Spoken of before: grandad Olek" in model.prompt("Found")
    assert "My grandad Olek is allergic to codeine." in facts(ana)


def test_what_a_small_model_skips_is_kept_in_the_persons_words(ana, model, settings):
    settings.KITH_MODEL_PROFILE = Traits(needs_help=True)
    teach(ana, model, "I keep bees. My brother Anton repairs accordions.", "I keep bees.")

    assert facts(ana) == ["I keep bees.", "My brother Anton repairs accordions."]


def test_a_fact_is_not_kept_in_a_language_that_it_was_not_said_in(ana, model):
    teach(ana, model, "Mi hermana Lucía trabaja de enfermera.", "My sister Lucía works as a nurse in the hospital.")

    assert facts(ana) == []


def told_it_is_wrong(person, model, reply):
    model.will("chat", reply)
    person.say("Tell me something about myself.", "one")
    said = person.say("No, that's wrong.", "one").reply_to
    work()
    return said


def test_a_bare_correction_retires_the_one_fact_that_the_reply_repeated(ana, model):
    give(ana, "I keep bees.")
    give(ana, "I live in Oslo.")
    said = told_it_is_wrong(ana, model, "You live in Oslo.")
    assert facts(ana) == ["I keep bees."]
    assert "No longer true:" in page_of(ana, said)

    press(ana, said, "I live in Oslo.", "still")
    assert len(facts(ana)) == 2


def test_a_bare_correction_of_several_facts_asks_about_each(ana, model):
    give(ana, "I keep bees.")
    give(ana, "I live in Oslo.")
    said = told_it_is_wrong(ana, model, "You live in Oslo, and you keep bees.")
    assert (len(facts(ana)), page_of(ana, said).count("Is this still true?")) == (2, 2)

    press(ana, said, "I keep bees.", "none")
    press(ana, said, "I live in Oslo.", "still")
    assert (facts(ana), facts(ana, "review")) == (["I live in Oslo."], [])


def test_a_bare_correction_only_asks_about_a_pinned_fact_and_can_be_deleted(ana, model):
    curation.pin(give(ana, "I live in Oslo."))
    revising.delete(told_it_is_wrong(ana, model, "You live in Oslo."))

    assert facts(ana, "review") == ["I live in Oslo."]


def test_a_correction_of_a_reply_in_another_language_asks_about_the_fact(ana, model):
    give(ana, "I keep bees.")
    give(ana, "Tengo una furgoneta azul.")
    said = told_it_is_wrong(ana, model, "You have a blue van.")

    assert [fact.text for fact in said.disputed_facts.active()] == ["Tengo una furgoneta azul."]
    assert "Is this still true?" in page_of(ana, said)


@pytest.mark.parametrize("how", ["undo", "delete"])
def test_a_fact_that_was_turned_down_does_not_come_back_with_the_other_gone(ana, model, monkeypatch, how):
    first = teach(ana, model, OLD, OLD)
    judge_relates(monkeypatch, replaces=thresholds.MAY_REPLACE)
    press(ana, teach(ana, model, NEW, NEW), NEW, "other")
    kept = UserFact.objects.get(text=OLD)
    assert kept.replaced == []

    if how == "undo":
        curation.undo(kept, first)
    else:
        forget(ana.user, [first])
    assert facts(ana) == []


def test_a_fact_that_has_ended_offers_forget_and_not_undo(ana, model):
    said = teach(ana, model, OLD, OLD)
    assert ">Undo<" in page_of(ana, said)
    curation.expire(UserFact.objects.get())

    assert ">Undo<" not in page_of(ana, said)
    assert ">Forget<" in page_of(ana, said)


def test_what_was_forgotten_is_not_quoted_beside_a_fact_from_the_same_sentence(ana, model):
    teach(ana, model, "I'm allergic to pollen and nickel.", "I'm allergic to pollen.", "I'm allergic to nickel.")
    forget(ana.user, [UserFact.objects.get(text__contains="nickel")])

    page = ana.browser.get(UserFact.objects.get().get_absolute_url()).text
    assert "pollen" in page
    assert "nickel" not in page


@pytest.mark.parametrize(("said", "is_told"), [("No, that's wrong.", True), ("No, I live in Bergen.", False)])
def test_the_model_is_told_to_ask_only_when_a_correction_does_not_say_what_is_right(ana, model, said, is_told):
    model.will("chat", "You live in Oslo.")
    ana.say("Where do I live?", "one")
    ana.say(said, "one")

    assert ("ask what is right" in model.prompt()) == is_told
