import json

import pytest

from chat import replies, revising, turn
from core.errors import InvalidError
from core.models import Conversation, Job, Message, ModelCall
from engines.errors import KithError
from engines.llm.request import count_tokens
from tests.people import work
from tests.scripted import Refusal, Stream
from ucm.models import UserFact


def frames(response):
    text = b"".join(response.streaming_content).decode()
    return [json.loads(frame.removeprefix("data: ")) for frame in text.split("\n\n") if frame]


def test_a_session_id_names_one_conversation_for_each_person(ana, ben, model):
    ana.post("persona_chat", message="The kettle is broken.", sessionId="kitchen")
    ben.post("persona_chat", message="Hello.", sessionId="kitchen")
    assert "kettle" not in model.prompt()
    answer = ana.post("persona_chat", message="Any ideas?", sessionId="kitchen")
    assert answer["sessionId"] == "kitchen"
    assert [each["role"] for each in model.asked("chat")[-1]["messages"]] == ["system", "user", "assistant", "user"]


def test_a_repeated_request_gets_the_first_answer(ana, model):
    model.will("chat", "The first.", "The second.")
    answers = [ana.post("persona_chat", message="Hello", requestId="once") for _ in range(2)]
    assert answers[0] == answers[1]
    assert (Message.objects.count(), len(model.asked("chat"))) == (2, 1)


def test_a_stream_sends_whole_sentences_and_then_the_answer(ana, model):
    model.will("chat", "One thing. And another!")
    response = ana.api("post", "persona_chat", {"message": "Hi"}, headers={"Accept": "text/event-stream"})
    *tokens, last = frames(response)
    assert [token["data"] for token in tokens] == ["One thing. ", "And another!"]
    assert (last["type"], last["data"]["response"]) == ("answer", "One thing. And another!")


def test_a_stream_that_breaks_off_ends_in_an_error(ana, model):
    model.will("chat", Stream(["One thing. And"], finish=None))
    response = ana.api("post", "persona_chat", {"message": "Hi"}, headers={"Accept": "text/event-stream"})
    assert [frame["type"] for frame in frames(response)] == ["token", "error"]


@pytest.mark.parametrize("fault", [Refusal(500), Refusal(429), Stream(["Half"], finish=None), ""])
def test_when_the_model_fails_the_message_is_kept_and_a_retry_works(ana, model, fault):
    model.will("chat", fault, "Here now.")
    body = {"message": "Are you there?", "requestId": "r"}
    failure = ana.api("post", "persona_chat", body)
    assert (failure.status_code, failure.json()["success"]) == (503, False)
    assert Message.objects.get(role="assistant").note == failure.json()["error"]
    assert ana.post("persona_chat", **body)["response"] == "Here now."
    assert list(Message.objects.values_list("text", flat=True)) == ["Are you there?", "Here now."]


@pytest.mark.parametrize(
    ("body", "status"),
    [
        ({"message": " \n"}, 422),
        ({"message": "\x00"}, 422),
        ({"message": "x" * 50_001}, 413),
        ({}, 422),
        ({"message": "Hi", "sessionId": "a\x00"}, 422),
        ({"message": "Hi", "project": "None such"}, 404),
        ({"message": "Hi", "replyToQuestionId": "cur-q-\x00"}, 404),
        ({"message": "Hi", "replyToQuestionId": "9" * 30}, 404),
    ],
)
def test_bad_input_is_refused_and_stores_nothing(ana, body, status):
    assert ana.api("post", "persona_chat", body).status_code == status
    assert not Conversation.objects.exists()


def test_get_needs_a_token_since_any_site_can_make_a_browser_send_one(ana):
    assert ana.browser.get("/api/persona_chat", {"message": "Hi"}).status_code == 401
    assert ana.get("persona_chat", message="Hi")["success"]


def test_the_webhook_continues_one_conversation_of_its_own_account(ana, ben):
    for text in ("One", "Two"):
        assert ana.post("webhook", user_id="ana", message=text)["response"]
    assert Conversation.objects.get().messages.count() == 4
    assert ana.api("post", "webhook", {"user_id": "ben", "message": "Hi"}).status_code == 404


def test_each_person_has_their_own_rate_limit(ana, ben, settings):
    settings.KITH_TURNS_PER_MINUTE = 2
    statuses = [each.api("post", "persona_chat", {"message": "Hi"}).status_code for each in (ana, ana, ana, ben)]
    assert statuses == [200, 200, 429, 200]


def test_each_prompt_begins_with_the_whole_of_the_one_before(ana, model):
    ana.post("facts", text="My dog is called Miso.")
    for text in ("What is my dog called?", "Is that a good name for my dog?", "Thanks."):
        ana.say(text, "s")
    first, second, third = (request["messages"] for request in model.asked("chat"))
    assert (second[: len(first)], third[: len(second)]) == (first, second)
    assert model.prompt().count("My dog is called Miso.") == 1


