"""What Kith says when something fails, and what the owner is shown."""

import errno

import pytest
from django.contrib.contenttypes.models import ContentType
from django.db import connection, transaction

from chat import turn
from config import environment
from core.background import agents, jobs
from core.errors import InvalidError
from core.models import Agent, AuditEvent, Conversation, Job, User
from engines.errors import KithError
from tests.curating import address, page, submit
from tests.people import command
from tests.scripted import Refusal


def fill_the_database(*details):
    with transaction.atomic(), connection.cursor() as cursor:
        cursor.execute("DO $$ BEGIN RAISE disk_full USING MESSAGE = 'could not extend file'; END $$")


def fill_the_disk(*details):
    raise OSError(errno.ENOSPC, "No space left on device")


@pytest.mark.parametrize("failure", [fill_the_database, fill_the_disk])
def test_a_full_disk_is_called_that_everywhere(ana, monkeypatch, failure):
    monkeypatch.setattr(turn, "accept", failure)
    monkeypatch.setitem(jobs._handlers, "probe", failure)
    jobs.enqueue("probe", ana.user, [1])
    by_api = ana.api("post", "persona_chat", {"message": "Hello"})
    by_page = ana.browser.post("/send/", {"text": "Hello"}, headers={"HX-Request": "true"})

    assert (by_api.status_code, by_page.status_code) == (503, 503)
    said = [by_api.json()["error"], by_page.text, command("say", "Hello", status=1)["error"]]
    assert all("disk is full" in each for each in [*said, jobs.run_next(Job.objects.all()).error])


@pytest.mark.parametrize(
    "line", ["KITH_URL: hunter22", "KITH_URL:hunter22=1", 'KITH_URL="hunter22', "KITH_URL='hunter22", "hunter22"]
)
def test_a_line_of_the_settings_file_that_cannot_be_read_stops_the_start(tmp_path, monkeypatch, line):
    (tmp_path / ".env").write_text(f"# Mine\nKITH_DEBUG=false\n\n{line}\nUCM_ENABLED=true\n")
    monkeypatch.setenv("KITH_HOME", str(tmp_path))
    with pytest.raises(KithError, match=r"Line 4 of .*NAME=value") as refusal:
        environment.load(tmp_path)

    assert "hunter22" not in str(refusal.value)


def test_the_owner_sees_how_many_of_others_jobs_fail_and_why_but_not_their_words(ana, ben, model, monkeypatch):
    def refuse(object_id):
        raise InvalidError("There is no project “zedoary”.")

    model.defaults["Found"] = Refusal(400, "zedoary")
    monkeypatch.setitem(jobs._handlers, "probe", refuse)
    ben.say("I grow zedoary for a living.")
    jobs.enqueue("probe", ben.user, [1])
    list(jobs.finish(Job.objects.filter(kind__in=["facts", "probe"])))
    shown = ana.browser.get("/admin/").text

    assert all(part in shown for part in ("<strong>2</strong> failing jobs", "1 parked", "error 400"))
    assert "zedoary" not in shown + str(command("doctor", status=1))
    assert "Other people" not in ben.browser.get("/admin/").text


def test_the_owners_changes_to_accounts_and_agents_are_in_their_audit_log(ana, ben):
    agents.install()
    assert submit(ana, ben.user, trust_level="trusted") == {}
    assert submit(ana, User, username="cleo") == {}
    assert submit(ana, Agent.objects.get(name="curiosity"), interval=45) == {}
    ana.browser.post(address(User, "delete", User.objects.get(username="cleo").pk), {"post": "yes"})

    by_her = [each["event"] for each in ana.run("audit")["events"] if each["metadata"].get("byUserId") == ana.user.pk]
    assert by_her == ["trust_changed", "account_changed", "account_added", "agent_changed", "account_erased"]
    assert "agent_changed" in page(ana, AuditEvent)
    assert "agent_changed" not in page(ben, AuditEvent) + str(ben.run("audit"))


def test_view_on_site_leads_only_to_ones_own_rows(ana, ben):
    conversation = ben.say("Hello").conversation
    path = f"/admin/r/{ContentType.objects.get_for_model(Conversation).pk}/{conversation.pk}/"

    assert ben.browser.get(path)["Location"] == conversation.get_absolute_url()
    assert [ana.browser.get(each).status_code for each in (path, "/admin/r/x/1/", "/admin/r/99999/1/")] == [404] * 3
