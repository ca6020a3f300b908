import io
import sys

import pytest
from django.core.management import call_command

from abm.models import GuardIssue
from core.models import AuditEvent, Job, Message, User
from curiosity.models import Question
from ops import example
from tests.people import command
from tests.scripted import Refusal


def test_the_user_may_be_left_out_only_while_there_is_one(ana):
    assert command("facts") == {"facts": []}
    command("users", "add", "ben")
    assert "--user" in command("facts", status=2)["error"]
    assert "no account" in command("facts", "--user", "carl", status=1)["error"]


@pytest.mark.parametrize("name", ["ANA", "two words", ""])
def test_a_taken_or_unusable_name_is_refused(ana, name):
    assert command("users", "add", name, status=1)["success"] is False


def test_erasing_needs_a_yes_and_spares_the_others(ana, ben):
    ana.say("Mine"), ben.say("His")
    command("users", "erase", "ben", status=2)
    command("users", "erase", "ben", "--yes")
    assert [user.username for user in User.objects.all()] == ["ana"]
    assert [message.text for message in Message.objects.by_person()] == ["Mine"]


def test_work_does_not_wait_for_a_conversation_to_go_quiet(ana, model):
    model.will("Topics", {"topics": ["sourdough"]})
    ana.say("I have been getting into sourdough.")
    assert command("work")["success"]
    assert [concept["id"] for concept in ana.run("interests")["concepts"]] == ["sourdough"]


def test_work_and_doctor_say_what_is_failing(ana, model):
    ana.say("I work as a baker.")
    model.defaults["Found"] = Refusal(401)
    assert "API key" in command("work", status=1)["error"]
    problems = [check for check in command("doctor", status=1)["checks"] if not check["ok"]]
    assert [problem["name"] for problem in problems] == ["queue"]
    assert "by itself" in problems[0]["detail"]
    assert Job.objects.filter(kind="facts").update(parked=True)
    assert "work --retry" in str(command("doctor", status=1))


def test_audit_prints_one_event_a_line_and_only_ones_own(ana, ben):
    ana.post("projects", name="Atlas")
    output = io.StringIO()
    call_command("audit", "--user", "ben", stdout=output)
    assert len(output.getvalue().splitlines()) == AuditEvent.objects.filter(user=ben.user).count()
    assert "project_created" not in output.getvalue()


def test_a_change_of_trust_is_audited(ana):
    for _ in range(2):
        command("users", "trust", "ana", "trusted")
    assert [event["metadata"] for event in ana.run("audit", "--event", "trust")["events"]] == [{"level": "trusted"}]
    assert ana.user.profile.trust_level == "trusted"


def test_the_terminal_chat_keeps_one_conversation_and_drops_control_characters(ana, model, monkeypatch):
    model.will("chat", "Hello \x1b[31mthere.")
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(b"Hi\n\nAnd again\n/quit\nUnread\n")))
    output = io.StringIO()
    call_command("chat", stdout=output, stderr=io.StringIO())
    assert output.getvalue().startswith("Hello [31mthere.\n")
    assert [(m.conversation.title, m.text) for m in Message.objects.by_person()] == [("Hi", "Hi"), ("Hi", "And again")]


def test_the_example_shows_all_four_memories(db):
    example.create()
    facts = {fact["text"]: fact["status"] for fact in command("facts", "list", "--status", "all")["facts"]}
    assert (facts["I live in Leeds."], facts["I live in York now."]) == ("replaced", "active")
    assert command("interests")["concepts"][0]["id"] == "pottery"
    assert sorted(Question.objects.values_list("status", flat=True)) == ["answered", "pending"]
    assert GuardIssue.objects.get().severity == "high"
    assert "medical advice" in command("persona", "canon")["text"]
    assert len(command("persona", "claims", "--status", "review")["claims"]) == 1


def test_export_does_not_overwrite_someones_notes(ana, tmp_path):
    (notes := tmp_path / "notes.md").write_text("# Mine")
    assert "--force" in command("export", notes, status=1)["error"]
    assert notes.read_text() == "# Mine"
