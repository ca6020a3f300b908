"""Short ways to give a person facts and claims, and to see what became of them."""

from abm.models import ABMItem
from engines.judge import Judge, Relation
from tests.people import work
from ucm.models import UserFact


def teach(person, model, text, *found, session=None, reply=None, **details):
    """Say something, from which the model extracts `found`, or else the text itself. Returns what was said."""
    if reply:
        model.will("chat", reply)
    model.defaults["Found"] = {"facts": list(found or [text])}
    said = person.say(text, session, **details).reply_to
    work()
    model.defaults["Found"] = {"facts": []}
    return said


def give(person, text, **details):
    return UserFact.objects.get(pk=person.post("facts", text=text, **details)["fact"]["id"])


def facts(person, status="active"):
    return sorted(fact["text"] for fact in person.get("facts", status=status)["facts"])


def claims(person, status="active"):
    return [claim["text"] for claim in person.get("persona/claims", status=status)["claims"]]


def claim(person, text, kind="C-PET", **details):
    return ABMItem.objects.get(pk=person.post("persona/claims", text=text, type=kind, **details)["claim"]["id"])


def canon(person):
    return person.get("persona/canon")["text"]


def judge_relates(monkeypatch, replaces):
    """Fix the judge's probability that one fact replaces another, for the cases that no sentence brings about reliably."""
    monkeypatch.setattr(Judge, "relate", lambda self, old, new: Relation(replaces, 0, 1 - replaces))
