import pytest

from core.models import Project
from tests.curating import act, address, page, submit
from tests.learning import facts, give, judge_relates, teach
from tests.people import command
from ucm import thresholds
from ucm.models import UserFact


@pytest.fixture
def cars(ana, monkeypatch):
    """Two facts, the second of which may replace the first."""
    judge_relates(monkeypatch, thresholds.MAY_REPLACE)
    return give(ana, "I drive a Fiat."), give(ana, "I drive a Volvo.")


def test_the_review_queue_shows_the_conflict(ana, cars):
    shown = page(ana, UserFact, status="review")

    card = f"{address(UserFact, 'review')}?from={cars[1].pk}"
    assert card in shown
    assert "I drive a Fiat." in ana.browser.get(card).text
    assert address(UserFact, "change", cars[0].pk) not in shown


@pytest.mark.parametrize(
    ("action", "left"),
    [
        ("confirm", ["I drive a Fiat.", "I drive a Volvo."]),
        ("prefer", ["I drive a Volvo."]),
        ("expire", ["I drive a Fiat."]),
    ],
)
def test_each_way_of_settling_a_conflict_empties_the_queue(ana, cars, action, left):
    act(ana, action, cars[1])

    assert (facts(ana), facts(ana, "review")) == (left, [])


def test_forgetting_one_side_of_a_conflict_settles_it(ana, cars):
    act(ana, "delete_selected", cars[0], post="yes")

    assert (facts(ana, "all"), facts(ana, "review")) == (["I drive a Volvo."], [])


def test_facts_are_pinned_and_unpinned_in_bulk(ana, cars):
    act(ana, "pin", *cars)
    act(ana, "unpin", cars[0])

    assert [fact.text for fact in UserFact.objects.filter(pinned=True)] == ["I drive a Volvo."]


def test_confirming_an_expired_fact_makes_it_recalled_again(ana, cars):
    act(ana, "expire", *cars)
    act(ana, "confirm", cars[0])

    assert [fact["text"] for fact in ana.get("facts/recall", topic="what I drive")["facts"]] == ["I drive a Fiat."]


def test_facts_move_to_ones_own_project_only(ana, ben, cars):
    own, other = Project.objects.create(user=ana.user, name="Trip"), Project.objects.create(user=ben.user, name="Heist")
    asked = act(ana, "rescope", *cars)
    assert ("Trip" in asked, "Heist" in asked) == (True, False)

    assert "valid choice" in act(ana, "rescope", *cars, apply=1, project=other.pk)
    act(ana, "rescope", *cars, apply=1, project=own.pk)
    assert ana.get("facts/recall", topic="what I drive")["facts"] == []
    assert len(ana.get("facts/recall", topic="what I drive", project="Trip")["facts"]) == 2


def test_merging_keeps_every_source_and_the_pinned_wording(ana, model, monkeypatch):
    judge_relates(monkeypatch, 0)
    teach(ana, model, "I'm a dentist.")
    teach(ana, model, "I work as a dentist.")
    newer, older = UserFact.objects.all()
    assert "two or more" in act(ana, "merge", older)

    act(ana, "pin", older)
    assert "Keep only “I&#x27;m a dentist.”" in act(ana, "merge", older, newer)
    assert len(facts(ana)) == 2
    act(ana, "merge", older, newer, apply="Apply")
    [fact] = ana.get("facts", status="all")["facts"]
    assert (fact["text"], len(fact["sources"])) == ("I'm a dentist.", 2)


def test_a_correction_is_found_by_its_new_meaning_and_keeps_quote_and_history(ana, model):
    teach(ana, model, "I'm a dentist.")
    fact = UserFact.objects.get()
    assert submit(ana, fact, text="I fly cargo planes.") == {}

    assert [found["id"] for found in ana.get("facts/recall", topic="aircraft pilot")["facts"]] == [fact.pk]
    assert facts(ana, "replaced") == ["I'm a dentist."]
    assert page(ana, UserFact, "change", fact.pk).count("a dentist.") == 2


def test_an_end_date_in_the_past_expires_a_fact_at_once(ana, model):
    said = teach(ana, model, "I'm a dentist.")
    submit(ana, UserFact.objects.get(), expires_at="2020-01-01T12:00")

    said.refresh_from_db()
    assert (facts(ana, "expired"), said.outdated) == (["I'm a dentist."], True)


def test_the_form_adds_a_fact_once_and_refuses_a_secret(ana):
    assert submit(ana, UserFact, text="I keep bees.") == submit(ana, UserFact, text="I keep bees.") == {}
    assert "password" in submit(ana, UserFact, text="My PIN is 4321.")["text"][0]
    assert facts(ana, "all") == ["I keep bees."]


def test_a_stranger_can_neither_see_nor_change_a_fact(ana, ben):
    fact = give(ben, "I keep bees.")
    act(ana, "expire", fact)

    for name in ("change", "history", "delete"):
        assert "bees" not in page(ana, UserFact, name, fact.pk)
    assert ana.api("delete", f"facts/{fact.pk}").status_code == 404
    assert not command("facts", "forget", fact.pk, "--user", "ana", status=1)["success"]
    assert facts(ben) == ["I keep bees."]


def test_the_command_takes_a_fact_through_its_whole_life(ana):
    pk = ana.run("facts", "add", "I keep bees.")["fact"]["id"]

    assert ana.run("facts", "pin", pk)["fact"]["pinned"]
    assert not ana.run("facts", "unpin", pk)["fact"]["pinned"]
    assert ana.run("facts", "expire", pk)["fact"]["status"] == "expired"
    assert ana.run("facts")["facts"] == []
    assert ana.run("facts", "confirm", pk)["fact"]["status"] == "active"
    assert ana.run("facts", "correct", pk, "I keep hens.")["fact"]["text"] == "I keep hens."
    assert [fact["id"] for fact in ana.run("facts", "recall", "chickens")["facts"]] == [pk]
    ana.run("facts", "forget", pk)
    assert ana.run("facts", "list", "--status", "all")["facts"] == []


def test_the_api_names_each_outcome_and_pages_its_list(ana):
    said = ["I love sushi.", "I love sushi.", "I hate sushi."]

    assert [ana.post("facts", text=text)["outcome"] for text in said] == ["added", "reinforced", "replaced"]
    assert [fact["text"] for fact in ana.get("facts", status="all", limit=1, offset=1)["facts"]] == ["I love sushi."]


def test_the_api_refuses_bad_input_in_words(ana):
    attempts = [
        (422, "post", "facts", {"text": " ... "}),
        (422, "post", "facts", {"text": "word " * 200}),
        (422, "post", "facts", {"text": "I keep bees.", "at": "0001-01-01T00:00:00Z"}),
        (404, "post", "facts", {"text": "I keep bees.", "project": "None such"}),
        (422, "get", "facts", {"status": "odd"}),
        (422, "get", "facts/recall", {}),
        (404, "delete", "facts/abc", None),
        (404, "delete", f"facts/{10**30}", None),
    ]
    for status, *request in attempts:
        response = ana.api(*request)
        assert (response.status_code, response.json()["success"]) == (status, False), request


@pytest.mark.parametrize("text", ["I like C++ (a lot) [really] \\ *.", "我对花生过敏", "I keep\x00 bees \ud800."])
def test_odd_characters_are_stored_and_recognised_again(ana, text):
    assert [ana.post("facts", text=text)["outcome"] for _ in range(2)] == ["added", "reinforced"]
