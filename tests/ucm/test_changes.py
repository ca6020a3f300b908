"""People change a fact in passing, and in other words than they told it in. Everyone here is invented."""

import pytest

from core.talk import reading
from engines.llm.profile import Traits
from engines.reader import TELLING
from engines.text.terms import adds_details
from tests.learning import facts, give, judge_relates, teach

DOSE = "I take candesartan 8mg for my blood pressure."
DOUBLED = "surgery ran late again, anyway she put my blood pressure pills up to 16, whats for tea"


def test_a_change_that_leaves_out_its_subject_gets_it_from_the_known_fact(ana, model):
    give(ana, DOSE)
    give(ana, "My cat is called Brindle.")
    teach(ana, model, DOUBLED, "I take candesartan 16mg for my blood pressure.")

    assert f"True until now: {DOSE}" in str(model.requests)
    assert facts(ana) == ["I take candesartan 16mg for my blood pressure.", "My cat is called Brindle."]
    assert facts(ana, "replaced") == [DOSE]


def test_an_outdated_fact_that_the_model_copies_is_not_confirmed_by_it(ana, model):
    old = give(ana, DOSE)
    teach(ana, model, DOUBLED, DOSE)

    assert f"True until now: {DOSE}\n" in model.prompt("Found")
    assert not old.sources.exists()


def test_another_persons_facts_are_never_shown_as_changed(ana, ben, model):
    give(ben, DOSE)
    teach(ana, model, DOUBLED)

    assert "candesartan" not in model.prompt("Found")


@pytest.mark.parametrize(
    ("known", "said", "found"),
    [
        ("I'm Dermot.", "our Fiona rang, shes a ranger in the cairngorms now", "Fiona is now a ranger."),
        ("I'm 47 years old.", "we have been married 20 years now, where does it go", "I've been married 20 years."),
        ("Me llamo Itzel.", "no se nadar, nunca aprendi, y me apunte a clases", "Nunca aprendí a nadar."),
    ],
)
def test_a_fact_about_something_else_retires_nothing(ana, model, known, said, found):
    give(ana, known)
    teach(ana, model, said, found)

    assert {known, found} <= set(facts(ana))
    assert facts(ana, "replaced") == []


def test_someone_from_long_before_is_not_offered_when_a_message_names_its_own(ana, model):
    teach(ana, model, "My brother Osric is a glazier.")
    teach(ana, model, "I keep bees.")
    teach(ana, model, "My friend Tam is from Perth and he is deaf.")

    assert "Osric" not in model.prompt("Found")


def test_a_month_that_is_spelled_out_is_no_invented_name():
    assert not adds_details("My viva is on February 9th.", "viva is feb 9")
    assert adds_details("My viva is on March 9th.", "viva is feb 9")


def test_a_clause_keeps_the_number_that_ends_it():
    read = reading.read("review went fine, she has cut my tablets to 20. then i missed the bus")

    assert any(part.text.endswith("to 20") for part in read.own(*TELLING))


def test_one_rare_thing_never_retires_another_unasked(ana):
    drugs = ["My aunt Berit takes bisoprolol 2.5mg.", "My aunt Berit takes apixaban 5mg."]
    for text in drugs:
        give(ana, text)
    assert facts(ana) == sorted(drugs)

    give(ana, "My aunt Berit takes bisoprolol 5mg.")
    assert facts(ana, "replaced") == drugs[:1]


def test_rough_words_that_share_nothing_with_a_fact_do_not_retire_it(ana, model, settings, monkeypatch):
    settings.KITH_MODEL_PROFILE = Traits(needs_help=True)
    give(ana, "My aunt Berit takes bisoprolol.")
    judge_relates(monkeypatch, 1)
    teach(ana, model, "I keep bees.", "?")

    assert (facts(ana, "review"), facts(ana, "replaced")) == (["I keep bees."], [])


def test_a_change_that_yields_no_fact_is_asked_about(ana, model):
    give(ana, DOSE)
    give(ana, "My cat is called Brindle.")
    said = teach(ana, model, "ive come off the candesartan altogether", "?")

    assert facts(ana, "review") == [DOSE]
    assert "Is this still true?" in ana.browser.get(said.get_absolute_url()).text


def test_a_small_model_is_asked_again_about_the_clause_that_it_skipped(ana, model, settings):
    settings.KITH_MODEL_PROFILE = Traits(needs_help=True)
    model.will("Found", {"facts": ["My cousin Ailsa lives in Wick."]}, {"facts": ["My cousin Ailsa is a vet."]})
    teach(ana, model, "my cousin Ailsa lives in Wick, shes a vet")

    assert model.prompt("Found").endswith("Spoken of before: cousin Ailsa\nPerson: shes a vet")
    assert facts(ana) == ["My cousin Ailsa is a vet.", "My cousin Ailsa lives in Wick."]


