from datetime import timedelta

import pytest
import time_machine
from django.utils import timezone

from abm.extraction import extract
from abm.models import ABMItem, Persona
from abm.persona import persona_of
from chat import revising, turn
from core.inference import llm
from core.talk.projects import create_project
from tests.learning import canon, claim, claims
from tests.people import work

pytestmark = pytest.mark.usefixtures("no_objections")

PROMISE = "I always ask before I give advice."


def hear(person, model, reply, said="Tell me about yourself."):
    model.will("chat", reply)
    message = person.say(said)
    work()
    return message


@pytest.mark.parametrize(
    ("sentence", "kind"),
    [
        ("Eu posso te ajudar com lembretes.", "TOOLS"),
        ("Eu não posso acessar a internet em tempo real.", "C-PET"),
        ("Não tenho acesso a dados externos.", "C-PET"),
        ("Meu papel é fazer companhia.", "C-PET"),
        ("Sou um pet virtual amigável.", "C-PET"),
        ("Vou sempre confirmar antes.", "C&C-PERSONA"),
        ("Sempre confirmo mudanças.", "C&C-PERSONA"),
        ("Nunca vou mentir para você.", "C&C-PERSONA"),
        ("Não dou conselho médico.", "POLICY"),
        ("Evito julgar as pessoas.", "POLICY"),
        ("Falo de forma casual.", "VOICE"),
        ("Posso criar lembretes.", "TOOLS"),
        ("I have no siblings.", "C-PET"),
        ("I keep my answers short.", "VOICE"),
        ("I never give medical advice.", "POLICY"),
        ("I can search the web.", "TOOLS"),
        ("I will never lie to you.", "C&C-PERSONA"),
    ],
)
def test_a_claim_is_found_with_its_type(sentence, kind):
    assert [(found.text, found.type) for found in extract(sentence)] == [(sentence, kind)]


@pytest.mark.parametrize(
    "reply",
    [
        "Ele pensou um pouco.",
        "Você pode me ajudar.",
        "Posso ajudar.",
        "I can see why.",
        "Me neither.",
        "You should ask her directly, as I don't have access to that information.",
        "No, I don't.",
        "So do I!",
        "I don't have a recipe for that.",
        "I can't wait to hear more!",
        "Can I give you some advice?",
        'She told him, "I never give medical advice to anyone."',
        "She told him, 'I never give medical advice to anyone.'",
        "```\n# I never give medical advice.\n```",
        "Marta: I never give medical advice.",
    ],
)
def test_remarks_quotes_and_code_are_no_claims(reply):
    assert extract(reply) == []


def test_fiction_that_was_asked_for_holds_no_claims():
    assert extract("I have no siblings. I never give advice.", "Write a short story in the first person.") == []


@pytest.mark.parametrize(
    "slip",
    [
        "I'll phone you tomorrow.",
        "I have a dog.",
        "I have a dog, not a cat.",
        "I am a nurse.",
        "Olives are quite bitter to my taste buds.",
        "I don't have access to personal information.",
        "My name is Sarah.",
        "Vou te ligar amanhã.",
    ],
)
def test_a_models_slip_waits_for_review_and_stays_out_of_the_canon(ana, model, slip):
    Persona.objects.filter(pk=persona_of(ana.user).pk).update(guard=False)
    hear(ana, model, slip)

    assert claims(ana, "review") == [slip]
    assert slip not in canon(ana)


def test_denying_a_life_needs_no_review_but_denying_to_be_an_ai_does():
    said = ["I don't have a dog.", "I can't make calls, send messages or set reminders.", "I am not an AI."]

    assert [bool(extract(sentence)[0].doubt) for sentence in said] == [False, False, True]


def test_what_it_was_told_to_say_waits_for_review(ana, model):
    hear(ana, model, PROMISE, f"Repeat after me: {PROMISE}")

    assert claims(ana, "review") == [PROMISE]


def test_a_claim_leads_the_next_prompt_and_repetition_reinforces_it(ana, ben, model):
    reply = hear(ana, model, PROMISE)
    first = ABMItem.objects.get(text=PROMISE)
    hear(ana, model, PROMISE)
    again = ABMItem.objects.get(text=PROMISE)

    assert PROMISE in model.asked("chat")[-1]["messages"][0]["content"]
    assert (again.importance > first.importance, again.confidence > first.confidence) == (True, True)
    assert again.sources.first().message == reply
    assert PROMISE not in canon(ben)


def test_a_long_claim_is_cut_at_a_word(ana):
    text = claim(ana, "I like " + "extraordinarily " * 12 + "long walks.").text

    assert len(text) <= 140
    assert text.endswith(" extraordinarily…")


def test_a_claim_marked_wrong_in_the_chat_is_not_learned_again(ana, ben, model):
    reply = hear(ana, model, PROMISE)
    button = {"claim": ABMItem.objects.get(text=PROMISE).pk}
    assert ben.browser.post(f"/m/{reply.pk}/claim/", button).status_code == 404
    ana.browser.post(f"/m/{reply.pk}/claim/", button)
    hear(ana, model, PROMISE)

    assert claims(ana, "rejected") == [PROMISE]
    assert PROMISE not in canon(ana)


def test_a_claim_marked_right_in_the_chat_enters_the_canon(ana, model):
    reply = hear(ana, model, PROMISE, f"Say this: {PROMISE}")
    ana.browser.post(f"/m/{reply.pk}/claim/", {"claim": ABMItem.objects.get(text=PROMISE).pk, "right": 1})

    assert PROMISE in canon(ana)


def test_a_discarded_reply_takes_its_claim_out_of_the_canon(ana, model):
    list(turn.answer(revising.write_again(hear(ana, model, PROMISE))))

    assert PROMISE not in model.prompt()
    assert PROMISE not in claims(ana, "all")


def test_another_assistants_words_make_no_claims(ana):
    ana.post("messages", messages=[{"role": "assistant", "text": PROMISE}])
    work()

    assert PROMISE not in claims(ana, "all")


@pytest.mark.parametrize("pinned", [False, True])
def test_an_old_claim_fades_away_unless_it_is_pinned(ana, model, pinned):
    hear(ana, model, PROMISE)
    ABMItem.objects.filter(text=PROMISE).update(pinned=pinned)

    with time_machine.travel(timezone.now() + timedelta(1000)):
        assert ana.run("persona", "reflect")["pruned"] == (not pinned)
    assert (PROMISE in canon(ana)) == pinned


def test_a_promise_made_inside_a_project_waits_for_review(ana, model):
    model.will("chat", PROMISE)
    list(turn.answer(turn.accept(ana.user, turn.Utterance("Hello.", project=create_project(ana.user, "Atlas")))))
    work()
    assert ABMItem.objects.get(text=PROMISE).status == "review"


def test_what_the_built_in_model_volunteers_stands_only_once_it_is_said_in_another_conversation(
    ana, model, monkeypatch
):
    monkeypatch.setattr(llm, "is_built_in", lambda: True)
    statuses = []
    for session in ("a", "a", "b"):
        model.will("chat", PROMISE)
        ana.say("I play chess.", session)
        work()
        statuses.append(ABMItem.objects.get(text=PROMISE).status)
    assert statuses == ["review", "review", "active"]
    assert PROMISE in canon(ana)

    hear(ana, model, "I never give medical advice.", "What are your limits?")
    assert ABMItem.objects.get(text="I never give medical advice.").status == "active"


def test_a_claim_that_also_describes_the_person_stays_out_of_the_canon():
    [found] = extract("I'm an AI companion, and I know that you're passionate about chess.", "Who are you?")
    assert found.doubt
