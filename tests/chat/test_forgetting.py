"""“Forget that …” in the chat. Everyone here is invented."""

import pytest

from core.models import ForgetChoice, Message
from tests.learning import facts, teach
from tests.people import work
from tests.scripted import Refusal

RUNNING = "Can I run with my asthma? It got bad last week."


@pytest.fixture
def offer(ana, model):
    teach(ana, model, "I have asthma.", session="one")
    teach(ana, model, "I play chess.", session="one")
    ana.say(RUNNING, "one")
    return ana.say("Forget that I have asthma", "one")


def press(person, reply, button, ticked=None):
    choices = reply.forget_choices.filter(state="ticked") if ticked is None else ticked
    path = f"/m/{reply.pk}/offer/" if button else f"/m/{reply.pk}/offer/plan/"
    return person.browser.post(path, {"button": button, "ticked": [each.pk for each in choices]})


def is_forgotten(person, model):
    work()
    person.say("How is my breathing?", "one")
    seen = model.prompt() + str(person.get("search", q="asthma")) + str(person.get("facts", status="all"))
    return "asthma" not in seen.lower()


def test_it_shows_what_it_found_and_waits(ana, model, offer):
    page = ana.browser.get(offer.conversation.get_absolute_url()).text

    assert all(f"<q>{text}</q>" in page for text in ("I have asthma.", RUNNING))
    assert "<q>I play chess.</q>" not in page
    assert "1 fact" in press(ana, offer, "").text
    assert not is_forgotten(ana, model)


@pytest.mark.usefixtures("either_size")
def test_a_click_forgets_it_and_a_second_deletes_the_messages(ana, ben, model, offer):
    assert press(ben, offer, "forget").status_code == 404
    assert "Delete the messages too" in press(ana, offer, "forget").text
    assert is_forgotten(ana, model)

    press(ana, offer, "delete")
    assert not Message.objects.filter(text__icontains="asthma").exists()
    assert facts(ana) == ["I play chess."]


@pytest.mark.parametrize("answer", ["Yes, I confirm.", "sí, adelante", "Yes please, forget that I have asthma"])
def test_a_typed_yes_forgets_it(ana, model, offer, answer):
    calls = len(model.asked("chat"))

    assert ana.say(answer, "one").text.startswith("Forgotten.")
    assert (len(model.asked("chat")), is_forgotten(ana, model)) == (calls, True)


@pytest.mark.parametrize(
    ("answer", "stays_open"),
    [
        ("No, keep it.", False),
        ("Não, deixa", False),
        ("What did you find?", True),
        ("sure?", True),
        ("Yes, my sister comes on Friday.", True),
    ],
)
def test_anything_else_forgets_nothing(ana, offer, answer, stays_open):
    ana.say(answer, "one")

    assert (len(facts(ana)), ForgetChoice.objects.exists()) == (2, stays_open)


def test_a_yes_to_something_later_is_not_taken_for_it(ana, offer):
    ana.say("Shall we talk about openings?", "one")
    ana.say("yes", "one")

    assert len(facts(ana)) == 2


def test_a_typed_yes_spares_what_was_unticked(ana, offer):
    kept = Message.objects.get(text=RUNNING)
    press(ana, offer, "", [each for each in offer.forget_choices.filter(state="ticked") if each.item != kept])
    ana.say("yes", "one")

    assert facts(ana) == ["I play chess."]
    assert RUNNING in str(ana.get("search", q="asthma"))


def test_it_needs_neither_facts_nor_the_model_and_the_request_is_never_searchable(ana, model):
    ana.set(facts=False)
    ana.say("Rui is having an affair with a colleague.", "one")
    model.defaults["chat"] = Refusal(500)
    request = ana.say("Forget that Rui is having an affair", "two").reply_to
    assert "Forget" not in str(ana.get("search", q="forget Rui affair")) + str(request.conversation)

    ana.say("Yes", "two")
    assert "Rui" not in str(ana.get("search", q="Rui affair"))


def test_it_says_so_when_it_holds_nothing_and_in_the_language_of_the_request(ana):
    assert "nothing to forget" in ana.say("Forget that I keep bees.").text
    assert "nada para esquecer" in ana.say("Esquece que eu tenho uma dívida no banco.").text
    assert "nichts zu vergessen" in ana.say("Vergiss bitte, dass ich Schulden bei der Bank habe.").text
    assert "没有需要忘记" in ana.say("请忘掉我欠银行钱的事。").text


def test_a_request_that_names_nothing_means_what_was_just_said(ana, model):
    teach(ana, model, "I owe my cousin a small fortune.", session="one")
    offer = ana.say("Please forget what I just said.", "one")

    assert "I owe my cousin a small fortune." in [str(choice.item) for choice in offer.forget_choices.all()]


def test_a_program_is_given_the_list_which_is_never_stored(ana, offer):
    said = ana.post("persona_chat", message="Forget that I have asthma. And forget that I play chess.")["response"]

    assert all(text in said for text in (RUNNING, "I play chess."))
    assert Message.objects.filter(text__contains="chess").count() == 2


def test_what_was_said_since_the_offer_goes_too_and_so_does_an_earlier_request(ana, model, offer):
    again = ana.say("Forget my asthma", "one")
    assert not offer.forget_choices.exists()
    ana.say("My asthma flared up again today.", "two")
    press(ana, again, "forget")
    assert is_forgotten(ana, model)

    press(ana, again, "delete")
    assert not Message.objects.filter(text__icontains="asthma").exists()


def test_an_unticked_message_is_never_deleted(ana, model):
    said = teach(ana, model, "I take lithium. Nan's stew needs two onions.", "I take lithium.")
    offer = ana.say("Forget that I take lithium")
    press(ana, offer, "forget", [each for each in offer.forget_choices.all() if each.content_type.model == "userfact"])
    press(ana, offer, "delete")

    assert (facts(ana, "all"), Message.objects.filter(pk=said.pk).exists()) == ([], True)
