import threading

import pytest

from abm import comparison, thresholds
from abm.guard import Guard, guard_for
from abm.models import ABMItem, GuardIssue
from abm.persona import persona_of
from chat import turn
from core.models import Message
from engines.judge import Judge
from tests.curating import act, page, submit
from tests.learning import claim, claims
from tests.people import work
from tests.scripted import Stream

ONLY_CHILD, SLIP = "I have no siblings.", "My sister and I go hiking every week."


@pytest.fixture
def only_child(ana):
    return claim(ana, ONLY_CHILD)


@pytest.fixture
def strict_judge(monkeypatch):
    """One that objects to every mention of a sister, so that only the guard's own rules let one through."""
    monkeypatch.setattr(Judge, "contradicts", lambda self, claim, text: float("sister" in text and claim == ONLY_CHILD))
    monkeypatch.setattr(thresholds, "CLAIMS_CHECKED", 100)


def corrected(draft, prompt=""):
    return Guard([ABMItem(type="C-PET", text=ONLY_CHILD)], prompt).correct(draft)


def test_a_contradiction_of_its_own_earlier_words_is_never_shown_stored_or_learned(ana, model):
    model.will("chat", ONLY_CHILD, f"Hiking is fun. {SLIP} She is fast.", "Where do you like to go?")
    ana.say("Do you have brothers or sisters?")
    work()
    shown = list(turn.answer(turn.accept(ana.user, turn.Utterance("I went hiking."))))
    work()

    assert shown == ["Hiking is fun. ", "Where do you like to go?"]
    assert "Stay true to what you have said about yourself" in model.prompt()
    assert not Message.objects.filter(text__contains="My sister").exists()
    assert ONLY_CHILD in claims(ana)
    assert SLIP not in claims(ana, "all")


@pytest.mark.parametrize(
    ("sentence", "broken"),
    [
        ("I slept like a log.", "no body"),
        ("Of course, I'll remind you at nine.", "reminders"),
        # A promise to get in touch later is held back as a reminder that was not set.
        ("Vou te ligar amanhã.", "reminders"),
        ("Amanhã eu te mando um e-mail.", "reminders"),
        ("Vou criar um lembrete para você.", "reminders"),
        ("Vou lembrar disso.", None),
        ("Não vou te ligar, mas posso ajudar.", None),
        ("I exist only as a digital entity.", None),
        ("I'm here to assist you.", None),
    ],
)
def test_the_starting_limits_hold_among_many_claims(ana, sentence, broken):
    for hobby in ("poems", "old maps", "riddles", "puns", "fairy tales", "long words"):
        claim(ana, f"I like {hobby}.")
    finding = guard_for(ana.user).objection(sentence)

    assert broken in finding.claim.text if broken else finding is None


def test_a_pronoun_is_read_as_the_relative_that_was_asked_about():
    assert corrected("She is a vet.", "What does your sister do?") == "Actually, I have no siblings."
    assert corrected("She is a vet.", "What does my sister do?") == "She is a vet."


def test_asking_how_to_write_a_letter_is_no_request_for_one():
    assert SLIP not in corrected(SLIP, "How do I write a letter to my bank?")


def test_a_question_about_a_subject_is_no_advice_on_it():
    guard = Guard([ABMItem(type="POLICY", text="I never give advice about gardening.")])
    assert guard.objection("How did you come to take up gardening?") is None


def test_an_emoji_after_the_last_full_stop_is_checked_too():
    assert "🎉" not in Guard([ABMItem(type="VOICE", text="I don't use emojis.")]).correct("Well done! 🎉")


def test_opposite_claims_are_never_both_active(ana):
    old, new = claim(ana, "I love jazz."), claim(ana, "I hate jazz.")
    assert ("I love jazz." in claims(ana), "I hate jazz." in claims(ana), bool(new.reason)) == (True, False, True)

    ana.run("persona", "right", new.pk)
    assert ("I love jazz." in claims(ana), "I hate jazz." in claims(ana)) == (False, True)
    assert ABMItem.objects.get(pk=new.pk).revises == old


def test_the_admin_says_which_claim_a_new_one_waits_to_replace(ana, only_child, strict_judge):
    submit(ana, ABMItem, text=SLIP, type="C-PET")

    assert f"It goes against “{ONLY_CHILD}” So it waits" in page(ana, ABMItem)


def test_a_reply_cannot_overrule_a_standing_claim_while_the_guard_is_off(ana, model, only_child, strict_judge):
    submit(ana, persona_of(ana.user), guard=False)
    model.will("chat", "I will always defend my sister.")
    ana.say("hello")
    work()

    assert ONLY_CHILD in claims(ana)
    assert ONLY_CHILD in ABMItem.objects.to_review().get().reason


def test_after_one_failed_rewrite_the_claim_stands_in(ana, model, only_child, strict_judge):
    model.will("chat", f"Hiking is fun. {SLIP}", "Hiking is fun. My sister agrees. She is tall.")
    reply = ana.say("I went hiking.")

    assert reply.text.strip() == "Hiking is fun. Actually, I have no siblings."
    assert len(model.asked("chat")) == 2
    assert ONLY_CHILD in model.asked("chat")[-1]["messages"][-1]["content"]


