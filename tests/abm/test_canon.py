import pytest

from abm import canon as canons
from abm.models import ABMItem, Canon
from engines.llm.request import count_tokens
from engines.text.sentences import split_sentences
from tests.curating import page
from tests.learning import canon, claim, claims
from tests.people import work

pytestmark = pytest.mark.usefixtures("no_objections")


def version(person):
    return person.get("persona/canon")["version"]


def slip_in(person, count, importance, text="I like the number {}."):
    rows = (ABMItem(user=person.user, type="C-PET", text=text.format(n), importance=importance) for n in range(count))
    return ABMItem.objects.bulk_create(rows)


def test_a_new_companion_has_a_canon_of_every_type_that_leads_the_prompt(ana, model):
    ana.say("hello")

    assert model.prompt().startswith(canon(ana))
    assert 5 <= len(split_sentences(canon(ana))) <= 10
    assert all(ana.run("persona", "stats")["activeClaims"].values())


@pytest.mark.parametrize("text", ["I like {}. It is even. Or odd.", "数" * 130 + "{}"])
def test_the_canon_stays_within_ten_sentences_and_400_tokens(ana, text):
    canon(ana)
    slip_in(ana, 30, 1, text)
    ana.run("persona", "reflect")

    assert canon(ana).startswith("I am Kith")
    assert len(split_sentences(canon(ana))) <= 10
    assert count_tokens(canon(ana)) <= 400


@pytest.mark.parametrize(("count", "importance", "rebuilt"), [(1, 0.71, 1), (1, 0.7, 0), (5, 0.5, 0), (6, 0.5, 1)])
def test_only_an_important_claim_or_more_than_five_rebuild_the_canon(ana, count, importance, rebuilt):
    before = version(ana)
    slip_in(ana, count, importance)

    assert version(ana) == before
    assert ana.run("persona", "reflect")["version"] == before + rebuilt


def test_a_revision_rebuilds_the_canon_at_once_and_the_admin_shows_the_difference(ana):
    old = claim(ana, "I love jazz.")
    new = ana.run("persona", "revise", old.pk, "I love old jazz records.")["claim"]

    shown = page(ana, Canon, "change", Canon.objects.first().pk)
    assert "<del>− I love jazz.</del>" in shown
    assert "<ins>+ I love old jazz records.</ins>" in shown
    assert (new["revisesId"], new["reason"]) == (old.pk, "You reworded it.")
    assert not canons.is_due(ana.user)


@pytest.mark.parametrize(("roll", "pruned"), [(0.19, 1), (0.2, 0)])
def test_reflection_runs_after_one_turn_in_five(ana, monkeypatch, roll, pruned):
    canon(ana)
    slip_in(ana, 1, 0.3)
    monkeypatch.setattr("abm.tasks.random.random", lambda: roll)
    ana.say("hello")
    work()

    assert len(claims(ana, "expired")) == pruned


def test_it_claims_to_remember_only_while_it_does(ana):
    assert "I can remember" in canon(ana)
    ana.set(facts=False, recall=False)
    assert "I can remember" not in canon(ana)


def test_renaming_changes_the_name_and_nothing_else(ana):
    rest = canon(ana).removeprefix("I am Kith")
    for name in ("I", "Nova"):
        assert ana.run("persona", "rename", name)["text"] == f"I am {name}{rest}"


def test_it_has_one_name_whatever_is_done_to_the_old_ones(ana):
    ana.run("persona", "rename", "Nova")
    ana.run("persona", "right", ABMItem.objects.get(aspect="name", status="revised").pk)
    ana.run("persona", "expire", ABMItem.objects.get(aspect="name", status="active").pk)

    assert ana.run("persona", "rename", "Juno")["text"].startswith("I am Juno, an AI companion. I have")
