"""A model's profile, where it comes from, and what follows from it."""

import pytest
import time_machine
from django.conf import settings as current
from django.utils import timezone
from pydantic import ValidationError

from config.environment import Environment
from core.background import jobs
from core.inference import llm, model_profiles
from core.models import Job, ModelCall
from core.talk.conversations import QUIET_AFTER
from engines.llm.profile import Server, Thinking, parse_traits
from engines.llm.sizes import parameters_in
from engines.local_model import header
from tests import providers
from tests.learning import facts, give, teach
from tests.people import command, work


@pytest.fixture
def name(model):
    return current.OPENAI_MODEL


@pytest.fixture
def in_ollama(model, name):
    providers.ollama(model, name)


@pytest.mark.parametrize(("billions", "needs_help"), [(1.2, True), (30.5, False)])
def test_a_model_in_ollama_is_helped_by_its_size(model, name, billions, needs_help):
    providers.ollama(model, name, billions)

    assert (llm.profile().needs_help, llm.profile().offers_tools) == (needs_help, not needs_help)


@pytest.mark.parametrize(("billions", "needs_help"), [(3, True), (30, False)])
def test_so_is_a_gguf_file_that_kith_serves(unset, settings, tmp_path, monkeypatch, billions, needs_help):
    (tmp_path / "model.gguf").touch()
    settings.KITH_LOCAL_MODEL = str(tmp_path / "model.gguf")
    template = "{% if tools or enable_thinking %}{{ raise_exception('No.') }}{% endif %}"
    monkeypatch.setattr(header, "read", lambda path: header.Header(billions * 10**9, 16384, template, 0, 1))
    profile = llm.profile()

    assert (profile.needs_help, profile.offers_tools) == (needs_help, not needs_help)
    assert (profile.context, profile.memory_tokens) == ((4096, 110) if needs_help else (16384, 700))
    assert (profile.thinking, profile.late_system) == (Thinking.SWITCHABLE, False)


def test_a_dummy_key_does_not_make_ollama_a_paid_host(model, name, settings):
    providers.ollama(model, name)
    settings.OPENAI_API_KEY = "ollama"
    profile = llm.profile()

    assert (profile.context, profile.costs_money, profile.reply_tokens) == (4096, False, 1024)


def test_ollamas_context_is_learned_once_it_has_loaded_the_model_and_then_kept(ana, model, name, monkeypatch):
    monkeypatch.setattr(model_profiles, "OWN_SERVER_SECONDS", 0)
    providers.ollama(model, name, context=32768)
    loaded, contexts = model.pages["/api/ps"], []
    for running in ({"models": []}, loaded, {"models": []}):
        model.pages["/api/ps"] = running
        ana.say("hello")
        contexts.append(llm.profile().context)

    assert contexts == [4096, 32768, 32768]


@pytest.mark.parametrize(
    ("describe", "server", "context", "needs_help", "tools"),
    [
        (lambda model, name: providers.llama_cpp(model, 14), Server.LLAMA_CPP, 16384, False, False),
        (lambda model, name: providers.lm_studio(model, name), Server.LM_STUDIO, 8192, True, True),
        (lambda model, name: providers.vllm(model, name, 6000), Server.VLLM, 6000, True, True),
        (lambda model, name: providers.openrouter(model, name, ["seed"]), Server.OTHER, 200000, True, False),
    ],
)
def test_each_server_is_read_in_its_own_way(model, unset, settings, describe, server, context, needs_help, tools):
    settings.OPENAI_BASE_URL, settings.OPENAI_MODEL = model.url, "gemma-3-4b-it"
    describe(model, settings.OPENAI_MODEL)
    profile = llm.profile()

    assert (profile.server, profile.context, profile.needs_help, profile.tools) == (server, context, needs_help, tools)


@pytest.mark.parametrize(
    ("model_name", "millions"),
    [
        ("qwen3:1.7b", 1700),
        ("Qwen3-30B-A3B", 30_000),
        ("mixtral:8x7b", 56_000),
        ("gemma-3n-e4b", 4000),
        ("SmolLM2-135M-Instruct", 135),
        ("qwen-turbo-1m", 0),
        ("gpt-4o-mini-4bit", 0),
    ],
)
def test_a_size_is_read_from_a_name(model_name, millions):
    assert (parameters_in(model_name) or 0) == millions * 10**6


def test_the_owner_overrules_the_server(model, name, settings):
    providers.ollama(model, name, billions=1)
    settings.KITH_MODEL_PROFILE = parse_traits("needs_help=false, late_system=true, remote_host=gpu.test")
    settings.KITH_MODEL_CONTEXT = 9000
    profile = llm.profile()

    assert (profile.needs_help, profile.late_system, profile.remote_host, profile.context) == (
        False,
        True,
        "gpu.test",
        9000,
    )


@pytest.mark.parametrize(
    "setting",
    [
        *({"kith_model_profile": text} for text in ("tools", "tools=maybe", "wings=2", "context=5", "remote_host=")),
        {"kith_background_model": "qwen3:8b"},
        {"kith_model_servers": "localhost:11434"},
    ],
)
def test_a_malformed_model_setting_is_refused_by_name(setting):
    with pytest.raises(ValidationError) as raised:
        Environment(**setting)
    assert [error["loc"][0] for error in raised.value.errors()] == list(setting)


