"""One way in to a person's memory, and the races that it settles."""

import threading
import time
from functools import partial

import pytest
from django.db import DatabaseError

from abm.models import ABMItem
from core import memory_lock
from core.access import accounts
from core.background import jobs
from core.errors import NotFoundError
from core.memory_lock import change_memory, slow
from core.models import Job, Message, Passage, Project, User
from core.search import indexing, meaning
from documents import library
from interests import graph
from interests.models import Concept
from tests import threads, watch
from tests.curating import address
from tests.learning import facts, give
from tests.people import work
from tests.scripted import Stream
from ucm import curation
from ucm.models import UserFact

with_threads = pytest.mark.django_db(transaction=True)


def test_the_watch_notices_a_write_around_the_lock_and_slow_work_under_it(ana):
    graph.concept_for.__wrapped__(ana.user, "chess")
    change_memory(ana.user.pk, lambda: meaning.closest("Nothing has embedded this.", ["Nor this."]))
    noticed, watch.faults[:] = " ".join(watch.faults), []

    assert "interests_concept was written without the lock" in noticed
    assert "An encoder ran under the lock" in noticed


def test_a_change_that_needs_slow_work_starts_again_and_writes_once(ana):
    held = []

    @slow
    def name():
        held.append(memory_lock.is_held())
        return "Second"

    def change():
        Project.objects.create(user=user, name="First")
        Project.objects.create(user=user, name=name())

    change_memory((user := ana.user).pk, change)
    assert (held, [project.name for project in Project.objects.all()]) == ([False], ["First", "Second"])


def test_a_change_reads_its_row_again(ana):
    stale = give(ana, "I keep bees.")
    curation.correct(UserFact.objects.get(), "I keep wasps.")
    curation.pin(stale)
    assert facts(ana) == ["I keep wasps."]

    ana.api("delete", f"facts/{stale.pk}")
    with pytest.raises(NotFoundError):
        curation.confirm(stale)
    assert facts(ana, "all") == []


@with_threads
def test_curating_a_fact_while_it_is_forgotten_neither_deadlocks_nor_brings_it_back(ana):
    def curate(fact, way, delay):
        time.sleep(delay)
        if way == "edit":
            return ana.browser.post(address(UserFact, "change", fact.pk), {"text": "I keep wasps."})
        return ana.browser.post(address(UserFact), {"action": way, "_selected_action": [fact.pk]})

    for way in ("pin", "confirm", "edit"):
        for delay in (0, 0.01, 0.03, 0.08):
            fact = give(ana, "I keep bees.")
            deleted, curated = threads.together(
                partial(ana.api, "delete", f"facts/{fact.pk}"), partial(curate, fact, way, delay)
            )
            assert (deleted.status_code, curated.status_code) == (200, 302)
            assert (UserFact.objects.count(), Passage.objects.count()) == (0, 0)


@with_threads
def test_two_who_add_one_fact_at_once_make_one_row(ana):
    threads.together(*[partial(give, ana, "I keep bees.")] * 4)

    assert facts(ana, "all") == ["I keep bees."]


@with_threads
@pytest.mark.parametrize("delay", [0, 0.02, 0.05, 0.2])
def test_erasing_a_person_in_mid_reply_leaves_nothing_and_answers_in_json(ana, ben, model, delay):
    model.will("chat", Stream([f"Sentence {number}. " for number in range(8)], pause=0.02))
    user = ben.user
    turn = threads.start(ben.api, "post", "persona_chat", {"message": "Count."})
    threads.wait_until(lambda: model.requests)
    time.sleep(delay)
    accounts.erase_account(user)

    response = turn.result(60)
    assert (response.status_code, response.json()["success"]) in [(404, False), (200, True)]
    assert (User.objects.count(), Message.objects.count(), Job.objects.count()) == (1, 0, 0)


@with_threads
def test_a_message_is_sent_while_an_upload_is_being_split(ana, monkeypatch):
    splitting, sent, pack = threading.Event(), threading.Event(), indexing.pack

    def slow_pack(text):
        if "Skerrow" in text:
            splitting.set()
            assert sent.wait(60)
        return pack(text)

    monkeypatch.setattr(indexing, "pack", slow_pack)
    project = Project.objects.create(user=ana.user, name="Book")
    upload = threads.start(library.add_file, project, "a.txt", b"Skerrow is an island.", library.Report())
    assert splitting.wait(60)
    ana.say("Hello")
    sent.set()
    upload.result(60)

    assert "Skerrow" in str(ana.get("search", q="Skerrow", project="Book"))


@with_threads
def test_a_reply_that_is_being_written_while_its_subject_is_forgotten_is_withheld(ana, model):
    fact, go_on = give(ana, "My dog is called Biscuit."), threading.Event()
    model.will("chat", Stream(["Let me think. ", go_on, "It is Biscuit."]))
    turn = threads.start(ana.say, "What is my dog called?")
    threads.wait_until(lambda: model.requests)
    ana.api("delete", f"facts/{fact.pk}")
    go_on.set()
    turn.result(60)

    assert "Biscuit" not in str(ana.get("search", q="Biscuit"))


def test_no_job_keeps_its_result_when_its_completion_fails(ana, model, monkeypatch):
    def store_and_fail(row, store):
        store()
        raise DatabaseError

    model.will("chat", "I always ask before I give advice.")
    model.defaults |= {"Found": {"facts": ["I keep bees."]}, "Topics": {"topics": ["bees"]}}
    ana.say("I keep bees. I love bees. Do you give advice?")
    learned = [UserFact.objects, Concept.objects, ABMItem.objects.filter(by_hand=False)]
    with monkeypatch.context() as patch:
        patch.setattr(jobs, "_complete", store_and_fail)
        assert {job.kind for job in jobs.finish(Job.objects.all())} >= {"facts", "interests", "claims"}
    assert [rows.count() for rows in learned] == [0, 0, 0]

    jobs.retry(Job.objects.all())
    work()
    assert [rows.count() for rows in learned] == [1, 1, 1]


def test_a_reply_is_never_done_without_its_claims_job(ana, monkeypatch):
    enqueue = jobs.enqueue

    def fail_for_claims(kind, *details):
        if kind == "claims":
            raise DatabaseError
        enqueue(kind, *details)

    monkeypatch.setattr(jobs, "enqueue", fail_for_claims)
    with pytest.raises(DatabaseError):
        ana.say("Hello")

    assert Message.objects.last().status == "writing"
