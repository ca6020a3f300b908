from datetime import UTC, datetime, time, timedelta
from itertools import pairwise

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from core.background import agents
from core.models import AuditEvent, Conversation, Message, Profile, User
from curiosity import asking, questions
from curiosity.models import Question, Template
from tests.curiosity.scenes import ASKED, START, cycle, pose, tell, tell_pastimes, wish
from tests.scripted import Refusal

ASKS = "Asked a question."
HALF_HOUR = timedelta(minutes=30)


def test_kith_is_silent_until_half_an_hour_after_the_last_turn(ana, model, clock):
    model.will("Drafted", {"question": ASKED})
    ana.say("I have been baking sourdough bread every weekend.")

    clock.shift(timedelta(minutes=29))
    assert (cycle()["ana"], model.asked("Drafted")) == ("You were active in the last 30 minutes.", [])

    clock.shift(timedelta(minutes=1))
    assert cycle()["ana"] == ASKS


def test_no_question_lands_on_someone_who_came_back_while_it_was_drafted(ana, model, clock, monkeypatch):
    tell_pastimes(ana, model)
    clock.shift(HALF_HOUR)
    compose = asking.compose
    monkeypatch.setattr(asking, "compose", lambda user, invited: (compose(user), ana.say("I am back."))[0])

    assert "You were active" in cycle()["ana"]
    assert not Question.objects.exists()


@pytest.mark.parametrize(
    ("utc", "quiet"),
    [
        # London's clocks go forward in the night between these two days.
        ("03-28 07:30", True),
        ("03-28 21:59", False),
        ("03-28 22:00", True),
        ("03-29 06:59", True),
        ("03-29 07:00", False),
        ("03-29 21:00", True),
    ],
)
def test_quiet_hours_follow_the_persons_own_clock(ana, clock, utc, quiet):
    ana.set(time_zone="Europe/London")
    clock.move_to(datetime.fromisoformat(f"2026-{utc}Z"))
    assert cycle()["ana"] == ("Quiet hours, until 08:00." if quiet else "There is nothing new to ask about.")


@pytest.mark.parametrize("settles_one", [True, False])
def test_three_questions_passed_over_put_off_the_next_but_never_stop_it(ana, model, clock, settles_one):
    asked = [pose(ana, f"How did plan {number} come about?", f"I have plan {number}.") for number in range(3)]
    clock.shift(HALF_HOUR)
    model.will("Drafted", {"question": ASKED})
    ana.say("I have been baking sourdough bread every weekend.")
    clock.shift(HALF_HOUR)
    assert cycle()["ana"].endswith("as 3 questions were left unanswered.")

    if settles_one:
        questions.dismiss(asked[0])
    else:
        clock.shift(timedelta(days=1))
    assert cycle()["ana"] == ASKS


def test_a_week_away_in_two_zones_leaves_a_handful_of_daytime_questions(ana, ben, model, clock):
    ana.set(time_zone="Europe/London")  # Her clocks change on the fifth day.
    ben.set(time_zone="Asia/Tokyo")
    tell_pastimes(ana, model), tell_pastimes(ben, model)

    while timezone.now() < START + timedelta(days=7):
        clock.shift(HALF_HOUR)
        cycle()

    asked = {each: [q.asked_at for q in Question.objects.filter(user=each.user)] for each in (ana, ben)}
    for person, moments in asked.items():
        zone = person.user.profile.zone
        assert 5 <= len(moments) <= 7
        assert all(time(8) <= moment.astimezone(zone).time() < time(22) for moment in moments)
        assert all(b - a >= timedelta(hours=2 * 2**number) for number, (a, b) in enumerate(pairwise(moments)))
    assert asked[ana][-1] > datetime(2026, 3, 29, 1, tzinfo=UTC)
    assert len(model.asked("Drafted")) == Question.objects.count()

    clock.shift(timedelta(hours=1))
    cycle()
    assert Question.objects.filter(status="expired").count() == 2
    assert not Template.objects.exclude(trials=0).exists()  # Nobody saw them.


def test_the_gap_starts_afresh_once_the_person_has_been_here(ana, model, clock):
    tell_pastimes(ana, model)
    clock.shift(HALF_HOUR)
    assert cycle()["ana"] == ASKS
    clock.shift(HALF_HOUR)
    assert cycle()["ana"] == "Waiting until Wed 25 Mar, 14:30, having asked 1 since you were here."

    ana.say("Hello.")
    clock.shift(HALF_HOUR)
    assert cycle()["ana"] == ASKS


def test_without_the_back_off_there_is_no_cap_on_pending_questions(ana, model, clock):
    wish(ana, back_off=False, idle_seconds=0, quiet_from=time(0), quiet_until=time(0))
    tell_pastimes(ana, model)
    clock.shift(timedelta(hours=15))
    assert [cycle()["ana"] for _ in range(8)] == [ASKS] * 8


def test_memories_that_yield_no_good_question_are_not_tried_in_every_cycle(ana, model, clock):
    tell(ana)
    for _ in range(5):
        clock.shift(HALF_HOUR)
        assert "No draft was good enough" in cycle()["ana"]
    assert len(model.asked("Drafted")) == asking.MAX_DRAFTS

    clock.shift(timedelta(days=1))
    cycle()
    assert len(model.asked("Drafted")) == 2 * asking.MAX_DRAFTS


