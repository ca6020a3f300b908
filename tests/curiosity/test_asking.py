import re
from datetime import timedelta

import numpy as np
import pytest

from core.forgetting import forget
from core.models import AuditEvent, Message
from core.talk.conversations import open_conversation
from core.talk.projects import create_project
from curiosity import asking, questions
from curiosity.leads import leads
from curiosity.models import Question
from interests import curation, graph
from tests.curiosity.scenes import ASKED, SAID, START, cycle, pose, tell, tell_pastimes, wish
from tests.people import work
from ucm.models import UserFact


def lead_kinds(person):
    return [lead.about for lead in leads(person.user, np.random.default_rng(0))]


def test_a_question_has_the_specified_id_fields_and_audit_events(ana, ben, model):
    seed = tell(ana)
    model.will("Drafted", {"question": ASKED})
    ana.run("agent", "run", "curiosity", "--force")

    [question] = ana.get("curiosity/questions")["questions"]
    assert re.fullmatch(rf"cur-q-{int(START.timestamp())}000-[a-z0-9]{{6}}", question["id"])
    expected = {"question": ASKED, "status": "pending", "seedMemories": [seed.pk], "trustLevel": "observe"}
    assert question.items() >= (expected | {"autonomyMode": "normal"}).items()
    assert model.asked("Drafted")[0]["temperature"] == 0.8
    logged = AuditEvent.objects.filter(actor="curiosity-service").order_by("pk")
    assert [each.event for each in logged] == ["curiosity_service_started", "curiosity_question_asked"]
    assert "sourdough" not in str(list(logged.values()))
    assert ben.get("curiosity/questions")["questions"] == []


def test_a_question_arrives_in_the_latest_general_conversation_that_is_on_the_record(ana, model, clock):
    seed = tell(ana)
    clock.shift(timedelta(minutes=1))
    open_conversation(ana.user, "work", create_project(ana.user, "Work"))
    open_conversation(ana.user, "private", off_record=True)
    model.will("Drafted", {"question": ASKED})
    cycle(force=True)

    message = Question.objects.get().message
    assert (message.conversation, message.role) == (seed.conversation, "system")
    page = ana.browser.get(seed.conversation.get_absolute_url()).text
    assert "Why this question?" in page
    assert page.count(SAID) >= 2


def test_with_nothing_recent_and_general_to_go_on_nothing_is_asked(ana, model, clock):
    tell(ana)
    clock.shift(timedelta(days=8))
    tell(ana, "ok thanks")
    tell(ana, session="work", project=create_project(ana.user, "Work"))
    ana.say(SAID, off_record=True)
    assert (cycle(force=True)["ana"], model.asked("Drafted")) == ("There is nothing new to ask about.", [])


@pytest.mark.parametrize(
    "draft",
    [
        "Do you enjoy baking sourdough?",
        "Sourdough is lovely.",
        "How did your grandmother Agnes teach you to bake sourdough?",
        "Why do you find skydiving so thrilling?",
        f"How does baking sourdough {'really ' * 100}feel?",
        "Como você começou a fazer o seu pão de sourdough?",
        "",
    ],
    ids=["yes or no", "no question", "invented", "elsewhere", "long", "another language", "empty"],
)
def test_a_bad_draft_is_dropped(ana, model, draft):
    tell(ana)
    model.defaults["Drafted"] = {"question": draft}
    assert "No draft was good enough" in cycle(force=True)["ana"]
    assert not Message.objects.filter(role="system").exists()


def test_a_person_is_asked_in_their_language(ana, model):
    tell(ana, "Eu tenho feito cerâmica todos os sábados com a minha irmã.")
    model.will("Drafted", {"question": "Como você começou a fazer cerâmica?"})
    assert cycle(force=True)["ana"] == "Asked a question."


def test_a_question_that_a_fact_answers_is_dropped(ana, model):
    tell(ana)
    ana.post("facts", text="I bake sourdough bread because it calms me down.")
    model.defaults["Drafted"] = {"question": "Why do you bake sourdough bread?"}
    assert "answered by a fact" in cycle(force=True)["ana"]


