from datetime import timedelta

import numpy as np
import pytest

from benchmarks import suggestions as simulation
from chat import background
from interests import suggestions
from interests.models import Concept
from tests.interests.garden import counts, learn, plant, talk


@pytest.fixture(autouse=True)
def no_reply_thread(monkeypatch):
    monkeypatch.setattr(background, "write", lambda reply: None)


def suggested(person, n=5):
    return [each["id"] for each in person.get("interests/suggestions", n=n)["suggestions"]]


def times_shown(concept, draws=60):
    rng = np.random.default_rng(0)
    return sum(concept in [each.concept for each in suggestions.suggest(concept.user, 5, rng)] for _ in range(draws))


def test_suggestions_are_the_persons_own_and_each_has_a_reason(ana, ben):
    plant(ana, "jazz", "opera", "chess"), plant(ben, "golf")
    found = ana.get("interests/suggestions", n=10)["suggestions"]

    assert sorted(each["id"] for each in found) == ["chess", "jazz", "opera"]
    assert all(each["reason"].endswith(".") for each in found)
    assert len(suggested(ana, 2)) == 2
    assert ana.api("post", "interests/golf/feedback", {"engaged": True}).status_code == 404


def test_the_reason_follows_the_history(ana, model, clock):
    def reason():
        return ana.run("interests", "suggest")["suggestions"][0]["reason"]

    talk(ana, model, "I love making pottery.", "pottery")
    talk(ana, model, "Tell me about pottery glazes.")
    assert reason() == "It has come up twice."
    clock.shift(timedelta(days=21))
    assert reason() == "It last came up 3 weeks ago."
    ana.run("interests", "engaged", "pottery")
    assert reason() == "You keep coming back to it."


def test_reloading_polling_and_ordinary_chatting_count_nothing(ana):
    plant(ana, "origami")
    for path in ("/new/", "/sidebar/suggestions/") * 2:
        assert "origami" in ana.browser.get(path).text
    suggested(ana)
    ana.say("What a long day that was.")
    learn()
    assert counts("origami") == (1, 1)


def test_choosing_one_starts_a_conversation_and_passes_over_the_rest_once_a_day(ana, ben, clock):
    [jazz, opera], [golf] = plant(ana, "jazz", "opera"), plant(ben, "golf")

    def choose():
        page = ana.browser.post(f"/talk-about/{jazz.pk}/", {"shown": f"{jazz.pk} {opera.pk} {golf.pk}"}, follow=True)
        learn()
        return page.text

    assert "talk about jazz" in choose()
    clock.shift(timedelta(hours=1))
    choose()
    assert (counts("jazz"), counts("opera"), counts("golf")) == ((2, 1), (1, 2), (1, 1))

    clock.shift(timedelta(days=1))
    choose()
    assert (counts("jazz"), counts("opera")) == ((3, 1), (1, 3))


def test_raising_a_topic_oneself_counts_as_engaged(ana, model):
    plant(ana, "jazz")
    talk(ana, model, "I heard some jazz last night.")
    assert counts("jazz") == (2, 1)


def test_dismissing_counts_as_ignored_and_never_mutes(ana, ben):
    [jazz] = plant(ana, "jazz")
    assert ben.browser.post(f"/interests/{jazz.pk}/dismiss/").status_code == 404

    ana.browser.post(f"/interests/{jazz.pk}/dismiss/")
    assert (counts("jazz"), suggested(ana)) == ((1, 2), ["jazz"])

    ana.browser.post(f"/interests/{jazz.pk}/dismiss/", {"never": "1"})
    assert (counts("jazz"), suggested(ana)) == ((1, 2), [])

    ana.run("interests", "unmute", "jazz")
    assert suggested(ana) == ["jazz"]


def test_nothing_is_suggested_with_interests_off(ana):
    plant(ana, "jazz")
    ana.set(interests=False)
    assert suggested(ana) == []


def test_a_topic_ignored_five_times_running_rarely_returns_until_it_is_taken_up(ana):
    first = plant(ana, *(f"topic {number}" for number in range(10)))[0]
    before = times_shown(first)

    for _ in range(5):
        ana.post(f"interests/{first.slug}/feedback", engaged=False)
    assert times_shown(first) < before / 10

    ana.post(f"interests/{first.slug}/feedback", engaged=True)
    assert times_shown(first) > before / 2


def test_a_recent_topic_and_a_lonely_one_get_a_lift():
    ones = np.ones(2000)
    old, new = (suggestions.appeal(ones, ones, 0 * ones, age * ones, np.random.default_rng(0)) for age in (0.25, 1))
    assert (new > old).all()
    assert list(suggestions.serendipity([0, 10])) == pytest.approx([1.3, 1.15])


def test_simulated_people_take_up_far_more_than_at_random_even_after_their_tastes_change():
    runs = {
        name: np.mean([simulation.uptake(method, seed) for seed in range(8)], axis=0)
        for name, method in simulation.methods().items()
    }
    assert runs["Kith"][20:30].mean() > 2 * runs["Random"].mean()
    assert runs["Kith"].mean() > max(4 * runs["Random"].mean(), runs["Original formula"].mean())
    assert runs["Kith"][100:].mean() > runs["Original formula"][100:].mean()


@pytest.mark.parametrize("size", [10, 1000])
def test_a_draw_takes_the_same_few_queries_at_any_size(ana, django_assert_num_queries, size):
    user = ana.user
    Concept.objects.bulk_create(Concept(user=user, slug=f"t{n}", label=f"t{n}", weight=1) for n in range(size))
    with django_assert_num_queries(5):
        assert len(suggestions.suggest(user)) == 5
