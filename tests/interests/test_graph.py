from contextlib import suppress

import networkx as nx
import pytest
from django.db import transaction
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from core.errors import InvalidError
from core.forgetting import forget
from core.models import AuditEvent
from interests import curation, graph, structure
from interests.models import Concept
from tests.interests.garden import edges, link, plant, talk, weights
from tests.people import command

NAMES = ["jazz", "opera", "chess", "pottery", "sailing"]
name = st.sampled_from(NAMES)
changes = st.lists(st.tuples(st.sampled_from(["under", "under", "link", "merge"]), name, name), min_size=4, max_size=12)


@settings(
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=15,
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)
@given(changes)
def test_no_series_of_changes_makes_a_cycle_or_loses_a_name_or_any_weight(ana, changes):
    with transaction.atomic():
        user = plant(ana, *NAMES)[0].user
        for change, *names in changes:
            one, other = (graph.require(user, each) for each in names)
            with suppress(InvalidError):
                if change == "under":
                    curation.set_broader(one, [*one.broader.all(), other])
                elif change == "merge":
                    curation.merge([one, other])
                elif one != other:
                    link(one, other)

        tree = nx.DiGraph(list(Concept.broader.through.objects.values_list("from_concept", "to_concept")))
        assert nx.is_directed_acyclic_graph(tree)
        assert sorted(each for concept in Concept.objects.all() for each in (concept.slug, *concept.aliases)) == sorted(
            NAMES
        )
        assert sum(concept.weight for concept in Concept.objects.all()) == pytest.approx(len(NAMES))
        transaction.set_rollback(True)


def test_a_merge_keeps_the_weights_links_sources_and_names_of_both(ana, model):
    first = talk(ana, model, "I love pottery and chess.", "pottery", "chess")
    talk(ana, model, "I love ceramics and chess.", "ceramics")

    ana.run("interests", "merge", "pottery", "ceramics")
    assert (weights(ana), edges(ana)) == ({"pottery": 2, "chess": 2}, {("chess", "pottery"): 2})

    forget(ana.user, [first])
    talk(ana, model, "More about ceramics, please.")
    assert weights(ana) == {"pottery": 2, "chess": 1}


def test_merging_two_names_from_one_conversation_counts_it_once(ana, model):
    talk(ana, model, "I love pottery, or ceramics as some say.", "pottery", "ceramics")
    ana.run("interests", "merge", "pottery", "ceramics")
    assert (weights(ana), edges(ana)) == ({"pottery": 1}, {})


def test_merging_a_live_interest_into_an_expired_one_does_not_hide_it(ana):
    plant(ana, "pottery", "ceramics")
    ana.run("interests", "expire", "pottery")
    ana.run("interests", "merge", "pottery", "ceramics")
    assert weights(ana) == {"pottery": 2}


def test_a_renamed_interest_still_answers_to_its_old_name(ana, model):
    plant(ana, "pottery")
    assert ana.run("interests", "rename", "pottery", "Ceramic Art")["id"] == "ceramic-art"
    talk(ana, model, "I love making pottery.", "pottery")
    assert weights(ana) == {"ceramic-art": 2}


@pytest.mark.parametrize(
    ("arguments", "says"),
    [
        (["rename", "jazz", "Opera"], "merge the two"),
        (["merge", "jazz", "Jazz"], "two or more"),
        (["add", "?!"], "letter or digit"),
        (["add", "x" * 101], "100 characters"),
        (["mute", "chess"], "no such interest"),
    ],
)
def test_the_command_refuses_in_a_sentence(ana, ben, arguments, says):
    plant(ana, "jazz", "opera"), plant(ben, "chess")
    assert says in command("interests", *arguments, "--user", "ana", status=1)["error"]


def test_communities_are_the_groups_that_come_up_together(ana):
    jazz, opera, piano, rye, kefir, _ = plant(ana, "jazz", "opera", "piano", "rye", "kefir", "chess")
    link(jazz, opera, piano), link(opera, piano), link(rye, kefir)
    assert ana.run("interests", "communities")["communities"] == [
        ["jazz", "opera", "piano"],
        ["rye", "kefir"],
        ["chess"],
    ]


def test_a_bridge_joins_interests_that_share_a_neighbour_but_never_met(ana):
    physics, piano, sailing, golf = plant(ana, "physics", "piano", "sailing", "golf")
    link(physics, piano, sailing, golf)
    ana.run("interests", "mute", "golf")

    [bridge] = ana.run("interests", "bridges")["bridges"]
    assert (set(bridge["ids"]), "physics" in bridge["reason"]) == ({"piano", "sailing"}, True)

    link(piano, sailing)
    assert structure.bridges(structure.network(ana.user)) == []


@pytest.mark.parametrize("action", ["list", "suggest", "communities", "bridges", "decay"])
def test_an_empty_graph_is_no_error(ana, action):
    assert not any(ana.run("interests", action).values())


def test_muting_and_expiring_are_logged_as_the_persons_doing(ana):
    plant(ana, "golf")
    for action in ("mute", "unmute", "expire"):
        ana.run("interests", action, "golf")
    logged = AuditEvent.objects.filter(event__startswith="interest_", actor="person").order_by("pk")
    assert [each.event for each in logged] == ["interest_muted", "interest_unmuted", "interest_expired"]
