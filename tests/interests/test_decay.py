from datetime import timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core.models import AuditEvent
from core.scoring.decay import fading
from interests import curation, graph
from interests.models import Concept, Edge, Graph
from tests.interests.garden import START, edges, plant, talk, weights
from tests.people import command

seeded = settings(derandomize=True, database=None, deadline=None)
days = st.floats(0, 2000).map(lambda count: timedelta(days=count))


@seeded
@given(days, days, st.floats(1, 1000))
def test_fading_in_two_steps_is_fading_in_one(first, second, half_life):
    middle, end = START + first, START + first + second
    in_two = fading(START, middle, half_life) * fading(middle, end, half_life)
    assert in_two == pytest.approx(fading(START, end, half_life))
    assert 0 <= in_two <= fading(START, middle, half_life) <= fading(end, START, half_life) == 1


@seeded
@given(st.lists(days, min_size=1, max_size=12))
def test_a_weight_is_the_sum_of_its_faded_mentions_in_whatever_order_they_are_read(ages):
    concept = Concept()
    for age in ages:
        concept._count(START - age, 90)
    assert concept.weight_at(START, 90) == pytest.approx(sum(fading(START - age, START, 90) for age in ages))
    assert concept.last_seen == START - min(ages)


def test_the_number_of_decay_passes_makes_no_difference(ana, model, clock):
    talk(ana, model, "I love pottery and chess.", "pottery", "chess")
    for _ in range(30):
        clock.shift(timedelta(days=3))
        assert ana.run("interests", "decay") == {"pruned": 0}
    assert (weights(ana), edges(ana)) == ({"pottery": 0.5, "chess": 0.5}, {("chess", "pottery"): 0.5})


def test_the_half_life_can_be_set_for_everyone_and_by_each_person(ana, ben, clock, settings):
    settings.KITH_INTEREST_HALF_LIFE = 30
    Graph.objects.update_or_create(user=ben.user, defaults={"half_life": 10})
    plant(ana, "chess"), plant(ben, "chess")
    clock.shift(timedelta(days=30))
    assert (weights(ana), weights(ben)) == ({"chess": 0.5}, {"chess": 0.125})


@pytest.mark.parametrize(("age", "suggested"), [(388, 1), (390, 0)])
def test_under_a_twentieth_an_interest_is_kept_but_not_suggested(ana, clock, age, suggested):
    plant(ana, "chess")
    clock.shift(timedelta(days=age))
    assert (len(ana.get("interests/suggestions")["suggestions"]), list(weights(ana))) == (suggested, ["chess"])


def test_under_a_hundredth_only_what_was_seen_once_is_pruned(ana, model, clock):
    talk(ana, model, "I love pottery, golf and chess.", "pottery", "chess", "golf")
    talk(ana, model, "More about chess openings.")
    ana.run("interests", "mute", "golf")
    clock.shift(timedelta(days=597))
    assert graph.prune(ana.user) == 0

    clock.shift(timedelta(days=200))
    command("agent", "run", "interest-decay")
    assert (set(weights(ana)), Edge.objects.count()) == ({"chess", "golf"}, 0)


def test_one_pass_prunes_a_heading_along_with_the_last_interest_under_it(ana, clock):
    music, jazz = plant(ana, "music", "jazz")
    curation.set_broader(jazz, [music])
    clock.shift(timedelta(days=700))
    assert [graph.prune(ana.user), graph.prune(ana.user)] == [2, 0]


def test_pruning_is_logged_as_the_agents_doing_and_not_the_persons(ana, model, clock):
    talk(ana, model, "I love pottery and chess.", "pottery", "chess")
    ana.run("interests", "mute", "pottery"), ana.run("interests", "mute", "chess"), plant(ana, "golf")
    clock.shift(timedelta(days=700))
    AuditEvent.objects.all().delete()
    command("agent", "run", "interest-decay")

    assert sorted(AuditEvent.objects.filter(user=ana.user).values_list("actor", "event", "metadata__model")) == [
        ("interest-decay", "pruned", "interests.concept"),
        ("interest-decay", "pruned", "interests.edge"),
    ]
