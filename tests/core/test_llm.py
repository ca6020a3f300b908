import threading
from types import SimpleNamespace

import pytest

from core.inference import llm, runtime
from core.models import Message, ModelCall
from engines.llm.endpoint import Endpoint
from engines.llm.request import Request, count_tokens, turn
from tests.learning import facts, teach
from tests.scripted import Refusal, Stream
from ucm.extraction import Found


@pytest.fixture
def built_in(model, settings, monkeypatch):
    """The scripted server in the place of the one that Kith runs itself."""
    endpoint = Endpoint(model.url, settings.OPENAI_MODEL)
    settings.OPENAI_BASE_URL = settings.OPENAI_MODEL = ""
    settings.KITH_LOCAL_MODEL = "nobody/not-in-the-cache"
    monkeypatch.setattr(runtime, "model_server", lambda: SimpleNamespace(endpoint=lambda: endpoint))
    monkeypatch.setattr(runtime, "is_ready", lambda: False)


def test_a_background_call_gives_way_to_someone_who_speaks_and_then_starts_again(ana, model, built_in, monkeypatch):
    spoke = iter([True])
    monkeypatch.setattr(llm, "is_held", lambda lock: next(spoke, False))
    model.will("Found", Stream(["{", threading.Event()]), {"facts": ["a"]})

    assert llm.ask(ana.user, "trial", Request([turn("user", "hello")]), Found).facts == ["a"]
    assert [call.outcome for call in ModelCall.objects.order_by("pk")] == ["cancelled", "ok"]


def test_the_built_in_model_gets_no_tools_and_a_fact_it_overlooks_is_still_kept(ana, model, built_in):
    teach(ana, model, "I'm a dentist and my dog is called Biscuit.", "I'm a dentist.")

    assert facts(ana) == ["I'm a dentist.", "My dog is called Biscuit."]
    assert "tools" not in model.asked("chat")[0]


def test_a_long_conversation_fits_a_small_context(ana, model, settings, either_size):
    settings.KITH_MODEL_CONTEXT = 2048
    for n in range(4):
        ana.say(f"Part {n}. " + "And so it went on. " * 400, "one")

    for request in model.asked("chat"):
        assert sum(count_tokens(each["content"]) for each in request["messages"]) + request["max_tokens"] <= 2048


def test_when_the_model_fails_the_message_is_kept_and_asking_again_works(ana, model, either_size):
    model.will("chat", Refusal(503), "Hello.")
    failed = ana.api("post", "persona_chat", {"message": "hello", "requestId": "a"})
    assert (failed.status_code, "try again" in failed.json()["error"]) == (503, True)

    assert ana.post("persona_chat", message="hello", requestId="a")["response"] == "Hello."
    assert [message.text for message in Message.objects.all()] == ["hello", "Hello."]
