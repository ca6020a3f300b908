import json
import os
import subprocess
import sys
from pathlib import Path

import openai
import pytest
from django.test import Client

from abm.models import ABMItem
from core.access import accounts
from core.models import ApiToken, Conversation, Message
from engines.llm.profile import Traits
from tests.learning import facts, give
from tests.people import work
from tests.scripted import Refusal, Stream

LAMP = {"type": "function", "function": {"name": "switch_lamp", "parameters": {"type": "object", "properties": {}}}}
# The shapes of what Open WebUI 0.12 sends, in other words.
TASK = "### Task:\n{}\n### Output:\nJSON only.\n### Chat History:\n<chat_history>\nUSER: {}\nASSISTANT: Noted.\n</chat_history>"
WITH_FILE = (
    "### Task:\nAnswer from the context, and cite it.\n\n<context>\n"
    '<source id="1" name="cv.txt">I am a surgeon and I live in Quito.</source>\n</context>\n\n'
    '<attached_files>\n<file type="file" url="1" name="cv.txt"/>\n</attached_files>\n\nIs this CV any good?'
)


class Chat:
    """A client that keeps its history and sends all of it each time."""

    def __init__(self, person, model="kith", headers=None, **options):
        self.client = Client(headers={"Authorization": f"Bearer {person.token}", **(headers or {})})
        self.options, self.messages = {"model": model, **options}, []

    def post(self, messages, **options):
        body = self.options | {"messages": messages} | options
        return self.client.post("/v1/chat/completions", body, content_type="application/json")

    def say(self, text, in_place_of=None):
        """`in_place_of` counts the person's messages from 0."""
        if in_place_of is not None:
            del self.messages[2 * in_place_of :]
        self.messages.append({"role": "user", "content": text})
        response = self.post(self.messages)
        assert response.status_code == 200, response.content
        self.messages.append(response.json()["choices"][0]["message"])
        return self.messages[-1]["content"]


def stored():
    conversations = Conversation.objects.order_by("pk")
    return [[message.text for message in each.messages.by_person()] for each in conversations]


@pytest.fixture
def numbered(model):
    model.defaults["chat"] = lambda body: f"That makes {len(model.requests)}."


def test_each_message_is_stored_and_learned_once(ana, model, numbered):
    model.defaults["Found"] = lambda body: {"facts": ["I keep bees."]}
    chat = Chat(ana, user="anything")
    for text in ("I keep bees.", "ok", "ok", "ok"):
        chat.say(text)
        work()
    assert stored() == [["I keep bees.", "ok", "ok", "ok"]]
    assert len(ana.get("facts")["facts"][0]["sources"]) == 1


@pytest.mark.parametrize("place", [0, 1])
def test_a_regenerated_turn_replaces_its_reply(ana, numbered, place):
    chat = Chat(ana)
    said = ["Tell me about otters.", "And beavers?"][: place + 1]
    for text in said:
        chat.say(text)
    chat.say(said[-1], in_place_of=place)
    chat.say("Thanks.")
    assert list(Message.objects.values_list("text", flat=True)) == [each["content"] for each in chat.messages]


def test_an_edited_turn_takes_what_was_learned_and_later_turns_are_kept_apart(ana, model, numbered):
    model.will("Found", {"facts": ["I live in Oslo."]})
    chat = Chat(ana)
    for text in ("Hello.", "I live in Oslo.", "Any good walks?"):
        chat.say(text)
        work()
    assert facts(ana) == ["I live in Oslo."]
    chat.say("What is the weather like in spring?", in_place_of=1)
    assert (facts(ana), stored()) == ([], [["Hello.", "What is the weather like in spring?"], ["Any good walks?"]])


