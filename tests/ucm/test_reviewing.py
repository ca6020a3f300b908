"""The review cards, and notices that say what really happened."""

import pytest

from tests.curating import act, address, open_form, page, submit
from tests.learning import facts
from ucm import curation
from ucm.models import UserFact

REVIEW = "/admin/ucm/userfact/review/"
OLD, NEW = "I row for Leith.", "I row for Musselburgh."


@pytest.fixture
def doubt(ana):
    old = UserFact.objects.create(user=ana.user, text=OLD, by_hand=True)
    return UserFact.objects.create(user=ana.user, text=NEW, by_hand=True, review="conflict", conflicts_with=old)


def open_card(person, fact):
    card = person.browser.get(f"{REVIEW}?from={fact.pk}").context.get("card")
    return card.fingerprint if card else ""


def answer(person, fact, value, shown=None):
    data = {"item": fact.pk, "answer": value, "shown": shown or open_card(person, fact)}
    return person.browser.post(REVIEW, data, follow=True).text


def add(person, text):
    return person.browser.post(address(UserFact, "add"), {"text": text}, follow=True).text


@pytest.mark.parametrize(("value", "left"), [("this", [NEW]), ("other", [OLD]), ("both", [OLD, NEW]), ("neither", [])])
def test_each_answer_leaves_what_it_says(ana, doubt, value, left):
    card = ana.browser.get(REVIEW).text
    assert (OLD in card, NEW in card, f'value="{value}"' in card) == (True, True, True)
    assert "Nothing waits for review" in answer(ana, doubt, value)
    assert sorted(facts(ana)) == left


def test_a_card_can_be_skipped_and_comes_round_again(ana, doubt):
    unsure = UserFact.objects.create(user=ana.user, text="I keep newts.", review="unsure")
    skipped_to = ana.browser.get(ana.browser.get(REVIEW).context["skip"])
    assert skipped_to.context["item"] == unsure
    assert NEW in answer(ana, unsure, "none")
    assert "I keep newts." not in facts(ana)


def test_a_stale_card_or_someone_elses_changes_nothing(ana, ben, doubt):
    assert NEW not in ben.browser.get(f"{REVIEW}?from={doubt.pk}").text + answer(ben, doubt, "neither")
    answer(ana, doubt, "both")
    assert "settled already" in answer(ana, doubt, "neither")
    assert len(facts(ana)) == 2


def test_an_ended_fact_refuses_editing_and_pinning(ana):
    add(ana, OLD)
    curation.expire(fact := UserFact.objects.get())
    assert "only history now" in submit(ana, fact, text=NEW)["__all__"][0]
    refusal = act(ana, "pin", fact)
    assert ("only history now" in refusal, "Nothing was changed." in refusal) == (True, True)
    assert list(UserFact.objects.values_list("text", "pinned")) == [(OLD, False)]


def test_a_duplicate_is_not_said_to_be_added(ana):
    assert "added successfully" in add(ana, OLD)
    again = add(ana, OLD)
    assert ("already knows" in again, "added successfully" in again) == (True, False)


@pytest.mark.parametrize("change", [{"text": NEW}, {"pinned": True}])
def test_a_stale_page_undoes_nothing(ana, change):
    add(ana, OLD)
    shown = open_form(ana, fact := UserFact.objects.get())
    assert submit(ana, fact, shown=shown, **change) == {}
    assert "Open it again" in submit(ana, fact, text=OLD, pinned=False, shown=shown)["__all__"][0]
    assert UserFact.objects.active().filter(**change).exists()


def test_a_card_whose_old_fact_was_reworded_is_refused(ana, doubt):
    shown = open_card(ana, doubt)
    curation.correct(doubt.conflicts_with, "I row for Portobello.")
    assert "has changed since" in answer(ana, doubt, "neither", shown)
    assert len(facts(ana)) == 2


def test_a_second_challenger_is_asked_about_against_the_winner(ana, doubt):
    UserFact.objects.filter(text=OLD).update(standing=True)
    third = UserFact.objects.create(
        user=ana.user, text="I row for Dunbar.", review="conflict", conflicts_with=doubt.conflicts_with
    )
    card = answer(ana, doubt, "this")
    assert (NEW in card, third.text in card) == (True, True)
    answer(ana, third, "other")
    assert list(UserFact.objects.active().values_list("text", "standing")) == [(NEW, True)]


def test_confirming_a_replaced_fact_asks_about_the_one_in_its_place(ana, doubt):
    answer(ana, doubt, "this")
    old = UserFact.objects.get(text=OLD)
    assert "It is true again" in page(ana, UserFact, "change", old.pk)
    assert "had taken its place" in act(ana, "confirm", old)
    answer(ana, doubt, "other")
    assert facts(ana) == [OLD]


@pytest.mark.parametrize("action", ["unpin", "expire"])
def test_an_action_that_changes_nothing_says_so(ana, action):
    add(ana, OLD)
    curation.expire(fact := UserFact.objects.get())
    assert "Nothing was changed." in act(ana, action, fact)


def test_confirming_an_old_wording_puts_it_back_in_place(ana):
    add(ana, "My name is Olwen.")
    submit(ana, UserFact.objects.get(), text="My name is Olwyn.", standing=True)
    earlier = UserFact.objects.get(status="replaced")
    assert "An earlier wording of <q>My name is Olwyn.</q>" in page(ana, UserFact, "change", earlier.pk)
    act(ana, "confirm", earlier)
    assert list(UserFact.objects.active().values_list("text", "standing")) == [("My name is Olwen.", True)]
