import pytest

from abm.models import Echo
from chat import revising
from tests.people import work

pytestmark = pytest.mark.usefixtures("no_objections")

GREETING = "Hello there, good to see you!"


def hear(person, model, reply, session=None):
    model.will("chat", reply)
    message = person.say("hi", session)
    work()
    return message


@pytest.fixture
def liked(ana, model):
    reply = hear(ana, model, GREETING)
    ana.browser.post(f"/m/{reply.pk}/rate/", {"rating": 1})
    return reply


def test_each_category_is_recognised(ana, model):
    phrases = {
        "greeting": "Olá, que bom te ver!",
        "farewell": "Sleep well, my friend.",
        "transition": "By the way, it may rain.",
        "confirmation": "Got it, will do.",
        "question": "How did that go?",
        "empathy": "That sounds really hard.",
        "enthusiasm": "What wonderful news!",
        "apology": "Sorry, my mistake.",
        "explanation": "In other words, it floats.",
        "humour": "Haha, good one.",
    }
    for phrase in phrases.values():
        hear(ana, model, phrase)

    assert dict(Echo.objects.values_list("category", "text")) == phrases


def test_a_phrase_with_a_name_or_number_is_not_kept(ana, model):
    hear(ana, model, "Hello there, Ana! Congratulations on turning 40!")

    assert not Echo.objects.exists()


def test_success_comes_from_what_the_person_did(ana, model):
    def score():
        return Echo.objects.get().score

    first = hear(ana, model, GREETING, "one")
    assert score() == 0.5
    second = hear(ana, model, GREETING, "one")
    assert (carried_on := score()) > 0.5
    revising.rate(first, -1)
    assert score() < 0.5
    revising.rate(first, 0)
    assert score() == carried_on
    revising.write_again(second)
    assert score() < carried_on


def test_carrying_on_counts_even_before_the_reply_was_read(ana, model):
    model.will("chat", GREETING)
    ana.say("hi", "one")
    ana.say("ok", "one")
    work()

    assert Echo.objects.get(text=GREETING).score > 0.5


@pytest.mark.parametrize(
    ("said", "offered"), [("Hey!", True), ("Why is the sky blue?", False), ("Olá, bom dia!", False)]
)
def test_a_liked_phrase_is_offered_only_for_a_fitting_moment(ana, model, liked, said, offered):
    ana.say(said)

    assert (f'liked the tone of "{GREETING}"' in model.prompt()) is offered


def test_a_reply_does_not_parrot_the_phrase_unless_it_has_nothing_else(ana, model, liked):
    model.will("chat", f"{GREETING} How was your day?", GREETING)

    assert [ana.say("Hey!").text for _ in range(2)] == ["How was your day?", GREETING]


def test_fifty_patterns_are_kept_and_a_new_one_gets_its_chance(ana, model):
    Echo.objects.bulk_create(Echo(user=ana.user, category="question", text=f"{n}?", successes=n + 1) for n in range(50))
    hear(ana, model, GREETING)

    kept = set(Echo.objects.values_list("text", flat=True))
    assert (len(kept), GREETING in kept, "0?" in kept) == (50, True, False)