def test_going_on_from_the_first_wording_brings_it_back_once(ana, model, numbered):
    model.defaults["Found"] = {"facts": ["I live in Tartu."]}
    chat, fork = Chat(ana), Chat(ana)
    for text in ("Help me think about moving.", "I live in Tartu."):
        chat.say(text)
    fork.messages = chat.messages[:2]
    fork.say("What do movers cost?")
    for one, text in ((chat, "Is that far from the sea?"), (fork, "And vans?"), (chat, "How far?")):
        one.say(text)
    work()
    assert stored() == [
        ["Help me think about moving.", "What do movers cost?", "And vans?"],
        ["I live in Tartu.", "Is that far from the sea?", "How far?"],
    ]
    assert facts(ana) == ["I live in Tartu."]


@pytest.mark.parametrize(
    ("headers", "messages"),
    [
        ({"X-OpenWebUI-Chat-Id": "a"}, [("user", "Name this: I keep a parrot.")]),
        ({}, [("system", "A short title, please."), ("user", "I keep a parrot.")]),
    ],
)
def test_a_lone_call_beside_a_streamed_chat_replaces_nothing(ana, numbered, headers, messages):
    chat = Chat(ana, headers=headers)
    list(chat.post([{"role": "user", "content": "I keep a parrot."}], stream=True).streaming_content)
    before = list(Message.objects.values_list("pk", "text"))
    assert chat.post([{"role": role, "content": text} for role, text in messages]).status_code == 200
    assert list(Message.objects.values_list("pk", "text")) == before


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        ("Here is my draft.\n<context>\nsome text\n</context>\nIs it clear?", "Here is my draft.\n\nIs it clear?"),
        ("Why does <user_query>abc</user_query> not parse?", "Why does <user_query>abc</user_query> not parse?"),
    ],
)
def test_the_persons_words_around_a_tag_are_kept(ana, text, kept):
    Chat(ana).say(text)
    assert stored() == [[kept]]


@pytest.mark.parametrize("replies_differ", [True, False])
def test_two_chats_that_begin_alike_stay_apart(ana, request, replies_differ):
    if replies_differ:
        request.getfixturevalue("numbered")
    one, other = Chat(ana), Chat(ana)
    for chat, text in ((one, "hi"), (other, "hi"), (one, "Otters?"), (other, "Taxes?"), (one, "Why?"), (other, "Why?")):
        chat.say(text)
    assert stored() == [["hi", "Otters?", "Why?"], ["hi", "Taxes?", "Why?"]]


def test_a_client_that_drops_its_oldest_turns_still_continues(ana, model, numbered):
    chat = Chat(ana)
    said = ["My word is heron.", "two", "three", "four"]
    for text in said:
        del chat.messages[:-2]
        chat.say(text)
    assert stored() == [said]
    assert "heron" in model.prompt()


def test_a_chats_id_lets_its_first_message_be_edited(ana, numbered):
    one, other = (Chat(ana, headers={"X-OpenWebUI-Chat-Id": name}) for name in "ab")
    for chat in (one, other):
        chat.say("hi")
    one.say("Good morning.", in_place_of=0)
    assert stored() == [["Good morning."], ["hi"]]


def test_turns_that_kith_never_saw_are_context_and_are_not_stored(ana, model, numbered):
    chat = Chat(ana)
    chat.messages = [{"role": "user", "content": "Let's plan Ghent."}, {"role": "assistant", "content": "Gladly."}]
    for text in ("When?", "How?"):
        chat.say(text)
        assert model.prompt().count("Ghent") == 1
    assert stored() == [["When?", "How?"]]


def test_what_was_private_or_forgotten_does_not_come_back_with_the_history(ana, model, numbered):
    chat = Chat(ana)
    chat.say("I have asthma.")
    ana.post("forget", about="asthma", confirm=True)
    chat.options["model"] = "kith-private"
    chat.say("I owe Ivo money.")
    chat.options["model"] = "kith"
    chat.say("Anyway, any good films?")
    assert not any(word in model.prompt() for word in ("asthma", "Ivo"))
    assert ana.get("search", q="Ivo money")["results"] == []


