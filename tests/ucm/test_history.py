import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

import pytest
import time_machine
from django.db import connection, transaction
from django.utils import timezone
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from chat import revising
from core.forgetting import forget
from tests.learning import facts, give, judge_relates, teach
from tests.people import work
from ucm import curation, thresholds
from ucm.facts import Statement, remember
from ucm.models import UserFact

CLOSE_CALL = (thresholds.MAY_REPLACE + thresholds.REPLACES) / 2


def test_a_repeat_reinforces(ana, model):
    teach(ana, model, "I work as a dentist.")
    teach(ana, model, "i work as a dentist!")

    [fact] = ana.get("facts")["facts"]
    assert len(fact["sources"]) == 2
    assert ana.post("facts", text="I'm a dentist.")["outcome"] == "reinforced"


def test_a_change_of_mind_makes_the_old_fact_history(ana, model):
    teach(ana, model, "I love sushi.")
    later = teach(ana, model, "I hate sushi.")

    assert (facts(ana), facts(ana, "replaced")) == (["I hate sushi."], ["I love sushi."])
    assert UserFact.objects.get(status="replaced").ended_at == later.at


def test_facts_that_can_both_hold_both_stay(ana):
    give(ana, "I play chess.")
    give(ana, "I play tennis.")

    assert facts(ana) == ["I play chess.", "I play tennis."]


@pytest.mark.parametrize(
    "pair",
    [
        ("I am lactose intolerant.", "I only wear clothing made from organic, vegan materials."),
        ("I have a severe sesame allergy.", "I am allergic to shellfish, so I strictly avoid crab and lobster."),
        (
            "I avoid gym classes that involve jumping, due to my knees.",
            "I refuse to do any sport that involves repetitive, monotonous movements.",
        ),
    ],
)
def test_aversions_add_up_however_alike_they_sound(ana, pair):
    for text in pair:
        give(ana, text)

    assert facts(ana) == sorted(pair)


def test_an_import_is_dated_by_when_it_was_said(ana, model):
    give(ana, "I live in Oslo.", at="2025-01-01T12:00:00Z")
    model.will("Found", {"facts": ["I moved to Rome yesterday."]})
    ana.post("messages", messages=[{"role": "user", "text": "I moved to Rome yesterday", "at": "2023-05-24T10:00:00Z"}])
    work()

    rome = UserFact.objects.get(text="I moved to Rome yesterday.")
    assert (str(rome.happened_on), rome.said_at.year) == ("2023-05-23", 2023)
    assert "I live in Oslo." in facts(ana)


def test_two_workers_store_one_fact_once(transactional_db, ana):
    user, together = ana.user, threading.Barrier(2)

    def store(_):
        together.wait(30)
        try:
            return remember(user, Statement("I keep bees."))[1]
        finally:
            connection.close()

    with ThreadPoolExecutor(2) as workers:
        assert sorted(workers.map(store, range(2))) == ["added", "reinforced"]
    assert facts(ana, "all") == ["I keep bees."]


def test_yesterday_is_counted_in_the_persons_time_zone(ana):
    ana.set(time_zone="Pacific/Auckland")

    assert give(ana, "I got married yesterday.", at="2023-05-24T20:00:00Z").happened == "2023-05-24"


@pytest.mark.parametrize(("verdict", "active"), [(False, 2), (True, 1)])
def test_a_close_call_goes_to_review_unless_a_stronger_model_settles_it(ana, model, monkeypatch, verdict, active):
    judge_relates(monkeypatch, CLOSE_CALL)
    model.will("Opinion", {"replaces": verdict})
    give(ana, "I drive a Fiat.")
    give(ana, "I drive a Volvo.")
    assert facts(ana, "review") == ["I drive a Volvo."]

    work()
    assert (len(facts(ana)), len(facts(ana, "review"))) == (active, active - 1)


@pytest.mark.parametrize("protect", [curation.pin, lambda fact: curation.correct(fact, "I live in Bergen.")])
def test_what_was_pinned_or_corrected_is_never_overruled(ana, model, monkeypatch, protect):
    judge_relates(monkeypatch, 1)
    model.will("Opinion", {"replaces": True})
    protect(give(ana, "I live in Oslo."))
    give(ana, "I live in Rome.")
    work()

    assert (len(facts(ana)), facts(ana, "review")) == (2, ["I live in Rome."])


@pytest.mark.parametrize("memory", ["I once took a class on tennis.", "I hated tennis as a child."])
def test_a_memory_of_long_ago_ends_nothing(ana, memory):
    give(ana, "I own a book about tennis.")
    give(ana, memory)
    assert len(facts(ana)) == 2


def test_a_temporary_fact_does_not_end_a_lasting_one(ana, monkeypatch):
    judge_relates(monkeypatch, 1)
    give(ana, "I live in Oslo.")
    give(ana, "I'm living in Lisbon for the next three weeks.")
    assert facts(ana, "review") == []

    with time_machine.travel(timezone.now() + timedelta(23)):
        assert facts(ana) == ["I live in Oslo."]


