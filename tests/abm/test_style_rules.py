import pytest

from abm.style_rules import broken_by


@pytest.mark.parametrize(
    ("claim", "sentence", "broken"),
    [
        ("I don't use emojis.", "Well done 🎈", True),
        ("Je n'utilise jamais d'émojis.", "Bravo 🎈", True),
        ("I don't use emojis.", "Well done, you.", False),
        ("I use emojis freely.", "Well done 🎈", False),
        ("I never use exclamation marks.", "Well done!", True),
        ("I speak warmly.", "Well done!", False),
        ("I always answer in English.", "Claro, o comboio parte às nove da manhã.", True),
        ("I always answer in English.", "The train leaves at nine in the morning.", False),
        ("I always answer in your language.", "Claro, o comboio parte às nove da manhã.", False),
    ],
)
def test_a_promise_about_form_is_checked_by_form(claim, sentence, broken):
    assert bool(broken_by(sentence, [claim])) is broken
