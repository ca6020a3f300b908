from datetime import timedelta

import pytest

from core.background import jobs
from core.forgetting import forget
from core.models import Job
from core.talk import conversations
from core.talk.projects import create_project
from engines.llm.profile import Traits
from interests.learning import LINKED
from interests.models import Concept, Edge
from tests.interests.garden import START, counts, edges, learn, plant, talk, weights


def test_interests_are_read_once_the_conversation_has_gone_quiet(ana, ben, model, clock):
    model.will("Topics", {"topics": ["sourdough"]})
    ana.say("I have been getting into sourdough.")
    Job.objects.exclude(kind="interests").delete()

    jobs.drain()
    assert weights(ana) == {}

    clock.shift(conversations.QUIET_AFTER)
    jobs.drain()
    assert (list(weights(ana)), weights(ben)) == (["sourdough"], {})


def test_stray_nouns_dislikes_names_and_inventions_are_not_interests(ana, model):
    said = "I hate golf, but I love pottery. My dog is called Miso. I have a meeting on Tuesday."
    talk(ana, model, said, "golf", "pottery", "Miso", "meeting", "Tuesday", "birdwatching")
    assert list(weights(ana)) == ["pottery"]


def test_a_mishap_that_a_small_model_names_is_no_interest(ana, model, settings):
    settings.KITH_MODEL_PROFILE = Traits(needs_help=True)
    talk(ana, model, "How do I stop clay from cracking?", "clay", "cracking")
    assert list(weights(ana)) == ["clay"]


def test_the_companions_words_feed_no_interest(ana, model):
    plant(ana, "chess")
    model.will("chat", "Have you tried chess, or origami?")
    model.will("Topics", {"topics": ["chess", "origami"]})
    ana.say("Suggest a quiet hobby for winter evenings.")
    learn()

    assert (weights(ana), counts("chess")) == ({"chess": 1}, (1, 1))
    assert "origami" not in model.prompt("Topics")


def test_a_topic_counts_once_for_each_conversation_and_day(ana, model, clock):
    for _ in range(4):
        talk(ana, model, "Docker is great. I love docker so much.", "Docker", session="one")
    assert weights(ana) == {"docker": 1}

    talk(ana, model, "More on Docker networks, please.", session="two")
    assert weights(ana) == {"docker": 2}

    clock.shift(timedelta(days=90))
    talk(ana, model, "Back to Docker networks.", session="one")
    assert weights(ana) == {"docker": 2}


def test_the_day_is_the_persons_own(ana, model):
    ana.set(time_zone="Pacific/Auckland")
    for hours in (0, 2):  # Either side of midnight there, on one day in UTC.
        talk(ana, model, "I love surfing big waves.", "surfing", session="one", at=START - timedelta(hours=hours))
    assert Concept.objects.get().session_count == 2


def test_an_imported_mention_is_as_old_as_its_message(ana, model):
    talk(ana, model, "I love restoring clocks.", "clocks", at=START - timedelta(days=180))
    assert weights(ana) == {"clocks": 0.25}


def test_topics_of_one_conversation_are_linked_and_others_are_not(ana, model):
    talk(ana, model, "I love baking sourdough.", "sourdough", session="one")
    talk(ana, model, "I also enjoy kimchi and kefir.", "kimchi", "kefir", session="one")
    talk(ana, model, "I love playing chess.", "chess", session="two")
    assert edges(ana) == {("kimchi", "sourdough"): 1, ("kefir", "sourdough"): 1, ("kefir", "kimchi"): 1}


def test_a_pasted_list_does_not_link_everything_with_everything(ana, model):
    labels = [f"topic{number}x" for number in range(20)]
    plant(ana, *labels)
    talk(ana, model, " ".join(labels))
    assert Edge.objects.count() == LINKED * (LINKED - 1) / 2


def test_a_topic_goes_under_the_interest_that_its_category_names_whichever_came_first(ana, model):
    talk(ana, model, "I love playing jazz.", {"name": "jazz", "category": "Music"})
    [music] = plant(ana, "music")
    talk(ana, model, "I love hearing opera.", {"name": "opera", "category": "music"})
    assert {concept.slug for concept in music.narrower.all()} == {"jazz", "opera"}