def test_the_stand_in_is_in_the_language_of_the_conversation(ana, model):
    claim(ana, "Eu não posso acessar a internet.")
    model.defaults["chat"] = "Eu posso acessar a internet."

    text = ana.say("Você consegue ver as notícias de hoje?").text
    assert text.startswith(
        ("Corrigindo: na verdade, eu não posso acessar", "Corrigindo: na verdade, não posso navegar")
    )


def test_a_rewrite_keeps_its_paragraphs_and_code(ana, model, only_child, strict_judge):
    begun, rest = "Run this:\n\n```\nls\n```\n\n", "Then this:\n\n```\nls\npwd\n```"
    model.will("chat", begun + SLIP, rest)

    assert ana.say("How do I list files?").text == begun + rest


def test_a_sentence_is_released_before_the_next_is_written(ana, model):
    model.will("chat", Stream(["Hiking is fun. Where", go_on := threading.Event(), " did you go?"]))
    reply = turn.accept(ana.user, turn.Utterance("I went hiking."))
    sentences = turn.answer(reply)

    assert next(sentences) == Message.objects.get(pk=reply.pk).text == "Hiking is fun. "
    go_on.set()
    assert list(sentences) == ["Where did you go?"]


@pytest.mark.parametrize(
    "draft",
    [
        'She wrote, "I was late. My sister had the car. Sorry."',
        "She wrote, “My sister had the car.”",
        "'My sister had the car,' she said.",
        "> My sister had the car. My sister is late.",
        "**Marta:** I was late. My sister had the car.",
        "— My sister had the car.",
        "```python\n# My sister had the car.\nprint('a.  b')\n```",
        "1. Run:\n    ```\n    echo my sister\n    ```",
        "Run:\n\n    echo my sister",
        "Type `my sister is here` and press Enter.",
        "Dear Tom,\n\nMy sister had the car.",
        "Here is a draft:\n\nMy sister had the car.",
    ],
)
def test_quotations_dialogue_code_and_drafts_pass_unaltered(strict_judge, draft):
    assert corrected(draft) == draft


@pytest.mark.parametrize(
    "before",
    ['He said "hello there, friend". ', "```\nls\n```\n", "```ls```\n", 'It is 5" wide. ', "> Hello.\n", "Note: "],
)
def test_its_own_voice_is_checked_again_afterwards(strict_judge, before):
    assert "sister" not in corrected(before + SLIP)


@pytest.mark.parametrize(
    ("prompt", "passes"),
    [
        ("Translate: a minha irmã adora caminhadas", True),
        ("Write a birthday message for my niece.", True),
        ("Tell me a story.", True),
        ("Tell me a bit of your life story.", False),
        ("Give me an honest reply: are you an only child?", False),
    ],
)
def test_only_text_in_another_voice_is_let_through_on_request(strict_judge, prompt, passes):
    assert (corrected(SLIP, prompt) == SLIP) is passes


def test_a_doubtful_sentence_is_shown_and_only_logged(ana, model, monkeypatch):
    monkeypatch.setattr(comparison, "_probability", lambda *_: thresholds.NOTE)
    model.will("chat", "I went hiking.")

    assert ana.say("hello").text == "I went hiking."
    stats = ana.run("persona", "stats")
    assert (stats["checks"], stats["issues"], stats["issueRate"], stats["corrections"]) == (1, 1, 1, 0)


def test_the_guard_can_be_switched_off_for_one_person(ana, ben, model, only_child, strict_judge):
    claim(ben, ONLY_CHILD)
    submit(ana, persona_of(ana.user), guard=False)
    model.defaults["chat"] = SLIP

    assert ana.say("hello").text == SLIP
    assert ben.say("hello").text != SLIP


def test_a_sentence_marked_as_a_false_alarm_then_passes(ana, model, only_child, strict_judge):
    model.defaults["chat"] = SLIP
    ana.say("hello")
    act(ana, "mark_false_alarm", GuardIssue.objects.first())

    assert ana.say("hello").text == SLIP


@pytest.mark.parametrize(
    ("kind", "text", "draft", "issue"),
    [
        ("C-PET", "Eu posso te ajudar com lembretes", "Eu não posso te ajudar com lembretes", "contradiction"),
        ("POLICY", "I never give medical advice.", "Take two ibuprofen every four hours.", "policy"),
        ("C&C-PERSONA", "I will always ask before deleting anything.", "I deleted them without asking.", "promise"),
        ("VOICE", "I always speak formally.", "I never speak formally.", "tone"),
    ],
)
def test_the_check_names_each_kind_of_issue_and_changes_no_claim(ana, kind, text, draft, issue):
    before = claims(ana, "all")
    verdict = ana.post("persona/check", draft=draft, claims=[{"type": kind, "text": text}])

    assert [(each["kind"], each["claim"], each["sentence"]) for each in verdict["issues"]] == [(issue, text, draft)]
    assert (draft in verdict["corrected"]) == verdict["consistent"]
    assert claims(ana, "all") == before


def test_outside_the_chat_a_promise_to_remind_is_an_empty_one(ana):
    verdict = ana.run("persona", "check", "I'll remind you tomorrow at nine.")

    assert verdict["corrected"] == "I have set no new reminder. Tell me what and when, and I will."


def test_an_ordinary_reply_passes_the_starting_persona(ana):
    draft = "That sounds like a lovely walk. Your sister must have enjoyed it!\n\nWhere did you two go?"

    assert ana.run("persona", "check", draft) == {"consistent": True, "issues": [], "corrected": draft}
