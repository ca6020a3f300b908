"""A claim that the person wrote, pinned or got with the persona is never retired without asking."""

import pytest

from abm.models import ABMItem
from tests.learning import canon, claim, claims
from tests.people import work

NO_PETS, DOG = "I have no body, family or pets.", "I have a dog called Rufus."


def test_an_unrelated_claim_retires_nothing(ana):
    before = claims(ana)
    claim(ana, "I love bluegrass.")

    assert claims(ana) == [*before, "I love bluegrass."]


@pytest.mark.parametrize(("answer", "held"), [("right", [DOG]), ("both", [NO_PETS, DOG]), ("wrong", [NO_PETS])])
def test_an_opposite_claim_waits_for_the_persons_answer(ana, answer, held):
    waiting = claim(ana, DOG)
    assert (waiting.status, NO_PETS in waiting.reason, NO_PETS in canon(ana)) == ("review", True, True)
    assert claim(ana, DOG) == waiting

    ana.run("persona", answer, waiting.pk)
    assert [text for text in (NO_PETS, DOG) if text in claims(ana)] == held


def test_a_learned_claim_gives_way_unless_it_is_pinned(ana, model):
    for text in ("I never give medical advice.", "I never talk about politics."):
        model.will("chat", text)
        ana.say("What are your limits?")
        work()
    ABMItem.objects.filter(text__contains="politics").update(pinned=True)

    assert claim(ana, "I gladly give medical advice.").status == "active"
    assert claim(ana, "I love to talk about politics.").status == "review"
    assert claims(ana, "revised") == ["I never give medical advice."]
