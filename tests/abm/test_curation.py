import pytest

from abm.models import ABMItem, Canon, Persona
from abm.persona import persona_of
from tests.curating import act, page, submit
from tests.learning import canon, claim, claims
from tests.people import command

pytestmark = pytest.mark.usefixtures("no_objections")

JAZZ = "I love jazz."


def test_the_companions_page_renames_it_and_shows_the_dashboard(ana, ben):
    assert submit(ana, persona_of(ana.user), name="Nova") == {}

    shown = page(ana, Persona)
    assert all(words in shown for words in ("I am Nova", "of the canon", "speech patterns", "checked", "0 corrected"))
    assert canon(ben).startswith("I am Kith")


def test_the_form_adds_rewords_and_pins_a_claim(ana):
    assert submit(ana, ABMItem, text=JAZZ, type="C-PET", pinned=True) == {}
    assert submit(ana, ABMItem.objects.get(text=JAZZ), text="I love old jazz.", importance=0.95) == {}

    new = ABMItem.objects.get(text="I love old jazz.")
    assert (new.revises.text, new.pinned, new.importance) == (JAZZ, True, 0.95)
    assert ("old jazz" in canon(ana), JAZZ in canon(ana)) == (True, False)


@pytest.mark.parametrize("wrong", [{"text": "..."}, {"importance": 2}, {"stability": "nan"}])
def test_the_form_refuses_nonsense_beside_its_field(ana, wrong):
    assert set(wrong) <= set(submit(ana, ABMItem, **{"text": JAZZ, "type": "C-PET", **wrong}))


@pytest.mark.parametrize(("action", "status"), [("mark_wrong", "rejected"), ("expire", "expired")])
def test_an_action_takes_a_claim_out_of_the_canon_and_another_puts_it_back(ana, action, status):
    jazz = claim(ana, JAZZ)
    act(ana, action, jazz)
    assert (claims(ana, status), JAZZ in canon(ana)) == ([JAZZ], False)

    act(ana, "mark_right", jazz)
    assert JAZZ in canon(ana)


def test_reflection_can_be_asked_for(ana):
    assert "Pruned: 1." in act(ana, "reflect", claim(ana, JAZZ, importance=0.2))


def test_a_forgotten_claim_leaves_every_version_of_the_canon(ana):
    act(ana, "delete_selected", claim(ana, JAZZ), post="yes")

    assert JAZZ not in canon(ana)
    assert not Canon.objects.filter(text__contains=JAZZ).exists()


def test_the_command_adds_lists_and_rejects_only_ones_own_claims(ana, ben):
    pk = ana.run("persona", "add", "I never gossip.", "--type", "POLICY")["claim"]["id"]

    assert "I never gossip." in ana.run("persona")["text"]
    assert not command("persona", "wrong", pk, "--user", "ben", status=1)["success"]
    ana.run("persona", "wrong", pk)
    assert [each["id"] for each in ana.run("persona", "claims", "--status", "rejected")["claims"]] == [pk]


def test_the_api_refuses_bad_claims(ana):
    for wrong in ({"type": "OTHER"}, {"text": "\x00 "}, {"importance": 1.5}):
        assert ana.api("post", "persona/claims", {"text": JAZZ, "type": "C-PET", **wrong}).status_code == 422


def test_the_webhook_continues_one_conversation_of_the_tokens_own_account(ana, ben, model):
    model.will("chat", "First.", "Second.")

    assert [ana.post("webhook", user_id="ana", message=text) for text in ("one", "two")] == [
        {"response": "First."},
        {"response": "Second."},
    ]
    assert "First." in model.prompt()
    assert ana.api("post", "webhook", {"user_id": "ben", "message": "hi"}).status_code == 404