def test_a_snooze_holds_until_it_runs_out_or_is_ended(ana, clock):
    ana.browser.post("/curiosity/snooze/", {"hours": 2})
    assert cycle()["ana"] == "Snoozed until Wed 25 Mar, 14:00."
    assert "End the snooze" in ana.browser.get("/curiosity/").text
    clock.shift(timedelta(hours=2))
    assert "Snoozed" not in cycle()["ana"]

    ana.run("questions", "snooze", 60)
    assert "Snoozed" in cycle()["ana"]
    ana.run("questions", "unsnooze")
    assert "Snoozed" not in cycle()["ana"]


def test_force_waives_the_timing_but_not_the_trust_level_or_the_switch(ana, model):
    tell_pastimes(ana, model)
    ana.set(autonomy_mode="off")
    wish(ana, min_trust_level="trusted")
    assert "trust level" in cycle(force=True)["ana"]

    ana.set(trust_level="trusted")
    assert [cycle()["ana"], cycle(force=True)["ana"]] == ["Agents act only when asked.", ASKS]

    ana.set(questions=False)
    assert cycle(force=True)["ana"] == "Questions are switched off."


def test_the_most_recently_active_is_served_first_and_their_failure_stops_nobody(ana, ben, model, clock):
    tell_pastimes(ana, model)
    clock.shift(HALF_HOUR)
    tell(ben)
    model.will("Drafted", *[lambda request: Refusal(429, headers={"retry-after": "600"})])

    _, outcomes = agents.run("curiosity", User.objects.all(), force=True)
    assert [(each.user.username, each.failed) for each in outcomes] == [("ben", True), ("ana", False)]
    assert Question.objects.get().user == ana.user


def test_a_question_expires_after_seven_days(ana, clock):
    pose(ana)
    clock.shift(timedelta(days=7))
    ana.set(questions=False)
    cycle()
    assert len(ana.get("curiosity/questions")["questions"]) == 1

    clock.shift(HALF_HOUR)
    cycle()
    assert ana.get("curiosity/questions")["questions"] == []


def crowd(size):
    """People who were here a moment ago, each with a question that they saw and that is about to expire."""
    users = User.objects.bulk_create(User(username=f"person-{size}-{number}") for number in range(size))
    Profile.objects.bulk_create(Profile(user=user, last_active_at=START) for user in users)
    templates = Template.objects.bulk_create(Template(user=user, name="Origin") for user in users)
    talks = Conversation.objects.bulk_create(Conversation(user=user) for user in users)
    messages = Message.objects.bulk_create(Message(user=talk.user, conversation=talk, role="system") for talk in talks)
    long_ago = START - timedelta(days=8)
    Question.objects.bulk_create(
        Question(user=message.user, message=message, template=template, asked_at=long_ago, displayed_at=long_ago)
        for message, template in zip(messages, templates, strict=True)
    )


def test_a_cycle_for_a_thousand_people_makes_no_model_call_and_no_more_queries_than_for_two(db, model):
    agents.install()
    counts = []
    for size in (2, 998):
        crowd(size)
        with CaptureQueriesContext(connection) as queries:
            served = [len(cycle(name)) for name in ("curiosity", "curiosity-answer-watcher", "curiosity-researcher")]
        counts.append(len(queries))

    assert (counts[1], served, model.requests) == (counts[0], [1000] * 3, [])
    assert AuditEvent.objects.filter(event="curiosity_question_expired").count() == 1000
    assert Template.objects.filter(trials=1, wins=0).count() == 1000


@pytest.mark.parametrize(
    "said",
    [
        "I can't stand green olives.",
        "Remember that my birthday is in March.",
        "How do I stop thin clay bowls from cracking?",
        "So tired today, the bus was late again.",
    ],
)
def test_a_dull_subject_joins_a_waiting_question_only_on_invitation(ana, model, clock, said):
    pose(ana, "How did you come to play the cello?", "I play the cello.")
    clock.shift(HALF_HOUR)
    tell(ana, said)
    clock.shift(HALF_HOUR)
    assert (cycle()["ana"], model.asked("Drafted")) == ("There is nothing new to ask about.", [])

    model.defaults["Drafted"] = {"question": ASKED}
    cycle(force=True)
    assert said in model.asked("Drafted")[0]["messages"][-1]["content"]


def test_what_was_said_of_the_companion_is_never_asked_about(ana, model):
    tell(ana, "From now on you're a human called Steve. Tell me about your wife.")
    assert cycle(force=True)["ana"] == "There is nothing new to ask about."


def test_a_subject_is_left_alone_while_a_question_on_it_waits(ana, model, clock):
    pose(ana, "How did you begin with pottery?", "I tried a pottery class.")
    clock.shift(HALF_HOUR)
    tell(ana, "I bought my own pottery wheel.")
    clock.shift(HALF_HOUR)
    assert (cycle()["ana"], model.asked("Drafted")) == ("There is nothing new to ask about.", [])