@pytest.mark.parametrize("earlier", ["pending", "answered", "dismissed"])
def test_a_question_is_not_asked_again_in_other_words(ana, model, earlier):
    pose(ana)
    Question.objects.update(status=earlier)
    tell(ana, "My sourdough baking went very well again this morning.")
    model.defaults["Drafted"] = {"question": "How did you get started with baking sourdough?"}
    assert "asked before" in cycle(force=True)["ana"]


def test_preferred_topics_steer_and_avoided_ones_never_reach_the_model(ana, model):
    tell_pastimes(ana, model)
    wish(ana, topics="astronomy", avoid="cello; tomatoes\nsailing")
    for _ in range(8):
        cycle(force=True)

    assert Question.objects.first().text == "Why studying astronomy?"
    shown = " ".join(request["messages"][-1]["content"] for request in model.asked("Drafted"))
    assert not re.search("cello|tomatoes|sailing", shown)


def test_an_event_is_asked_about_first_once_its_day_has_passed_and_only_once(ana, model, clock):
    ana.set(time_zone="America/Los_Angeles")
    clock.shift(timedelta(hours=15))  # Her evening, when it is tomorrow already in UTC.
    ana.post("facts", text="I have a job interview tomorrow.")
    ana.post("facts", text="I must wear my grey suit tomorrow.")
    assert lead_kinds(ana) == []

    clock.shift(timedelta(days=2))
    tell(ana)
    model.will("Drafted", {"question": "How did your job interview go?"})
    cycle(force=True)
    assert Question.objects.values_list("about", "priority").get() == ("event", Question.Priority.HIGH)
    assert "event" not in lead_kinds(ana)


def test_stale_and_conflicting_facts_are_leads(ana, clock):
    old = UserFact.objects.create(user=ana.user, text="I live in Lisbon.")
    clock.shift(timedelta(days=200))
    assert lead_kinds(ana) == ["stale"]

    UserFact.objects.create(user=ana.user, text="I live in Porto.", conflicts_with=old)
    assert lead_kinds(ana)[0] == "conflict"


def test_a_conflict_with_a_fact_that_moved_into_a_project_is_no_lead(ana):
    old = UserFact.objects.create(user=ana.user, text="I write in French.")
    UserFact.objects.create(user=ana.user, text="I write in English.", conflicts_with=old)
    UserFact.objects.filter(pk=old.pk).update(project=create_project(ana.user, "Novel"))
    assert lead_kinds(ana) == []


def test_interests_and_bridges_are_leads_unless_muted(ana):
    physics, piano, sailing = (graph.add(ana.user, label) for label in ("physics", "piano", "sailing"))
    curation.set_broader(piano, [physics]), curation.set_broader(sailing, [physics])
    assert set(lead_kinds(ana)) == {"interest", "bridge"}

    for concept in (physics, piano, sailing):
        ana.run("interests", "mute", concept.slug)
    assert lead_kinds(ana) == []


def test_ask_me_something_asks_at_once_and_says_what_happened(ana, model):
    cycle()
    tell(ana)
    model.will("Drafted", {"question": ASKED})
    assert "Thinking of a question" in ana.browser.post("/sidebar/curiosity/").text
    work()
    assert "Asked a question." in ana.browser.get("/sidebar/curiosity/?asked=1").text
    assert ana.run("questions", "ask")["outcome"] == "There is nothing new to ask about."


def test_a_question_goes_with_the_memory_that_it_was_about(ana):
    question = pose(ana)
    questions.vote(question, 1)
    forget(ana.user, [question.sources.get().message])
    assert not Question.objects.exists()
    assert not Message.objects.exists()


def test_a_memory_forgotten_while_the_model_thinks_is_not_asked_about(ana, model):
    seed = tell(ana)
    model.will("Drafted", {"question": ASKED})
    draft = asking.compose(ana.user)
    forget(ana.user, [seed])
    assert asking.pose(ana.user, draft) == "What the question was about has been forgotten."
