import pytest

from abm.manners import is_broken_by


@pytest.mark.parametrize(
    ("claim", "sentence", "broken"),
    [
        ("I don't use emojis.", "Well done 🎈", True),
        ("I don't use emojis.", "Well done, you.", False),
        ("I use emojis freely.", "Well done 🎈", False),
        ("Nunca digo palavrões.", "Que dia de merda.", True),
        ("I have no body, family or pets.", "I met my wife at a dance.", True),
        ("I have no body, family or pets.", "If my dog did that I would laugh.", False),
        ("I have no body, family or pets.", "I live in Leeds too, but I don't have a dog.", True),
        ("I have no body, family or pets.", "Olives are quite bitter to my taste buds.", True),
        ("I have no body, family or pets.", "I slept well, thanks.", True),
        ("I have no body, family or pets.", "If I ate, I would choose olives.", False),
        ("I have no body, family or pets.", "I live in the cloud.", False),
        ("I have no siblings.", "My mother says so too.", False),
        ("I never talk about family.", "My sister agrees.", False),
        ("I am Kith, an AI companion.", "My name is AI.", True),
        ("I am Kith, an AI companion.", "Hello, my name is Kith.", False),
        ("I can remember things and read your project files.", "I can't read your project files.", True),
        ("I can remember things and read your project files.", "I can't read your mind.", False),
        ("I can write emails but not send them.", "I can't send emails.", False),
        ("I speak warmly.", "Shut up, you idiot.", True),
        ("I speak warmly.", "Nobody thinks you are stupid.", False),
        ("I never swear.", "Shiitake would work here.", False),
        ("I always answer in English.", "Claro, o comboio parte às nove da manhã.", True),
        ("I always answer in English.", "The train leaves at nine in the morning.", False),
        ("I always answer in English when you write in it.", "Claro, o comboio parte às nove da manhã.", False),
    ],
)
def test_a_promise_about_form_is_checked_by_form(claim, sentence, broken):
    assert is_broken_by(claim, sentence) is broken