def test_a_long_conversation_fits_the_context_and_is_trimmed_in_large_steps(ana, model):
    model.defaults["chat"] = "word " * 60
    for number in range(30):
        ana.say(f"Message {number}. " + "more " * 20, "s")
    prompts = [request["messages"] for request in model.asked("chat")]
    assert max(sum(count_tokens(each["content"]) for each in prompt) for prompt in prompts) < 4096 * 0.6
    assert 1 < len({prompt[1]["content"] for prompt in prompts}) < len(prompts) / 4


def test_a_prompt_that_the_server_finds_too_long_is_sent_again_without_history(ana, model):
    ana.say("First.", "s")
    model.will("chat", Refusal(400, "maximum context length exceeded"), "Short.")
    assert ana.say("Second.", "s").text == "Short."
    assert "First." not in model.prompt()


def test_the_model_is_told_what_is_being_answered(ana, model):
    model.will("chat", "Do you keep bees?")
    earlier = ana.say("Hello", "one")
    ana.say("yes", "two", reply_to=earlier)
    assert "Do you keep bees?" in model.asked("chat")[-1]["messages"][-1]["content"]


def test_stop_keeps_what_was_shown(ana, model):
    model.will("chat", "Shown. Never shown. Nor this.")
    reply = turn.accept(ana.user, turn.Utterance("Go on"))
    sentences = turn.answer(reply)
    next(sentences)
    replies.stop(reply)
    assert list(sentences) == []
    reply.refresh_from_db()
    assert (reply.text, reply.status) == ("Shown. ", "stopped")


def test_a_reply_whose_writer_died_does_not_stay_typing(ana, time_machine):
    reply = turn.accept(ana.user, turn.Utterance("Hello"))
    time_machine.move_to(reply.at + 2 * replies.GRACE)
    assert replies.INTERRUPTED in ana.browser.get(f"/m/{reply.pk}/?length=9").text
    with pytest.raises(KithError, match="interrupted"):
        list(turn.answer(reply))
    assert Job.objects.filter(kind="facts").exists()


def test_an_edited_message_teaches_nothing(ana, model):
    model.will("Found", {"facts": ["I work as a baker."]})
    message = ana.say("I work as a baker.", "s").reply_to
    work()
    assert UserFact.objects.exists()
    list(turn.answer(revising.edit(message, "What time is it?")))
    assert not UserFact.objects.exists()
    assert "baker" not in model.prompt()
    assert Conversation.objects.get().title == "What time is it?"
    assert ana.get("search", q="baker")["results"] == []


def test_only_the_last_turn_can_be_regenerated_and_its_old_words_go(ana, model):
    model.will("chat", "Early.", "Discarded words about zebras.", "Better.")
    early, late = ana.say("One", "s"), ana.say("Two", "s")
    with pytest.raises(InvalidError):
        revising.write_again(early)
    list(turn.answer(revising.write_again(late)))
    assert list(Message.objects.values_list("text", flat=True)) == ["One", "Early.", "Two", "Better."]
    assert ana.get("search", q="zebras")["results"] == []


def test_calls_are_recorded_by_purpose(ana):
    ana.say("Hello")
    call = ModelCall.objects.get()
    assert (call.purpose, call.prompt_tokens, call.completion_tokens, call.outcome) == ("chat", 11, 7, "ok")


def test_say_continues_a_session_and_replies_to_a_message(ana, model):
    first = ana.run("say", "Hello", "--session", "s")
    second = ana.run("say", "Why?", "--reply-to", first["messageId"])
    assert second["sessionId"] == "s"
    assert "They are replying to" in model.prompt()


def test_a_turn_without_a_project_gets_nothing_of_the_one_that_its_session_had(ana, model):
    ana.post("projects", name="Boat")
    ana.post("facts", text="The rudder must always be teak.", project="Boat")
    ana.post("persona_chat", message="What is the rudder made of?", sessionId="s", project="Boat")
    assert "teak" in model.prompt()
    ana.post("persona_chat", message="What is the rudder made of?", sessionId="s")
    assert "teak" not in model.prompt()


def test_a_wrong_method_is_refused_in_the_usual_shape(ana):
    response = ana.api("put", "facts", {})
    assert (response.status_code, response.json()["success"]) == (405, False)


def test_a_cut_reply_says_so_and_can_be_continued(ana, model):
    model.will("chat", Stream(["First, knead it. Then let it"], finish="length"), "rise overnight.")
    cut = ana.post("persona_chat", message="How is bread made?", sessionId="one")
    assert cut["cut"]
    assert "Continue</button>" in ana.browser.get("/", follow=True).text

    assert not ana.post("persona_chat", message=turn.GO_ON, sessionId="one")["cut"]
    assert 'cut off after "First, knead it. Then let it"' in model.prompt()
    assert "Continue</button>" not in ana.browser.get("/", follow=True).text


@pytest.mark.parametrize(("session", "is_recalled"), [("long", True), ("another", False)])
def test_a_question_reaches_what_left_its_conversation_though_loosely_related(ana, model, session, is_recalled):
    ana.say("cousin Thandie said she'll do the photos so that's one thing less", "long")
    latest = ana.say("Right, on to other things.", "long").reply_to
    Conversation.objects.update(history_from=latest.pk)
    ana.say("Who is behind the camera?", session)
    assert ("Thandie" in model.prompt()) == is_recalled