@pytest.mark.parametrize(
    "messages",
    [
        [("user", TASK.format("Make a short title for the chat.", "I keep bees."))],
        [("user", TASK.format("List what to search the web for.", "Something not yet sent."))],
        [("user", "Label this.\nUser: I keep bees.\nAI: That is good to hear. Tell me more.")],
        [
            *(("user", "I keep bees."), ("assistant", "That is good to hear. Tell me more.")),
            ("user", "Give our conversation a heading of up to four words. Output the heading only, without quotes."),
        ],
        [("user", "I keep bees."), ("assistant", "That is good to hear. Tell me more."), ("system", "Sum it up.")],
    ],
)
def test_a_clients_hidden_call_is_answered_and_leaves_nothing(ana, model, messages):
    give(ana, "My name is Ana Quill.")
    chat = Chat(ana, headers={"X-OpenWebUI-Chat-Id": "a"})
    chat.say("I keep bees.")
    Chat(ana, headers={"X-OpenWebUI-Chat-Id": "b"}).say("Meanwhile, in another tab.")
    before = list(Message.objects.values_list("pk", "text"))
    model.will("chat", '{"title": "Bees"}')
    response = chat.post([{"role": role, "content": text} for role, text in messages])
    assert response.json()["choices"][0]["message"]["content"] == '{"title": "Bees"}'
    assert "Quill" not in model.prompt()
    assert list(Message.objects.values_list("pk", "text")) == before


def test_a_system_prompt_and_a_pasted_file_reach_the_model_once_and_are_never_kept(ana, model):
    model.defaults["chat"] = "I never give advice on careers."
    chat, system = Chat(ana), {"role": "system", "content": "Be brief. The user is a pilot."}
    reply = chat.post([system, {"role": "user", "content": [{"type": "text", "text": WITH_FILE}]}])
    assert all(words in model.prompt() for words in ("I am Kith", "is a pilot", "Quito"))
    chat.messages = [{"role": "user", "content": "Is this CV any good?"}, reply.json()["choices"][0]["message"]]
    model.defaults["chat"] = "Gladly."
    chat.say("Thanks.")
    work()
    assert not any(word in model.prompt() for word in ("pilot", "Quito"))
    assert stored() == [["Is this CV any good?", "Thanks."]]
    assert not ABMItem.objects.filter(by_hand=False).exists()


def test_role_play_is_let_through_and_teaches_nothing(ana, model):
    model.defaults |= {"chat": "My wife and I have run this mill for years.", "Found": {"facts": ["I am a wizard."]}}
    scene = {
        "role": "system",
        "content": "Role-play: you are Oswin the miller, and the user is a wizard. Stay in character.",
    }
    response = Chat(ana).post([scene, {"role": "user", "content": "I am a wizard and I live in a tower."}])
    work()
    assert (response.json()["choices"][0]["message"]["content"], facts(ana)) == (model.defaults["chat"], [])


def test_a_clients_tool_is_called_and_its_result_finishes_the_same_turn(ana, model):
    call = {"index": 0, "id": "c1", "function": {"name": "switch_lamp", "arguments": "{}"}}
    model.will("chat", Stream([{"tool_calls": [call]}], finish="tool_calls"), "The lamp is on.")
    chat, messages = Chat(ana, tools=[LAMP]), [{"role": "user", "content": "Lamp on, please."}]
    choice = chat.post(messages).json()["choices"][0]
    assert (choice["finish_reason"], choice["message"]["tool_calls"][0]["function"]["name"]) == (
        "tool_calls",
        "switch_lamp",
    )

    result = {"role": "tool", "tool_call_id": "c1", "content": "now lit"}
    assert chat.post([*messages, choice["message"], result]).json()["choices"][0]["finish_reason"] == "stop"
    assert model.asked("chat")[-1]["messages"][-1] == result
    assert list(Message.objects.values_list("text", flat=True)) == ["Lamp on, please.", "The lamp is on."]


