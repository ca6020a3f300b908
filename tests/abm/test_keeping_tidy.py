"""Stale pages are refused, and what only grows is pruned."""

import pytest

from abm import canon, claims, guard
from abm.models import ABMItem, Canon, GuardIssue, Persona
from abm.persona import persona_of
from tests.curating import act, address, open_form, page, submit


def test_a_claims_old_page_cannot_bring_back_its_wording(ana):
    claim = claims.add(ana.user, "C-PET", "I am fond of sonnets.")
    assert submit(ana, claim, text="I am fond of haiku.") == {}
    assert "only history now" in submit(ana, claim, text="I am fond of odes.")["__all__"][0]
    fond = ABMItem.objects.filter(text__contains="fond").exclude(status="revised")
    assert [each.text for each in fond] == ["I am fond of haiku."]


def test_rewording_its_name_leads_to_renaming(ana):
    persona_of(ana.user)
    name = ABMItem.objects.get(user=ana.user, aspect="name")
    assert "To rename it" in submit(ana, name, text="I am Wren.")["text"][0]
    assert "To rename it" in submit(ana, name, text="I am Nova, formerly Kith.")["text"][0]
    assert submit(ana, name, text="I am Kith, and glad of it.") == {}


def test_marking_an_old_wording_right_ends_the_later_ones(ana):
    first = claims.add(ana.user, "C-PET", "I am fond of sonnets.")
    claims.revise(claims.revise(first, "I like sonnets.", ""), "I enjoy sonnets.", "")
    act(ana, "mark_right", first)
    assert list(ABMItem.objects.active().filter(text__contains="sonnets")) == [first]


def test_the_companions_old_page_does_not_undo_a_renaming(ana):
    persona = persona_of(ana.user)
    shown = open_form(ana, persona)
    claims.rename(ana.user, "Wren")
    assert "Open it again" in submit(ana, persona, name="Kith", shown=shown)["__all__"][0]
    assert "Kith" not in canon.current(ana.user).text


def test_a_duplicate_claim_is_not_said_to_be_added(ana):
    claim = claims.add(ana.user, "C-PET", "I am fond of sonnets.")
    form = {"text": claim.text, "type": "C-PET", "importance": 0.8, "stability": 0.8}
    assert "Nothing was added" in ana.browser.post(address(ABMItem, "add"), form, follow=True).text


def test_only_the_latest_canon_versions_are_kept(ana, monkeypatch):
    monkeypatch.setattr(canon, "KEPT_VERSIONS", 2)
    for name in ("Wren", "Pipit", "Linnet"):
        claims.rename(ana.user, name)
    assert [version.text.split(",")[0] for version in Canon.objects.all()] == ["I am Linnet", "I am Pipit"]


def test_an_issue_is_noted_once_with_its_reply_and_old_ones_go_but_for_false_alarms(ana, model, monkeypatch):
    monkeypatch.setattr(guard, "KEPT_ISSUES", 1)
    model.defaults["chat"] = "I have two cats at home."
    first = ana.say("Tell me something nice.")
    assert first.get_absolute_url() in page(ana, GuardIssue)
    guard.mark_false_alarm(GuardIssue.objects.get())

    model.defaults["chat"] = "I am a human being, with a body like yours."
    ana.say("Go on.")
    last = ana.say("And what else?")
    assert [issue.message for issue in GuardIssue.objects.all()] == [last, first]
    assert Persona.objects.get().checks >= 2


@pytest.mark.parametrize("name", ["Wren", "Kit"])
def test_marking_an_earlier_name_right_renames_it_everywhere(ana, name):
    claims.rename(ana.user, name)
    act(ana, "mark_right", ABMItem.objects.get(aspect="name", status="revised"))
    assert (persona_of(ana.user).name, canon.current(ana.user).text[:10]) == ("Kith", "I am Kith,")


def test_an_earlier_name_in_the_persons_own_words_leads_to_renaming(ana):
    persona_of(ana.user)
    reworded = claims.revise(ABMItem.objects.get(aspect="name"), "People call me Kith.", "")
    claims.rename(ana.user, "Kit")
    assert "change the name under Companion" in act(ana, "mark_right", reworded)
    assert (persona_of(ana.user).name, "Kith" in canon.current(ana.user).text) == ("Kit", False)
