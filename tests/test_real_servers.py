"""Kith against Ollama and llama.cpp themselves. The model is too small to be right, so only the wire is judged."""

from concurrent.futures import ThreadPoolExecutor
from typing import Literal

import pytest
from pydantic import BaseModel

from core.inference import llm, runtime
from core.models import ModelCall
from engines.llm import trial
from engines.llm.client import Client
from engines.llm.endpoint import Endpoint
from engines.llm.errors import UnavailableError
from engines.llm.profile import Server
from engines.llm.request import Request, turn
from engines.local_model.server import ModelServer
from tests import providers, real_servers
from tests.learning import give

# These refuse what Qwen's and Mistral's own templates refuse, and in their words.
SYSTEM_FIRST = """{% for m in messages %}{% if m.role == 'system' and not loop.first %}
{{- raise_exception('System message must be at the beginning.') }}{% endif %}{% endfor %}"""
BY_TURNS = """{% for m in (messages[1:] if messages[0].role == 'system' else messages) %}
{%- if m.role != ('user' if loop.index0 % 2 == 0 else 'assistant') %}
{{- raise_exception('After the optional system message, conversation roles must alternate') }}{% endif %}{% endfor %}"""


class Choice(BaseModel):
    drink: Literal["tea", "coffee"]


@pytest.fixture(scope="module")
def ollama(tmp_path_factory):
    with real_servers.ollama(tmp_path_factory.mktemp("ollama")) as address:
        yield address


def test_ollama_is_found_tried_and_talked_to(ana, unset, settings, ollama):
    settings.KITH_MODEL_SERVERS = [ollama]
    [found] = ana.browser.get("/setup/").context["servers"]
    assert [offer.label for offer in found.offers] == ["tiny:latest (135M)"]

    choice = {"action": "save", "base_url": found.base_url, "model": "tiny:latest", "api_key": "dummy"}
    assert ana.browser.post("/setup/", choice).status_code == 302
    profile = llm.profile()
    assert (profile.server, profile.needs_help, profile.tools) == (Server.OLLAMA, True, False)
    assert (profile.structured_answers, profile.costs_money, profile.remote_host) == (True, False, "")
    assert 4096 <= profile.context <= 8192  # Ollama gives more to a machine with a large GPU.

    assert ana.say("Hello! How are you?").text
    assert ModelCall.objects.filter(purpose="chat", outcome="ok", prompt_tokens__gt=0).exists()


def test_ollama_gives_a_structured_answer_at_an_address_without_its_v1(ana, unset, settings, ollama):
    settings.OPENAI_BASE_URL, settings.OPENAI_MODEL = ollama, "tiny"

    assert llm.ask(ana.user, "trial", Request([turn("user", "Tea or coffee?")], 40), Choice).drink in ("tea", "coffee")


def test_ollama_refuses_tools_for_this_model_and_the_reply_comes_without_them(ollama):
    client = Client(Endpoint(f"{ollama}/v1", "tiny"))

    assert client.complete(Request([turn("user", "Hello!")], 12, tools=[trial.RECALL])).text
    assert not client.dialect.tools


def test_a_model_that_ollama_does_not_have_is_named(ollama):
    with pytest.raises(UnavailableError, match="has no model “absent”"):
        Client(Endpoint(f"{ollama}/v1", "absent")).complete(Request([turn("user", "Hello!")]))


@pytest.mark.parametrize("check", [SYSTEM_FIRST, BY_TURNS], ids=["as Qwen's", "as Mistral's"])
def test_a_template_that_refuses_a_late_system_message_works(ana, unset, settings, check):
    with real_servers.llama_cpp(check + providers.CHATML) as address:
        unprepared = Client(Endpoint(address, ""))
        assert unprepared.complete(Request(trial.CONVERSATION, 8)).text
        assert not unprepared.dialect.late_system

        settings.OPENAI_BASE_URL = address
        assert (llm.profile().server, llm.profile().needs_help, llm.profile().late_system) == (
            Server.LLAMA_CPP,
            True,
            False,
        )
        give(ana, "My dog is called Miso.")
        assert ana.say("I took my dog to the vet.").text


def test_a_call_to_the_built_in_model_never_goes_on_from_another_persons_prompt(ana, ben, unset, monkeypatch, tmp_path):
    built_in = ModelServer(tmp_path, real_servers.tiny_weights())
    built_in.join()
    monkeypatch.setattr(runtime, "model_server", lambda: built_in)
    hers = Request([turn("user", "Count from 1 to 60, with commas: 1, 2, 3, 4, 5, 6, 7, 8, 9, 10,")], 60, 0)
    his = Request([turn("user", "My secret is that I keep a zebra in the garage. " * 12)], 2, 0)
    her_model, his_model = (llm.aside(person.user, lambda: False) for person in (ana, ben))
    his_model.record = lambda usage: None  # Its thread does not see this test's accounts.
    try:
        his_model.complete(his)
        her_model.complete(hers)  # From here on, her prompt comes from the cache.
        undisturbed = her_model.complete(hers).text
        pieces = her_model.stream(hers)
        first = next(pieces)
        with ThreadPoolExecutor() as pool:
            his_call = pool.submit(his_model.complete, his)
            written = first + "".join(pieces)
            his_call.result()
    finally:
        built_in.leave()
    assert written == undisturbed
