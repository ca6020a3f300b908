import threading
import weakref
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

import pytest
import time_machine
from django.db import OperationalError, connection

from core.background import jobs
from core.inference import llm, runtime
from core.models import Job, ModelCall, Project
from engines.llm.request import Request, turn
from tests.curating import act
from tests.scripted import Refusal
from ucm.extraction import Found

NOW = datetime(2030, 1, 1, tzinfo=UTC)


@pytest.fixture
def clock():
    with time_machine.travel(NOW, tick=False) as traveller:
        yield traveller


@pytest.fixture
def queue(ana, monkeypatch):
    def enqueue(handler, *ids, **details):
        monkeypatch.setitem(jobs._handlers, "trial", handler)
        jobs.enqueue("trial", ana.user, ids or [1], **details)

    return enqueue


@pytest.fixture
def ask_model(ana):
    def handler(pk):
        llm.ask(ana.user, "trial", Request([turn("user", "hello")]), Found)

    return handler


def test_each_job_runs_once_and_what_was_just_said_comes_first(queue):
    done = []
    queue(done.append, 1, 2, priority=Job.Priority.BULK)
    queue(done.append, 2, 3, priority=Job.Priority.JUST_SAID)
    jobs.drain()

    assert (done, Job.objects.count()) == ([2, 3, 1], 0)


def test_a_job_asked_for_while_it_runs_runs_again(ana, queue):
    done = []

    def handler(pk):
        done.append(pk)
        if len(done) == 1:
            jobs.enqueue("trial", ana.user, [pk])

    queue(handler)
    jobs.drain()
    assert done == [1, 1]


def test_a_failing_job_stores_nothing_is_parked_without_its_words_and_can_be_retried(ana, queue, clock, caplog):
    def store():
        Project.objects.create(user=ana.user, name="Half done")
        raise ValueError(ana.name * 2)

    queue(lambda pk: store)
    for attempts in (1, 2, 3, 3):
        jobs.drain()
        assert Job.objects.get().attempts == attempts
        clock.shift(timedelta(hours=1))
    job = Job.objects.get()
    assert (job.parked, Project.objects.count()) == (True, 0)
    assert "anaana" not in job.error + caplog.text

    jobs._handlers["trial"] = lambda pk: None
    ana.browser.force_login(ana.user)  # The session has expired on the way here.
    act(ana, "retry", job)
    jobs.drain()
    assert not Job.objects.exists()


@pytest.mark.parametrize(("crashes", "finishes"), [(jobs.MAX_ATTEMPTS + 1, True), (jobs.MAX_INTERRUPTIONS, False)])
def test_a_job_outlasts_crashes_unless_it_crashes_every_time(transactional_db, queue, crashes, finishes):
    def lose_the_database(pk):
        connection.cursor().execute("SELECT pg_terminate_backend(pg_backend_pid())")

    queue(lose_the_database)
    for _ in range(crashes):
        with pytest.raises(OperationalError):
            jobs.drain()
        connection.close()
    done = []
    jobs._handlers["trial"] = done.append
    jobs.drain()

    assert (done, [job.parked for job in Job.objects.all()]) == (([1], []) if finishes else ([], [True]))


def test_a_command_retries_what_was_parked(ana, queue):
    done = []
    queue(done.append)
    Job.objects.update(parked=True)
    ana.run("work")
    assert done == []

    ana.run("work", "--retry")
    assert done == [1]


def test_a_job_waits_for_a_model_that_is_down_however_long_it_takes(model, queue, ask_model, clock):
    model.will("Found", *[Refusal(503)] * 5)
    queue(ask_model)
    for _ in range(5):
        jobs.drain()
        assert Job.objects.values_list("attempts", "parked").get() == (0, False)
        clock.shift(jobs.RETRY_DELAY)
    jobs.drain()

    assert not Job.objects.exists()


@pytest.mark.parametrize("run", [jobs.drain, lambda: list(jobs.finish(Job.objects.all()))])
def test_retry_after_holds_back_every_job_of_that_kind(model, queue, ask_model, clock, run):
    model.will("Found", Refusal(429, headers={"Retry-After": "600"}))
    queue(ask_model, 1, 2, 3)
    run()

    assert len(model.requests) == 1
    assert [job.run_at for job in Job.objects.all()] == [NOW + timedelta(minutes=10)] * 3


def test_background_calls_to_a_paid_host_stop_at_the_daily_cap_while_chat_goes_on(
    ana, model, settings, queue, ask_model, clock
):
    settings.OPENAI_API_KEY, settings.KITH_DAILY_BACKGROUND_CALLS = "paid", 2
    queue(ask_model, 1, 2, 3)
    jobs.drain()
    assert "KITH_DAILY_BACKGROUND_CALLS" in Job.objects.get().error
    assert ana.say("hello").text

    clock.shift(timedelta(days=1))
    jobs.drain()
    assert not Job.objects.filter(kind="trial").exists()


def test_a_server_without_a_key_has_no_cap_and_its_calls_are_recorded(settings, queue, ask_model):
    settings.KITH_DAILY_BACKGROUND_CALLS = 0
    queue(ask_model)
    jobs.drain()

    assert ModelCall.objects.values_list("purpose", "prompt_tokens", "completion_tokens", "outcome").get() == (
        "trial",
        11,
        7,
        "ok",
    )


def test_two_workers_never_run_one_job(transactional_db, queue):
    done, both_busy = [], threading.Barrier(2)

    def handler(pk):
        done.append(pk)
        both_busy.wait(30)

    def worker(_):
        jobs.drain()
        connection.close()

    queue(handler, 1, 2)
    with ThreadPoolExecutor(2) as workers:
        list(workers.map(worker, range(2)))
    assert sorted(done) == [1, 2]


def test_a_worker_frees_the_judge_once_it_has_nothing_to_do(db, monkeypatch):
    monkeypatch.setattr(runtime, "JUDGE_IDLE_SECONDS", 0)
    opened = weakref.ref(runtime.judge())
    jobs.drain()
    runtime._closing[0].join()

    assert opened() is None
