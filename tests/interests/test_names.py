import pytest

from interests import graph
from interests.names import occurs_in, slug_of
from tests.interests.garden import plant, weights


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("Docker", "docker"),
        ("Kubernetes", "k8s"),
        ("k8s", "Kubernetes"),
        ("café", "Cafe"),
        ("board games", "Board-game"),
        ("cats", "cat"),
        ("birdwatching", "bird watching"),
        ("Node.js", "nodejs"),
    ],
)
def test_two_spellings_are_one_interest(ana, first, second):
    one, other = plant(ana, first, second)
    assert one == other


def test_c_and_its_relatives_stay_apart_and_every_script_keeps_a_usable_id(ana):
    plant(ana, "C", "C++", "C#", "围棋", "шахматы", "संगीत", "Machine Learning")

    assert list(weights(ana)) == ["c", "c-plus-plus", "c-sharp", "围棋", "шахматы", "संगीत", "machine-learning"]
    for slug in weights(ana):
        assert ana.post(f"interests/{slug}/feedback", engaged=True)["success"]
        assert graph.require(ana.user, slug).alpha == 2


@pytest.mark.parametrize(
    ("topic", "text", "found"),
    [
        ("art", "my heart is not in it", False),
        ("C", "I write C++ and C#", False),
        ("C++", "I write C++17", True),
        ("violin", "I collect violins", True),
        ("围棋", "我喜欢下围棋", True),
        ("Python", "我喜欢Python编程", True),
        ("кот", "который час", False),
        ("кот", "я люблю котов", True),
    ],
)
def test_a_topic_is_found_in_a_text_only_as_a_word(topic, text, found):
    assert occurs_in(slug_of(topic), slug_of(text)) is found