def test_the_graph_spans_projects(ana, model):
    model.will("Topics", {"topics": ["Rust"]})
    ana.say("I love writing Rust.", project=create_project(ana.user, "Compiler"))
    learn()
    assert list(weights(ana)) == ["rust"]


@pytest.mark.parametrize("off_record", [True, False])
def test_nothing_is_learned_off_the_record_or_with_interests_off(ana, model, off_record):
    ana.set(interests=off_record)
    model.will("Topics", {"topics": ["pottery"]})
    ana.say("I love making pottery.", off_record=off_record)
    learn()
    assert (weights(ana), model.asked("Topics")) == ({}, [])


def test_an_expired_interest_returns_when_it_is_brought_up_again(ana, model):
    talk(ana, model, "I love making pottery.", "pottery", session="one")
    ana.run("interests", "expire", "pottery")
    assert weights(ana) == {}

    talk(ana, model, "Well, about pottery glazes.", session="one")
    assert weights(ana) == {"pottery": 1}


def test_an_interest_loses_weight_with_a_source_and_dies_with_its_last(ana, model):
    first = talk(ana, model, "I love pottery and chess.", "pottery", "chess")
    second = talk(ana, model, "Tell me about pottery glazes.")

    forget(ana.user, [first.conversation])
    assert (weights(ana), edges(ana)) == ({"pottery": 1}, {})

    forget(ana.user, [second])
    assert weights(ana) == {}


def test_a_forgotten_interest_is_not_learned_again_from_old_messages(ana, model):
    talk(ana, model, "I love making pottery.", "pottery", session="one")
    ana.run("interests", "forget", "pottery")
    talk(ana, model, "I love playing chess.", "pottery", "chess", session="one")
    assert list(weights(ana)) == ["chess"]


def test_a_long_conversation_is_read_to_its_end(ana, model):
    model.defaults["Topics"] = {"topics": ["pottery"]}
    texts = ["The train was slow and the fields went by. " * 30] * 4 + ["I love making pottery."]
    ana.post("messages", messages=[{"role": "user", "text": text, "sessionId": "one"} for text in texts])
    learn()
    assert list(weights(ana)) == ["pottery"]


@pytest.mark.parametrize(
    "said",
    [
        "I hate golf.",
        "Actually, I don’t like playing golf anymore!",
        "I love chess, but I can't stand tennis or golf",
        "I've lost interest in golf.",
        "I'm no longer into golf.",
        "Golf bores me now.",
        "Já não gosto de golf.",
    ],
)
def test_disliking_an_interest_expires_it_for_that_person_only(ana, ben, model, said):
    plant(ana, "golf", "chess"), plant(ben, "golf")
    talk(ana, model, said, "golf")

    assert (list(weights(ana)), list(weights(ben))) == (["chess"], ["golf"])
    assert [each["id"] for each in ana.get("interests/suggestions")["suggestions"]] == ["chess"]


@pytest.mark.parametrize(
    "said",
    [
        "I don't hate golf.",
        "My brother hates golf.",
        "I hate it when rain stops my golf.",
        "I hate golf carts.",
        "I hate missing golf.",
        "I quit my job to play golf.",
        "I hate golf? Never.",
        "I hate it.",
        "Translate this: I hate golf.",
    ],
)
def test_a_complaint_that_only_touches_an_interest_leaves_it(ana, model, said):
    plant(ana, "golf", "IT")
    talk(ana, model, said)
    assert set(weights(ana)) == {"golf", "it"}


def test_of_a_liking_and_a_dislike_the_later_stands_in_whatever_order_they_are_read(ana, model):
    def said(text, days_ago):
        talk(ana, model, text, "golf", at=START - timedelta(days=days_ago))
        return list(weights(ana))

    assert said("I love playing golf.", 30) == said("I hate golf.", 40) == ["golf"]
    assert said("I hate golf.", 10) == said("I love playing golf.", 20) == []
    assert said("I love playing golf.", 0) == ["golf"]