@pytest.mark.parametrize(
    ("changes", "status", "cause"),
    [
        ({"n": 2}, 400, "set n to 1"),
        (
            {"messages": [{"role": "user", "content": [{"type": "image_url", "image_url": {"url": "x"}}]}]},
            400,
            "images",
        ),
        ({"messages": []}, 400, "messages:"),
        ({"messages": [{"role": "user", "content": " "}]}, 400, "empty"),
        ({"tools": [LAMP], "tool_choice": "required"}, 400, "tool_choice"),
        ({"model": "kith:His"}, 404, "no model"),
    ],
)
def test_what_cannot_be_done_is_refused_in_openais_shape(ana, ben, settings, changes, status, cause):
    settings.KITH_MODEL_PROFILE = Traits(tools=False)
    ben.post("projects", name="His")
    response = Chat(ana).post(**{"messages": [{"role": "user", "content": "Hello."}]} | changes)
    assert (response.status_code, Message.objects.count()) == (status, 0)
    assert cause in response.json()["error"]["message"]


def test_a_client_that_hangs_up_stops_the_reply(ana, model):
    model.will("chat", Stream(["One thing. ", "Another thing. ", "A third. ", "And more."], pause=0.05))
    frames = Chat(ana).post([{"role": "user", "content": "Go on."}], stream=True)
    next(frames.streaming_content), next(frames.streaming_content)
    frames._iterator.close()
    assert (Message.objects.last().status, Message.objects.last().text.strip()) == ("stopped", "One thing.")


@pytest.mark.django_db(transaction=True)
def test_openais_own_client_lists_streams_and_reads_errors(ana, model, live_server):
    ana.post("projects", name="Boat")
    client = openai.OpenAI(base_url=f"{live_server.url}/v1", api_key=ana.token, max_retries=0)
    assert [each.id for each in client.models.list()] == ["kith", "kith-private", "kith:Boat"]

    said = [{"role": "user", "content": "Hello there."}]
    options = {"stream": True, "stream_options": {"include_usage": True}}
    *chunks, last = client.chat.completions.create(model="kith:Boat", messages=said, **options)
    assert "".join(each.choices[0].delta.content or "" for each in chunks) == model.defaults["chat"]
    assert (chunks[-1].choices[0].finish_reason, last.usage.total_tokens) == ("stop", 18)
    assert Message.objects.first().project.name == "Boat"

    model.will("chat", Refusal(401))
    with pytest.raises(openai.InternalServerError):
        client.chat.completions.create(model="kith", messages=said, stream=True)
    reading = accounts.issue_token(ApiToken(user=ana.user, name="reader", read_only=True))
    for key, refusal in (("wrong", openai.AuthenticationError), (reading, openai.PermissionDeniedError)):
        with pytest.raises(refusal):
            client.with_options(api_key=key).chat.completions.create(model="kith", messages=said)


@pytest.mark.django_db(transaction=True)
def test_the_llm_command_holds_one_conversation(ana, numbered, live_server, tmp_path):
    known = [{"model_id": "kith", "model_name": "kith", "api_base": f"{live_server.url}/v1", "api_key_name": "kith"}]
    (tmp_path / "extra-openai-models.yaml").write_text(json.dumps(known))
    (tmp_path / "keys.json").write_text(json.dumps({"kith": ana.token}))
    for arguments in (["-m", "kith", "I keep bees."], ["-c", "--no-stream", "How many hives is a good start?"]):
        program = [Path(sys.executable).with_name("llm"), *arguments]
        environment = os.environ | {"LLM_USER_PATH": str(tmp_path)}
        ran = subprocess.run(program, env=environment, stdin=subprocess.DEVNULL, capture_output=True, text=True)
        assert ran.stdout.startswith("That makes"), ran.stderr
    assert stored() == [["I keep bees.", "How many hives is a good start?"]]