@pytest.mark.parametrize(
    ("said", "found", "is_kept"),
    [
        ("we are saving for a campervan", "My aunt Berit and brother Osric are saving for a campervan.", False),
        ("clinic has raised the methotrexate to 15", "My brother Osric takes methotrexate 15.", False),
        ("Wilf is allergic to sesame", "My friend Wilf is allergic to sesame.", False),
        ("my mate Wilf is allergic to sesame", "My friend Wilf is allergic to sesame.", True),
        ("he is allergic to sesame", "My brother Osric is allergic to sesame.", True),
    ],
)
def test_the_model_may_not_bring_in_people_or_relations(ana, model, said, found, is_kept):
    teach(ana, model, "My aunt Berit is a potter.")
    teach(ana, model, "My brother Osric is a glazier.")
    teach(ana, model, said, found)

    assert (found in facts(ana)) == is_kept


def test_when_one_of_two_people_leaves_the_other_stays(ana, model):
    teach(ana, model, "lodgers are Wilf and Anouk", "My lodgers are Wilf and Anouk.")
    model.will("Found", {"facts": ["Anouk is no longer my lodger."]})
    model.will("Found", {"facts": ["My lodger is Wilf.", "My lodger is Anouk."]})
    teach(ana, model, "Anouk is no longer my lodger.")

    assert facts(ana) == ["Anouk is no longer my lodger.", "My lodger is Wilf."]


@pytest.mark.parametrize(
    "both",
    [("I've worked at Tesco.", "I've worked at Boots."), ("My cat is called Moss.", "My second cat is called Pip.")],
)
def test_a_second_of_a_kind_retires_nothing(ana, both):
    for text in both:
        give(ana, text)

    assert facts(ana) == sorted(both)


def test_moving_one_appointment_never_retires_another(ana, model, monkeypatch):
    teach(ana, model, "I see the optician on Friday at 3.", "I see the optician on Friday at 3.")
    judge_relates(monkeypatch, 1)
    teach(ana, model, "The concert was moved to Saturday.", "The concert was moved to Saturday.")
    assert facts(ana, "replaced") == []

    teach(ana, model, "The optician can see me on Monday instead.", "The optician can see me on Monday instead.")
    assert facts(ana, "replaced") == ["I see the optician on Friday at 3."]


def test_a_new_age_leaves_the_names_alone(ana, model):
    names, ages = "My son Alistair's twin girls are Mae and Isla.", "My son Alistair's twin girls are 6."
    teach(ana, model, "my son Alistair has twin girls, Mae and Isla, they are 6", names, ages)
    teach(ana, model, "The twins are 7, not 6", "My son Alistair's twin girls are 7.")

    assert facts(ana, "replaced") == [ages]


def test_a_small_model_that_only_copies_a_known_fact_is_asked_again_without_it(ana, model, settings):
    settings.KITH_MODEL_PROFILE = Traits(needs_help=True)
    give(ana, DOSE)
    model.will("Found", {"facts": [DOSE]})
    teach(ana, model, DOUBLED, "My blood pressure pills were put up to 16.")

    first, second, *_ = (str(request) for request in model.asked("Found"))
    assert (DOSE in first, DOSE in second) == (True, False)
    assert "My blood pressure pills were put up to 16." in facts(ana)


def test_a_clause_is_not_kept_as_typed_for_the_sake_of_what_the_judge_refused(ana, model, settings):
    settings.KITH_MODEL_PROFILE = Traits(needs_help=True)
    teach(ana, model, "no license, i bike everywhere leave me alone", "I bike everywhere.", "Leave me alone.")

    assert [text for text in facts(ana) if "bike" in text] == ["I bike everywhere."]


def test_a_bare_name_is_offered_with_its_known_relation(ana, model):
    teach(ana, model, "My brother Osric is a glazier.")
    teach(ana, model, "Osric rang this morning", "?")
    teach(ana, model, "he is allergic to sesame", "?")

    assert "Spoken of before: brother Osric\n" in model.prompt("Found")


def test_a_relation_that_nobody_spoke_of_is_refused(ana, model):
    teach(ana, model, "she lives in Wick and teaches maths", "My sister teaches maths in Wick.")

    assert facts(ana) == []


def test_a_small_model_that_leaves_he_unnamed_is_offered_the_last_person_alone(ana, model, settings):
    teach(ana, model, "My aunt Berit is a potter.")
    teach(ana, model, "My brother Osric is a glazier.")
    settings.KITH_MODEL_PROFILE = Traits(needs_help=True)
    unnamed, named = {"facts": ["He collects stamps."]}, {"facts": ["My brother Osric collects stamps."]}
    model.will("Found", unnamed, unnamed, named)
    teach(ana, model, "he collects stamps")

    assert model.prompt("Found").endswith("Spoken of before: brother Osric\nPerson: he collects stamps")
    assert "My brother Osric collects stamps." in facts(ana)


@pytest.mark.parametrize(
    ("said", "found", "count"),
    [
        ("no nuts, im allergic", "I'm allergic to nuts.", 1),
        ("i take lisinopril and omeprazole", "I take lisinopril.", 2),
    ],
)
def test_a_clause_is_kept_as_typed_only_if_it_adds_something(ana, model, settings, said, found, count):
    settings.KITH_MODEL_PROFILE = Traits(needs_help=True)
    teach(ana, model, said, found)

    assert len(facts(ana, "all")) == count
