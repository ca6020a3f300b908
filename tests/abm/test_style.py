import pytest

from abm.models import ABMItem
from chat import revising, turn
from tests.learning import canon, claims

WARM, SHORT, FULL = "I speak warmly", "I keep my answers short", "I give full, detailed answers"


def undo(person, message):
    person.browser.post(f"/m/{message.pk}/claim/", {"claim": message.derived.get().object_id, "undo": 1})


@pytest.mark.parametrize(
    "said",
    [
        "be briefer",
        "Thanks. Could you be more concise, please?",
        "Seja mais breve.",
        "Keep it short",
        "Podes ser mais breve?",
    ],
)
def test_a_request_about_style_revises_the_voice_before_the_reply(ana, model, said):
    ana.say(said)

    revised = ABMItem.objects.active().get(type="VOICE")
    assert (SHORT in model.prompt(), WARM in model.prompt()) == (True, False)
    assert revised.revises.text.startswith(WARM)
    assert revised.reason.startswith("You asked for it")


@pytest.mark.parametrize(
    "said", ["Should I be more formal with her?", "My boss told me to be briefer.", "```\nbe brief\n```"]
)
def test_talk_about_style_is_no_request(ana, said):
    before = claims(ana, "all")
    ana.say(said)

    assert claims(ana, "all") == before


def test_undo_brings_the_old_voice_back_for_good(ana):
    before, reply = canon(ana), ana.say("Be briefer.")
    assert "Changed its style" in ana.browser.get(reply.conversation.get_absolute_url()).text

    undo(ana, reply.reply_to)
    list(turn.answer(revising.write_again(reply)))
    assert canon(ana) == before


def test_a_later_request_revises_only_its_own_aspect(ana):
    ana.say("Be briefer. No more emojis.")
    said = ana.say("Give me longer answers.").reply_to
    assert [text in canon(ana) for text in (FULL, SHORT, "I don't use emojis.")] == [True, False, True]

    undo(ana, said)
    assert [text in canon(ana) for text in (FULL, SHORT)] == [False, True]


def test_a_request_that_is_edited_away_is_taken_back(ana):
    before = canon(ana)
    revising.edit(ana.say("Be briefer.").reply_to, "Hello.")

    assert canon(ana) == before


def test_an_unwanted_emoji_goes_and_its_sentence_stays(ana, model):
    ana.say("No more emojis.")
    model.will("chat", "Congratulations, that is huge 🎉 What comes next? Do tell.")

    assert ana.say("I passed!").text == "Congratulations, that is huge What comes next? Do tell."
    assert len(model.asked("chat")) == 2