def test_a_damaged_profile_is_found_out_again(model, name, settings, tmp_path):
    settings.KITH_HOME = tmp_path
    providers.vllm(model, name, 6000)
    llm.profile()
    [stored] = (tmp_path / "profiles").iterdir()
    stored.write_text("{")

    assert llm.profile().context == 6000


def test_doctor_tries_a_turns_request_and_prints_both_profiles(db, model, other_model, settings):
    model.defaults["chat"] = lambda body: providers.OPENROUTER_NO_TOOLS if "tools" in body else "Hello."
    providers.ollama(other_model, "llama3.2:1b", billions=1.2)
    settings.KITH_BACKGROUND_BASE_URL = other_model.url
    checks = {check["name"]: check["detail"] for check in command("doctor")["checks"]}

    assert "Tools: not supported." in checks["models"]
    assert checks["learner"].startswith(
        "llama3.2:1b on this machine (Ollama) answers.\nSize: 1.2B parameters; as a small"
    )


def test_a_paid_model_chats_while_a_free_one_learns(ana, model, other_model, settings):
    settings.OPENAI_API_KEY, settings.KITH_DAILY_BACKGROUND_CALLS = "paid", 0
    providers.ollama(other_model, "qwen3:8b")
    settings.KITH_BACKGROUND_BASE_URL, settings.KITH_BACKGROUND_API_KEY = other_model.url, "ollama"
    teach(ana, other_model, "I'm a dentist.")

    assert facts(ana) == ["I'm a dentist."]
    assert (len(model.requests), other_model.asked("chat")) == (1, [])
    assert set(ModelCall.objects.values_list("background", "paid")) == {(False, True), (True, False)}


@pytest.mark.parametrize(
    ("refusal", "words"),
    [
        (providers.ANTHROPIC_NO_CREDIT, "no credit left"),
        (providers.OPENAI_NO_CREDIT, "no credit left"),
        (providers.GEMINI_BAD_KEY, "refused the API key"),
    ],
)
def test_a_fault_of_the_account_is_told_to_the_owner_and_learning_waits_for_it(ana, ben, model, refusal, words):
    model.defaults["Found"] = refusal
    ben.say("I'm a dentist.")
    for _ in range(jobs.MAX_ATTEMPTS + 1):
        list(jobs.finish(Job.objects.filter(kind="facts")))
    assert not Job.objects.filter(parked=True).exists()
    assert [words in each.browser.get("/status/").text for each in (ana, ben)] == [True, False]

    model.defaults["Found"] = {"facts": ["I'm a dentist."]}
    work()
    assert (facts(ben), words in ana.browser.get("/status/").text) == (["I'm a dentist."], False)


def test_ollama_learns_only_once_the_conversation_pauses(in_ollama, ana, model):
    with time_machine.travel(timezone.now(), tick=False) as clock:
        for text in ("I'm a dentist.", "I keep bees."):
            ana.say(text, "one")
            clock.shift(QUIET_AFTER * 0.6)
            jobs.drain()
        assert model.asked("Found") == []

        clock.shift(QUIET_AFTER * 0.6)
        jobs.drain()
    assert len(model.asked("Found")) == 2


def test_a_job_that_meets_a_turn_in_ollama_is_put_off_and_not_started_again(in_ollama, ana, model):
    ana.say("I'm a dentist.")
    with llm.speaking():
        [job] = jobs.finish(Job.objects.filter(kind="facts"))

    assert ("pause" in job.error, job.attempts, model.asked("Found")) == (True, 0, [])


def test_ollama_reads_the_conversation_again_once_learning_has_pushed_it_out(in_ollama, ana, model):
    teach(ana, model, "I'm a dentist.", reply="How long for?")

    assert [body for body in model.requests if body["max_tokens"] == 1] == [model.requests[-1]]
    assert "How long for?" in model.prompt()


@pytest.mark.usefixtures("either_size")
class TestWithAModelOfEitherSize:
    def test_a_fact_is_learned_and_recalled_in_another_conversation(self, ana, model):
        teach(ana, model, "My dog is called Miso.")
        ana.say("What is my dog called?", "another")

        assert "Miso" in model.prompt()

    def test_one_persons_memory_never_reaches_anothers_prompt(self, ana, ben, model):
        teach(ana, model, "My dog is called Miso.")
        ben.say("What is my dog called?")

        assert "Miso" not in model.prompt()

    def test_a_forgotten_fact_leaves_the_prompt(self, ana, model):
        give(ana, "My dog is called Miso.")
        ana.say("What is my dog called?", "one")
        assert "Miso" in model.prompt()

        ana.api("delete", f"facts/{ana.get('facts')['facts'][0]['id']}")
        ana.say("What is my dog called?", "one")
        assert "Miso" not in model.prompt()

    def test_a_strict_template_gets_every_memory_and_no_late_system_message(self, ana, model, settings):
        settings.KITH_MODEL_PROFILE = settings.KITH_MODEL_PROFILE.updated(parse_traits("late_system=false"))
        give(ana, "My dog is called Miso.")
        ana.say("I took my dog to the vet.")

        assert [each["role"] for each in model.requests[-1]["messages"]].count("system") == 1
        assert "Miso" in model.prompt()