def test_a_temporary_fact_expires_and_its_message_is_then_outdated(ana, model):
    said = ana.say("Remember that I'm on crutches for the next two weeks.").reply_to
    assert len(facts(ana)) == 1

    with time_machine.travel(timezone.now() + timedelta(16)):
        assert facts(ana) == ana.get("facts/recall", topic="crutches")["facts"] == []
        ana.run("agent", "run", "fact-expiry")
    said.refresh_from_db()
    assert (UserFact.objects.get().status, said.outdated) == ("expired", True)


def test_the_next_turn_does_not_wait_for_the_agent_to_expire_a_fact(ana, model):
    ana.say("Remember that I'm on crutches for the next two weeks.")

    with time_machine.travel(timezone.now() + timedelta(16)):
        ana.say("Am I on crutches?")
    assert all("OUTDATED" in line for line in model.prompt().splitlines() if "two weeks" in line)
    assert UserFact.objects.get().status == "expired"


def test_saying_a_temporary_fact_again_prolongs_it(ana):
    give(ana, "I'm off alcohol for now.", at=(timezone.now() - timedelta(20)).isoformat())
    give(ana, "I'm off alcohol for now.")

    with time_machine.travel(timezone.now() + timedelta(20)):
        assert facts(ana) == ["I'm off alcohol for now."]


def test_a_fact_recorded_after_its_time_was_up_is_history_at_once_and_only_once(ana):
    for _ in range(2):
        give(ana, "I'm on crutches for the next two weeks.", at="2020-01-01T12:00:00Z")

    assert [fact.status for fact in UserFact.objects.all()] == ["expired"]


def test_a_fact_that_was_long_unconfirmed_ranks_lower(ana, monkeypatch):
    judge_relates(monkeypatch, 0)
    old, new = give(ana, "I play the violin."), give(ana, "I play the cello.")

    for faded, fresh in ((old, new), (new, old)):
        UserFact.objects.update(confirmed_at=timezone.now())
        UserFact.objects.filter(pk=faded.pk).update(confirmed_at=timezone.now() - timedelta(3650))
        assert ana.get("facts/recall", topic="play an instrument")["facts"][0]["id"] == fresh.pk


def test_deleting_the_message_that_replaced_a_fact_brings_it_back(ana, model, monkeypatch):
    judge_relates(monkeypatch, 1)
    first = teach(ana, model, "I live in Oslo.")
    revising.delete(teach(ana, model, "I live in Rome."))

    first.refresh_from_db()
    assert (facts(ana, "all"), facts(ana), first.outdated) == (["I live in Oslo."], ["I live in Oslo."], False)


def test_deleting_a_conversation_with_two_changes_brings_back_the_fact_before_both(ana, model, monkeypatch):
    judge_relates(monkeypatch, 1)
    give(ana, "I live in Oslo.")
    teach(ana, model, "I live in Rome.", session="moves")
    forget(ana.user, [teach(ana, model, "I live in Lima.", session="moves").conversation])

    assert facts(ana) == facts(ana, "all") == ["I live in Oslo."]


@settings(derandomize=True, database=None, max_examples=25, deadline=None, suppress_health_check=list(HealthCheck))
@given(
    st.lists(
        st.tuples(st.integers(0, 30), st.sampled_from(["Oslo", "Rome", "Lima"])),
        min_size=1,
        max_size=6,
        unique_by=lambda move: move[0],
    )
)
def test_the_last_thing_said_stands_in_whatever_order_it_arrives(ana, monkeypatch, moves):
    judge_relates(monkeypatch, 1)
    user = ana.user
    with transaction.atomic():
        for day, city in moves:
            remember(user, Statement(f"I live in {city}.", at=datetime(2020, 1, 1, tzinfo=UTC) + timedelta(day)))
        rows = list(UserFact.objects.all())

        assert [fact.text for fact in rows if fact.status == "active"] == [f"I live in {max(moves)[1]}."]
        assert {fact.text for fact in rows} == {f"I live in {city}." for _, city in moves}
        for fact in (fact for fact in rows if fact.status != "active"):
            assert fact.said_at <= fact.confirmed_at <= fact.ended_at <= fact.replaced_by.confirmed_at
        UserFact.objects.all().delete()


@pytest.mark.parametrize(
    ("earlier", "later"),
    [
        ("I own a bike.", "I own a bike and a van."),
        ("I like jazz.", "I like jazz, blues and soul."),
        ("I'm a nurse.", "I'm a nurse at St Olave's."),
    ],
)
def test_a_fact_that_says_more_extends_the_known_one_and_shows_it(ana, model, earlier, later):
    first, second = teach(ana, model, earlier), teach(ana, model, later)
    first.refresh_from_db()

    assert (facts(ana), facts(ana, "replaced"), first.outdated) == ([later], [earlier], False)
    assert "Replaced:" in ana.browser.get(second.get_absolute_url()).text


def test_a_fact_that_says_less_is_a_repeat(ana):
    give(ana, "I keep bees and hens.")

    assert ana.post("facts", text="I keep bees.")["outcome"] == "reinforced"


@pytest.mark.parametrize(
    ("earlier", "later"),
    [("My bus leaves at 8:15.", "My bus leaves at 8."), ("My surname is Lindquist.", "My surname is Lundqvist.")],
)
def test_a_changed_number_or_spelling_is_never_taken_for_a_repeat(ana, earlier, later):
    give(ana, earlier)
    fact = give(ana, later)

    assert fact.text == later
    assert fact.review or facts(ana) == [later]
