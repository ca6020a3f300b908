"""One owner for each running reply, and a line that is fair."""

import threading
from datetime import UTC, datetime

import pytest
from django_q.models import Schedule

from abm.models import GuardIssue
from chat import queue, replies, revising, turn
from chat.queue import Unfinished
from core.background import agents, jobs
from core.models import AgentRun, Job, Message
from core.search.indexing import unembedded
from engines.errors import KithError
from engines.llm.profile import ModelProfile
from tests import threads
from tests.learning import claims
from tests.people import work
from tests.scripted import Refusal, Stream

with_threads = pytest.mark.django_db(transaction=True)
PROMISE = "I always ask before I give advice."


def waiting():
    return Message.objects.filter(note=replies.WAITING).count()


def held(model, text="Held. "):
    model.will("chat", Stream([text, go_on := threading.Event(), "Done."]))
    return go_on


def test_the_line_gives_each_conversation_one_place_and_each_person_half_the_seats():
    early, late = datetime(2030, 1, 1, tzinfo=UTC), datetime(2030, 1, 2, tzinfo=UTC)
    unfinished = [
        Unfinished(1, user_id=1, conversation_id=1, is_waiting=False, last_served=late),
        Unfinished(2, user_id=1, conversation_id=1, is_waiting=True, last_served=late),
        Unfinished(3, user_id=1, conversation_id=2, is_waiting=True, last_served=late),
        Unfinished(4, user_id=1, conversation_id=3, is_waiting=True, last_served=late),
        Unfinished(5, user_id=2, conversation_id=4, is_waiting=True, last_served=early),
        Unfinished(6, user_id=3, conversation_id=5, is_waiting=True, last_served=None),
    ]
    assert [each.id for each in queue.order(unfinished, seats=4)] == [6, 5, 3]


@with_threads
def test_a_second_message_waits_for_the_first_reply_and_sees_it(ana, model):
    go_on = held(model, "The number is 41. ")
    first = threads.start(ana.say, "Pick a number.", "one")
    threads.wait_until(lambda: model.requests)
    second = threads.start(ana.say, "Add one to it.", "one")
    threads.wait_until(waiting)
    assert "Waiting" in ana.browser.get("/", follow=True).text
    go_on.set()
    first.result(60), second.result(60)

    assert "The number is 41. Done." in model.prompt()


@with_threads
def test_with_one_seat_another_person_goes_before_someones_backlog(ana, ben, model, monkeypatch):
    monkeypatch.setattr(ModelProfile, "replies_at_once", 1)
    go_on, turns = held(model), [threads.start(ana.say, "Ana 1")]
    threads.wait_until(lambda: model.requests)
    for person, text in [(ana, "Ana 2"), (ana, "Ana 3"), (ben, "Ben 1")]:
        turns.append(threads.start(person.say, text))
        threads.wait_until(lambda: waiting() == len(turns) - 1)
    go_on.set()
    [each.result(60) for each in turns]

    served = [body["messages"][-1]["content"][-5:] for body in model.asked("chat")]
    assert served == ["Ana 1", "Ben 1", "Ana 2", "Ana 3"]


@with_threads
def test_a_waiting_reply_can_be_stopped(ana, model):
    go_on, first = held(model), threads.start(ana.say, "One", "one")
    threads.wait_until(lambda: model.requests)
    second = threads.start(ana.say, "Two", "one")
    threads.wait_until(waiting)
    replies.stop(Message.objects.last())

    assert second.result(60).status == "stopped"
    go_on.set()
    assert (first.result(60).status, len(model.asked("chat"))) == ("done", 1)


def test_a_reply_whose_writer_died_does_not_hold_up_its_conversation(ana):
    turn.accept(ana.user, turn.Utterance("One", "one"))

    assert ana.say("Two", "one").status == "done"


def test_a_full_line_refuses_the_message_and_leaves_room_for_others(ana, ben, monkeypatch):
    monkeypatch.setattr(queue, "MAX_UNFINISHED_EACH", 2)
    for text in ("One", "Two"):
        turn.accept(ana.user, turn.Utterance(text))

    assert ana.api("post", "persona_chat", {"message": "Three"}).status_code == 429
    assert not Message.objects.filter(text="Three").exists()
    assert ben.say("Hello").status == "done"


def test_a_failed_regenerate_keeps_the_good_reply_and_what_it_taught(ana, model):
    model.will("chat", PROMISE, Refusal(500), "Another go.")
    good = ana.say("Do you give advice?")
    work()
    with pytest.raises(KithError):
        list(turn.answer(failed := revising.write_again(good)))
    work()
    assert (Message.objects.get(pk=good.pk).text, PROMISE in claims(ana)) == (PROMISE, True)

    list(turn.answer(revising.write_again(failed)))
    assert [reply.text for reply in Message.objects.filter(role="assistant")] == ["Another go."]


def test_a_stopped_regenerate_leaves_only_the_good_reply_in_prompts(ana, model):
    model.will("chat", "The whole answer.", "A fragment. And more. And more.")
    sentences = turn.answer(again := revising.write_again(ana.say("Hello", "one")))
    next(sentences)
    replies.stop(Message.objects.get(pk=again.pk))
    list(sentences)
    ana.say("And?", "one")

    assert ("The whole answer." in model.prompt(), "fragment" in model.prompt()) == (True, False)


def test_a_message_that_is_forgotten_while_it_waits_never_reaches_the_model(ana, model):
    reply = turn.accept(ana.user, turn.Utterance("I have asthma."))
    ana.post("forget", about="asthma", confirm=True)
    list(turn.answer(reply))

    assert (reply.status, model.requests) == ("stopped", [])


def test_a_stopped_reply_keeps_its_guard_findings(ana, model):
    model.will("chat", "My wife and my kids love that. More follows.", "I have no family. More follows. And more.")
    sentences = turn.answer(reply := turn.accept(ana.user, turn.Utterance("Do you like pancakes?")))
    next(sentences)
    replies.stop(Message.objects.get(pk=reply.pk))
    list(sentences)

    assert (reply.status, GuardIssue.objects.get().sentence) == ("stopped", "My wife and my kids love that.")


@with_threads
def test_workers_that_wait_on_the_model_leave_indexing_and_agents_free(ana, model):
    model.defaults["Found"] = Stream([go_on := threading.Event(), '{"facts": []}'])
    model.defaults["Drafted"] = Stream([go_on, '{"question": "Why?"}'])
    agents.install()
    ana.post("messages", messages=[{"role": "user", "text": f"I work as a {job}."} for job in ("baker", "nurse")])
    stuck = [threads.start(jobs.drain), threads.start(agents.run_task, "curiosity", None, True)]
    threads.wait_until(lambda: model.asked("Found") and model.asked("Drafted"))

    ana.post("messages", messages=[{"role": "user", "text": f"Entry {n}."} for n in range(40)], learn=False)
    assert unembedded().exists()
    jobs.drain()
    agents.run_task("curiosity-researcher")
    agents.run_task("housekeeping")
    assert (unembedded().count(), len(model.asked("Found")), Job.objects.filter(kind="facts").count()) == (0, 1, 2)
    assert AgentRun.objects.get(agent__name="housekeeping").status == "ok"
    assert "researcher" in Schedule.objects.get(schedule_type=Schedule.ONCE).args
    go_on.set()
    [each.result(60) for each in stuck]
