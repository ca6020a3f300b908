"""Who is who, and what follows from knowing it. Everyone here is invented."""

from importlib import import_module

import pytest
from django.apps import apps

from core.models import Job, Message
from tests.curating import act, address, page, submit
from tests.learning import facts, give, judge_relates, teach
from tests.people import work
from ucm.models import Mention, Person, UserFact


def tell(person, *texts):
    for text in texts:
        person.post("messages", messages=[{"role": "user", "text": text}])
        work()


def listed(person):
    return sorted((each["name"], each["relation"] or "") for each in person.get("people")["people"])


def known_of(person, relation):
    [found] = [each for each in person.get("people")["people"] if each["relation"] == relation]
    return [fact["text"] for fact in found["facts"]]


@pytest.fixture
def two_called_ines(ana, model):
    teach(ana, model, "My sister Ines lives in Porto.", session="first")
    teach(ana, model, "Ines has taken up climbing.", session="second")
    teach(ana, model, "My colleague Ines runs the payroll.", session="third")
    return Person.objects.get(relation="sister"), Person.objects.get(relation="colleague")


def test_someone_who_is_introduced_gets_one_entry_for_the_message_and_its_fact(ana, model):
    teach(ana, model, "My brother Emil plays chess.")
    teach(ana, model, "There's also an Emil at my gym.")
    assert listed(ana) == [("Emil", ""), ("Emil", "brother")]


def test_one_name_is_not_one_person_and_one_person_has_many_names(ana, ben, model, two_called_ines):
    teach(ana, model, "My sister is allergic to cats.")

    assert listed(ana) == [("Ines", "colleague"), ("Ines", "sister"), ("Porto", "")]
    hers = ["My sister Ines lives in Porto.", "Ines has taken up climbing.", "My sister is allergic to cats."]
    assert known_of(ana, "sister") == hers
    assert ana.run("people")["people"] == ana.get("people")["people"]
    assert listed(ben) == []


def test_a_bare_name_goes_to_the_namesake_whom_it_fits_and_is_marked_as_a_guess(ana, model, two_called_ines):
    teach(ana, model, "Ines goes climbing in the mountains every weekend.")

    assert "Ines goes climbing in the mountains every weekend." in known_of(ana, "sister")
    assert "a guess" in page(ana, Person, "change", two_called_ines[0].pk)


@pytest.mark.parametrize(
    ("texts", "expected"),
    [
        (["Mum rang last night.", "my mother is driving me mad", "My mom Orla turns up on Sunday."], [("Orla", "Mum")]),
        (
            ["Took my sister to the airport.", "Odile sent me a postcard.", "My sister Odile is back."],
            [("Odile", "sister")],
        ),
        (["My brother Ivo is a nurse.", "My brother Dario is a welder."], [("Dario", "brother"), ("Ivo", "brother")]),
        (["I took my dad to see Priya."], [("Priya", ""), ("dad", "dad")]),
        (["Mi hermana Lucía viene mañana.", "Lucía se ha roto el brazo."], [("Lucía", "hermana")]),
        (
            ["My brother Emil plays chess.", "we also have an Emil in the warehouse, he's a nightmare"],
            [("Emil", ""), ("Emil", "brother")],
        ),
        (["My aunt Margaret is eighty.", "Peggy phoned last night."], [("Margaret", "aunt")]),
        (["My friend Mark is a baker.", "Mary phoned last night."], [("Mark", "friend"), ("Mary", "")]),
        (["A friend told me that the kids are fine."], []),
        (["Who was Marie Curie?", "Write a story about a pirate called Silas.", "My name is Ana."], []),
        (['Translate this: "My uncle Gaspard lives in Lyon."'], []),
    ],
)
def test_who_gets_an_entry(ana, texts, expected):
    tell(ana, *texts)
    assert listed(ana) == expected


def test_pets_and_places_have_their_kind(ana):
    give(ana, "My dog is called Pilot.")
    give(ana, "I grew up in Dundee.")
    assert {each["name"]: each["kind"] for each in ana.get("people")["people"]} == {"Pilot": "pet", "Dundee": "place"}


def test_a_doubtful_match_stays_apart_and_is_offered_for_merging(ana):
    tell(ana, "My friend Daniela got a new job.", "Daniel is coming for dinner.")
    alike = Person.objects.get(name="Daniel")
    assert alike.may_be.name == "Daniela"

    assert "Merged into Daniela (friend)" in act(ana, "merge", alike)
    assert [each["aliases"] for each in ana.get("people")["people"]] == [["Daniel", "friend"]]


def test_a_line_can_be_moved_to_someone_else_or_split_off(ana, two_called_ines):
    sister, colleague = two_called_ines
    climbing = Mention.objects.get(fact__text__contains="climbing")

    assert submit(ana, sister, ticked=climbing.pk, move_to=colleague.pk) == {}
    assert known_of(ana, "sister") == ["My sister Ines lives in Porto."]
    assert colleague.mentions.filter(message__text__contains="climbing").exists()

    assert submit(ana, colleague, ticked=climbing.pk) == {}
    assert listed(ana) == [("Ines", ""), ("Ines", "colleague"), ("Ines", "sister"), ("Porto", "")]
    assert "move_to" in submit(ana, sister, move_to=colleague.pk)


def test_a_new_name_and_another_name_are_kept_and_recognised(ana, model, two_called_ines):
    assert submit(ana, two_called_ines[0], name="Inês Vaz", other_names="Nessa") == {}
    teach(ana, model, "Nessa plays the oboe.")

    assert ("Inês Vaz", "sister") in listed(ana)
    assert "Nessa plays the oboe." in known_of(ana, "sister")


