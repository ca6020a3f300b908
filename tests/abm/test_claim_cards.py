import pytest

from abm.models import GOES_AGAINST, ABMItem
from tests.learning import canon, claim

REVIEW = "/admin/abm/abmitem/review/"
OLD, NEW = "My favourite season is autumn.", "My favourite season is spring."


def waiting(person, reason):
    return ABMItem.objects.create(user=person.user, type="C-PET", text=NEW, status="review", reason=reason)


def answer(person, doubted, value):
    card = person.browser.get(REVIEW).context.get("card")
    data = {"item": doubted.pk, "answer": value, "shown": card.fingerprint if card else ""}
    return person.browser.post(REVIEW, data, follow=True).text


@pytest.mark.parametrize(("value", "left"), [("this", [NEW]), ("other", [OLD]), ("both", [OLD, NEW]), ("neither", [])])
def test_each_answer_leaves_what_it_says_in_the_canon(ana, value, left):
    claim(ana, OLD)
    doubted = waiting(ana, GOES_AGAINST.format(OLD))
    assert "Nothing waits for review" in answer(ana, doubted, value)
    assert [text for text in (OLD, NEW) if text in canon(ana)] == left


@pytest.mark.parametrize(("value", "status"), [("right", "active"), ("wrong", "rejected")])
def test_a_claim_that_goes_against_nothing_gets_a_yes_or_a_no(ana, ben, value, status):
    doubted = waiting(ana, "It describes a human life.")
    assert "It describes a human life." in ana.browser.get(REVIEW).text
    assert "settled already" in answer(ben, doubted, value)

    answer(ana, doubted, value)
    assert ABMItem.objects.get(pk=doubted.pk).status == status
