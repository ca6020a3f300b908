import json

import pytest

from core.access import accounts
from core.forgetting import forget
from interests.models import Concept, Edge
from tests.archive.samples import GRAPH, LISTING
from tests.people import command

BY_HAND = """# my interests
## Infrastructure
* Keywords: Docker; CI/CD
• C++
DESCRIPTION: How things ship
## Cooking
1. pão de queijo
2. "salt, fat and acid"
+ docker
## suggested next directions
1. Knitting (why not)
"""


@pytest.fixture
def home_file(settings):
    yield (path := settings.KITH_HOME / "user-interests.md")
    path.unlink(missing_ok=True)


def current():
    return set(Concept.objects.current().values_list("slug", flat=True))


def test_a_listing_comes_back_as_it_went_in(bring, take):
    assert bring(LISTING)["added"] == {"interests": 5, "links between interests": 4}
    assert take("interests.md").decode().startswith(f"{LISTING}\n## Suggested Next Directions\n1. ")
    assert bring(take("again.md"))["added"] == {}


@pytest.mark.parametrize("saved", [LISTING.replace("\n", "\r\n").encode("utf-16"), BY_HAND], ids=["utf-16", "by hand"])
def test_a_listing_reads_the_same_when_edited_by_hand(bring, saved):
    assert bring(saved)["skipped"] == []
    assert current() == {"docker", "ci-cd", "c-plus-plus", "pao-de-queijo", "salt-fat-and-acid"}
    parents = Concept.objects.get(slug="docker").broader.values_list("label", "description")
    assert (set(parents), Edge.objects.count()) == ({("Infrastructure", "How things ship"), ("Cooking", "")}, 4)


def test_a_graph_comes_back_as_it_went_in(ana, bring, take):
    bring(GRAPH)
    assert json.loads(take("interest-graph.json")) == GRAPH
    assert bring(GRAPH)["added"] == {}


def test_weights_fade_from_the_files_date(ana, bring, time_machine):
    time_machine.move_to("2025-04-30 12:00 +0000", tick=False)
    bring(GRAPH)
    assert [(each["id"], each["weight"]) for each in ana.get("interests")["concepts"]] == [
        ("node-js", 1.25),
        ("docker", 0.375),
    ]


def test_repeated_edges_add_up_and_cycles_are_reported(ana, bring):
    edges = [{"src": "a", "tgt": "b", "w": 1}, {"src": "b", "tgt": "a", "w": 2}, {"src": "a", "tgt": "a"}]
    report = bring({"concepts": {"a": {"broader": ["b"]}, "b": {"broader": ["a"]}}, "edges": edges})
    assert (Edge.objects.get().weight, report["skipped"][0]["examples"]) == (3, ["b under a"])


def test_undo_leaves_the_interests_that_were_there(ana, bring):
    ana.run("interests", "add", "docker")
    ana.run("import", "--undo", bring(LISTING)["id"])
    assert ([each.slug for each in Concept.objects.all()], Edge.objects.count()) == (["docker"], 0)


def test_the_home_file_is_migrated_for_the_first_account_only(db, home_file):
    home_file.write_text(LISTING)
    command("users", "add", "ana")
    command("users", "add", "ben")
    assert {each.user.username for each in Concept.objects.all()} == {"ana"}


def test_making_the_first_account_in_the_browser_asks_for_the_migration(db, home_file):
    from django_q.models import OrmQ

    accounts.use_link(accounts.make_link(None).rstrip("/").rpartition("/")[2], "ana", "a long password")
    assert [row.task["args"][0] for row in OrmQ.objects.all()] == ["interest-file"]


def test_edits_to_the_home_file_are_followed_and_it_is_never_written(ana, home_file):
    home_file.write_text(LISTING)
    command("work")
    forget(ana.user, [Concept.objects.get(slug="pao-de-queijo")])
    home_file.write_text(edited := LISTING.replace("C++", "Rust"))
    command("agent", "run", "interest-file")
    assert current() == {"docker", "ci-cd", "rust", "salt-fat-and-acid"}
    assert Concept.objects.get(slug="docker").weight == 1
    assert "never overwrites" in command("export", home_file, status=1)["error"]
    assert home_file.read_text() == edited
    for content in (b"", bytes(range(256)), LISTING.encode()):
        home_file.write_bytes(content)
        command("work")
    assert current() == {"docker", "ci-cd", "c-plus-plus", "salt-fat-and-acid"}