def test_a_question_by_relation_recalls_what_was_said_by_name(ana, model, two_called_ines, either_size):
    ana.say("What should I get my sister?")

    assert "Ines has taken up climbing." in model.prompt()
    assert "Ines is the user's sister." in model.prompt()
    assert "payroll" not in model.prompt()
    assert "Ines has taken up climbing." in [each["text"] for each in ana.get("search", q="my sister")["results"]]


def test_her_whole_list_is_recalled_and_nobody_elses(ana, model, either_size):
    hers = [
        f"My mother takes {drug}." for drug in ("ramipril", "metformin", "warfarin", "simvastatin", "levothyroxine")
    ]
    for text in [*hers, "My mother is allergic to penicillin.", "My son is allergic to peanuts."]:
        give(ana, text)

    ana.say("What does Mum take?")
    assert [text for text in hers if text not in model.prompt()] == []
    ana.say("What is Mum allergic to?")
    assert "penicillin" in model.prompt()
    assert "peanuts" not in model.prompt()


@pytest.mark.parametrize(
    "earlier", ["My brother Ivo lives in Rome.", "I live in Rome.", "My colleague Dario lives in Rome."]
)
def test_a_fact_about_one_person_never_replaces_one_about_another_however_the_judge_errs(ana, monkeypatch, earlier):
    give(ana, earlier)
    judge_relates(monkeypatch, 0.99)
    give(ana, "My brother Dario lives in Oslo.")
    assert earlier in facts(ana)


@pytest.mark.parametrize(
    ("earlier", "later"),
    [("My sister Ines lives in Porto.", "Ines has moved to Madrid."), ("My boss is Annika.", "My boss is now Tobias.")],
)
def test_a_fact_about_the_same_person_or_role_is_still_replaced(ana, monkeypatch, earlier, later):
    give(ana, earlier)
    judge_relates(monkeypatch, 0.99)
    give(ana, later)
    assert facts(ana) == [later]


def test_someone_forgotten_is_nowhere_and_her_namesake_stays(ana, ben, model, two_called_ines):
    sister, _ = two_called_ines
    assert ben.api("delete", f"people/{sister.pk}").status_code == 404
    assert ana.api("delete", f"people/{sister.pk}").status_code == 200
    work()

    assert listed(ana) == [("Ines", "colleague")]
    assert facts(ana, "all") == ["My colleague Ines runs the payroll."]
    ana.say("Tell me about Ines, my sister, Porto and climbs", "second")
    everything = str([ana.get("profile"), ana.get("search", q="Ines climbing"), model.prompt()])
    assert "taken up" not in everything
    assert "lives in Porto" not in everything


def test_forgetting_someone_reaches_history_that_was_never_learned_from(ana, model):
    ana.post("messages", messages=[{"role": "user", "text": "Rui left his guitar here."}], learn=False)
    teach(ana, model, "My ex Rui is a sailor.")
    url = address(Person, "delete", Person.objects.get().pk)

    assert ana.browser.post(url, {"post": "delete-messages"}).status_code == 302
    assert not Message.objects.filter(text__contains="Rui").exists()
    assert listed(ana) == facts(ana, "all") == []


def test_a_name_goes_with_the_only_words_that_gave_it(ana, model):
    teach(ana, model, "My sister is a vet.")
    teach(ana, model, "My sister Odile keeps bees.")
    ana.api("delete", f"facts/{UserFact.objects.get(text__contains='bees').pk}")
    assert listed(ana) == [("sister", "sister")]


def test_forgetting_a_subject_takes_the_person_only_if_they_are_the_subject(ana, model):
    teach(ana, model, "My sister Odile keeps bees.")
    teach(ana, model, "Odile is pregnant.")

    ana.post("forget", about="Odile is pregnant", confirm=True)
    assert known_of(ana, "sister") == ["My sister Odile keeps bees."]
    teach(ana, model, "Odile plays the harp.")
    ana.post("forget", about="my sister", confirm=True)
    assert listed(ana) == facts(ana, "all") == []


def test_nobody_is_noted_off_the_record_or_while_facts_are_off(ana):
    ana.say("My sister Odile keeps bees.", off_record=True)
    ana.set(facts=False)
    ana.say("My brother Ivo is a nurse.")
    work()
    assert not Person.objects.exists()
    assert ana.api("get", "people").status_code == 403


def test_what_was_stored_before_an_upgrade_is_read_behind_live_work(ana, model):
    teach(ana, model, "My sister Odile's birthday is on 3 May.")
    Person.objects.all().delete()
    UserFact.objects.update(occasion="", yearly_on=None)

    import_module("ucm.migrations.0005_queue_people").queue_reading(apps, None)
    assert set(Job.objects.values_list("priority", flat=True)) == {Job.Priority.IMPORT}
    work()
    assert known_of(ana, "sister") == ["My sister Odile's birthday is on 3 May."]
    assert f"{UserFact.objects.get().yearly_on:%d %B}" == "03 May"


def test_a_short_form_of_one_known_name_is_that_person_and_a_name_that_is_only_alike_is_not(ana, model):
    for said in (
        "My brother Bartholomew keeps goats.",
        "My sister Paula sails.",
        "Bart has moved to Ghent.",
        "Paul rows.",
    ):
        teach(ana, model, said)
    assert known_of(ana, "brother") == ["My brother Bartholomew keeps goats.", "Bart has moved to Ghent."]
    assert known_of(ana, "sister") == ["My sister Paula sails."]
