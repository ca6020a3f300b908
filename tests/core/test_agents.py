from datetime import timedelta

import pytest
from django.contrib.admin.models import LogEntry
from django.contrib.sessions.models import Session
from django.db import connections
from django.utils import timezone
from django_q import scheduler
from django_q.models import OrmQ, Schedule

from core.access import accounts
from core.background import agents, monitor, runs
from core.db import locks
from core.errors import InvalidError
from core.models import Agent, AgentRun, Attempt, AuditEvent, Message, ModelCall, SignInLink, User
from tests.curating import submit
from tests.people import command


@pytest.fixture
def probe(db, monkeypatch):
    """Makes an agent that does the given work for everyone, and returns a function that runs it."""
    agents.install()

    def define(work=lambda user: "Done.", plan=None):
        def visit_all(people, force):
            return ((user, lambda user=user: work(user)) for user in people.order_by("pk"))

        monkeypatch.setitem(agents._definitions, "probe", agents.Definition(plan or visit_all, 5))
        return lambda **only: agents.run("probe", User.objects.filter(**only))

    return define


def status(person):
    return next(each for each in monitor.statuses(person and person.user) if each.name == "probe")


def fails_for_ben(user):
    if user.username == "ben":
        raise InvalidError("It broke for Ben.")
    return "Done."


def test_the_agents_have_their_specified_intervals_and_keep_what_was_edited(ana):
    agents.install()
    expected = {"curiosity": 30, "curiosity-answer-watcher": 5, "curiosity-researcher": 60}
    assert dict(Schedule.objects.values_list("name", "minutes")).items() >= expected.items()

    url = f"/admin/core/agent/{Agent.objects.get(name='curiosity').pk}/change/"
    ana.browser.post(url, {"enabled": "on", "interval": 15, "retries": 2})
    agents.install()
    assert Schedule.objects.get(name="curiosity").minutes == 15

    ana.browser.post(url, {"interval": 15, "retries": 2})
    agents.install()
    assert not Schedule.objects.filter(name="curiosity").exists()


def test_after_downtime_one_overdue_cycle_runs(db, time_machine, monkeypatch):
    monkeypatch.setattr(scheduler, "close_old_django_connections", lambda: None)  # The test's is in a transaction.
    agents.install()
    time_machine.move_to(timezone.now() + timedelta(days=3, minutes=1), tick=False)
    agents.install()
    for _ in range(3):
        scheduler.scheduler()
    assert [task.args() for task in OrmQ.objects.all()].count(("curiosity",)) == 1


def test_a_failure_is_retried_twice_and_stops_nobody_else(ana, ben, probe):
    tried = []

    def work(user):
        tried.append(user.username)
        return "Done." if user.username == "ben" else {}["what she said"]

    record, [hers, his] = probe(work)()
    assert (tried, record.status, hers.failed, his.note) == (["ana"] * 3 + ["ben"], "failed", True, "Done.")
    assert "what she said" not in hers.note


def test_the_monitor_shows_each_person_only_what_concerns_them(ana, ben, probe):
    probe()(username="ben")
    assert (status(ana).last_run, status(ana).runs) == (None, 0)

    probe(fails_for_ben)()
    assert (status(ana).runs, status(ana).success_rate, status(ana).note) == (1, 1, "Done.")
    assert (status(ben).runs, status(ben).success_rate, status(ben).failed) == (2, 0.5, True)
    assert (status(None).runs, status(None).note) == (2, runs.FAILED_FOR_SOME)
    for page in ("/sidebar/agents/", "/admin/"):
        assert "It broke for Ben." in ben.browser.get(page).text
        assert "It broke" not in ana.browser.get(page).text


def test_a_run_that_breaks_down_as_a_whole_shows_its_error_until_the_next(ana, probe):
    def broken(people, force):
        raise InvalidError("It could not begin.")

    probe()(), probe(plan=broken)()
    assert (status(ana).note, status(ana).failed) == ("It could not begin.", True)
    probe()()
    assert (status(ana).note, status(ana).failed) == ("Done.", False)


def test_an_interrupted_run_keeps_what_it_did_and_is_closed_as_failed(ana, ben, probe):
    def work(user):
        if user.username == "ben":
            raise KeyboardInterrupt
        return "Done."

    with pytest.raises(KeyboardInterrupt):
        probe(work)()
    assert command("agent", "ps") == {"running": []}
    assert (status(ana).note, status(ben).note) == ("Done.", "It was interrupted.")


def test_an_account_erased_during_a_run_does_not_fail_it(ana, ben, probe):
    def work(user):
        User.objects.filter(username="ben").delete()
        return "Done."

    record, _ = probe(work)()
    connections["default"].check_constraints()
    assert (record.status, status(ana).note) == ("ok", "Done.")


def test_an_agent_does_not_run_twice_at_once(ana, probe, monkeypatch):
    run, other = probe(), connections.create_connection("default")
    with monkeypatch.context() as patch:
        patch.setattr(locks, "connection", other)
        locks._call("pg_advisory_lock", "agent:probe")
    try:
        with pytest.raises(agents.AlreadyRunningError):
            run()
        agents.run_task("probe")
    finally:
        other.close()
    assert not AgentRun.objects.exists()


def test_run_now_runs_for_the_person_who_pressed_it(ana, ben):
    agents.install()
    assert ben.browser.post("/sidebar/agents/", {"name": "nothing"}).status_code == 404
    ben.browser.post("/sidebar/agents/", {"name": "curiosity"})
    agents.run_task(*OrmQ.objects.latest("pk").args())

    notes = [{each["name"]: each["note"] for each in who.run("agent", "status")["agents"]} for who in (ana, ben)]
    assert [each["curiosity"] for each in notes] == ["", "There is nothing new to ask about."]


def test_an_unknown_agent_is_refused_with_the_names_of_those_there_are(ana):
    assert "curiosity-researcher" in command("agent", "run", "boredom", status=1)["error"]


def test_old_records_are_pruned_and_memories_are_not(ana, time_machine):
    def prune_after(days):
        time_machine.move_to(began + timedelta(days=days))
        assert command("agent", "run", "housekeeping")["success"]
        return {kind for kind, last in records.items() if kind.objects.filter(pk=last).exists()}

    began = timezone.now()
    submit(ana, ana.say("Hello").conversation, title="Greetings")
    accounts.make_link(ana.user)
    command("agent", "run", "housekeeping")
    kinds = (Attempt, SignInLink, Session, AgentRun, ModelCall, AuditEvent, LogEntry, Message)
    records = {kind: kind.objects.latest("pk").pk for kind in kinds}

    assert prune_after(29) == {AgentRun, ModelCall, AuditEvent, LogEntry, Message}
    assert prune_after(31) == {AuditEvent, LogEntry, Message}
    assert prune_after(181) == {Message}
