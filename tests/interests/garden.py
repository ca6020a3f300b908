"""Ways to grow a graph, and to look at it."""

from datetime import UTC, datetime

from core.background import jobs
from core.models import Job
from core.talk import conversations
from interests import graph
from interests.models import Concept

START = datetime(2026, 3, 2, 12, tzinfo=UTC)


def talk(person, model, text, *topics, session=None, **details):
    """Say something in which the model, if it is asked, will see these topics. Returns the message."""
    model.defaults["Topics"] = {"topics": list(topics)}
    [message] = conversations.record(person.user, [conversations.Said("user", text, session_id=session, **details)])
    learn()
    return message


def learn():
    assert [job.error for job in jobs.finish(Job.objects.filter(kind="interests")) if job.error] == []


def plant(person, *labels):
    user = person.user
    return [graph.add(user, label) for label in labels]


def link(*concepts):
    """Each with the first."""
    for other in concepts[1:]:
        edge = graph.edge_between(concepts[0], other)
        edge.weight, edge.session_count, edge.by_hand = 1, 1, True
        edge.save()


def weights(person):
    return {concept["id"]: concept["weight"] for concept in person.get("interests")["concepts"]}


def edges(person):
    return {tuple(sorted((edge["src"], edge["tgt"]))): edge["w"] for edge in person.get("interests")["edges"]}


def counts(slug):
    return Concept.objects.values_list("alpha", "beta").get(slug=slug)
