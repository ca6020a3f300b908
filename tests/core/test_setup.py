import json
import stat

import pytest
from django.utils import timezone

from core.background import jobs
from core.inference import llm, model_choice
from core.models import Job
from tests import providers
from tests.scripted import Refusal, Stream


def send(person, action, **fields):
    return person.browser.post("/setup/", {"action": action, **fields})


def test_only_the_owner_chooses_the_model(ana, ben, model, unset):
    assert "small model" in ana.browser.get("/setup/").text
    assert send(ben, "save", base_url=model.url).status_code == 403


def test_the_test_button_tries_the_servers_first_model_and_saves_nothing(ana, model, unset):
    assert "It works" in send(ana, "test", base_url=model.url).text
    assert (model.requests[-1]["model"], model_choice.chosen()) == ("scripted", None)


def test_a_saved_choice_is_private_keeps_its_key_and_can_be_undone(ana, model, unset, tmp_path):
    send(ana, "save", base_url=f"{model.url}/", model="one", api_key="sesame")
    send(ana, "save", base_url=model.url, model="two")
    ana.say("hello")

    assert (model.requests[-1]["model"], model_choice.chosen().api_key) == ("two", "sesame")
    assert "sesame" not in ana.browser.get("/setup/").text
    assert stat.S_IMODE((tmp_path / "model.json").stat().st_mode) == 0o600
    send(ana, "built-in")
    assert model_choice.chosen() is None


def test_a_saved_key_is_not_sent_to_another_address(ana, model, unset):
    send(ana, "save", base_url=model.url, model="one", api_key="sesame")
    send(ana, "save", base_url=f"{model.url}/other", model="one")

    assert model_choice.chosen().api_key == ""


def test_a_server_that_refuses_is_explained_and_not_saved(ana, model, unset):
    model.will("chat", Refusal(401))

    assert "refused the API key" in send(ana, "save", base_url=model.url, model="one").text
    assert model_choice.chosen() is None


@pytest.mark.parametrize(
    "url", ["", "localhost:11434", "ftp://localhost", "http://localhost:x", "http://localhost/\tv1"]
)
def test_a_malformed_address_is_refused(ana, unset, url):
    assert send(ana, "save", base_url=url).context["form"].errors


def test_the_environments_model_cannot_be_changed_on_the_page(ana, model):
    assert "OPENAI_" in send(ana, "built-in").text


def test_a_stray_key_alone_changes_nothing(unset, settings):
    settings.OPENAI_API_KEY = "stray"

    assert model_choice.chosen() is None


def test_choosing_a_model_resumes_the_work_that_waited_for_one(ana, ben, model, unset):
    jobs.enqueue("facts", ben.user, [1])
    Job.objects.update(error="It is down.", run_at="2200-01-01T00:00:00Z")
    send(ana, "save", base_url=model.url, model="one")

    assert Job.objects.get().run_at <= timezone.now()


def test_running_servers_are_found_and_their_chat_models_listed(ana, model, other_model, unset, settings):
    providers.ollama(model, "qwen3:8b", billions=8.2)
    model.pages["/api/tags"]["models"].insert(0, providers.CLOUD_TAG)
    providers.lm_studio(other_model, "gemma-3-4b-it")
    settings.KITH_MODEL_SERVERS = [model.root, other_model.root]
    servers = ana.browser.get("/setup/").context["servers"]

    assert [(found.server, found.base_url) for found in servers] == [
        ("Ollama", model.url),
        ("LM Studio", other_model.url),
    ]
    assert [offer.label for offer in servers[0].offers] == [
        "qwen3:8b (8.2B)",
        "gpt-oss:120b-cloud (runs on ollama.com)",
    ]
    assert [offer.model for offer in servers[1].offers] == ["gemma-3-4b-it"]
    assert model.requests == []


def test_a_stopped_server_or_another_program_is_not_offered(ana, model, other_model, unset, settings):
    other_model.close()
    settings.KITH_MODEL_SERVERS = [model.root, other_model.root]

    assert ana.browser.get("/setup/").context["servers"] == []


def test_the_page_says_what_the_chosen_model_can_do(ana, model, unset):
    providers.ollama(model, "qwen3:8b", billions=8.2, context=32768, capabilities=["tools", "thinking"])
    page = ana.browser.get(send(ana, "save", base_url=model.url, model="qwen3:8b").url).text

    for words in ("qwen3:8b on this machine (Ollama)", "32,768 tokens", "look up memories", "Switched off", "Free"):
        assert words in page


def test_what_the_trial_finds_is_kept_for_every_process(ana, model, unset):
    model.defaults["chat"] = lambda body: providers.OPENROUTER_NO_TOOLS if "tools" in body else "Hello."
    send(ana, "save", base_url=model.url, model="one")

    assert not llm.profile().tools


def test_an_address_without_its_v1_works(ana, model, unset):
    send(ana, "save", base_url=model.root)

    assert (ana.say("hello").text, model.requests[-1]["model"]) == (model.defaults["chat"], "scripted")


def test_an_address_with_no_model_server_says_what_to_type(ana, model, unset):
    assert "most end in /v1" in send(ana, "save", base_url=f"{model.root}/dashboard").text


def test_a_choice_saved_by_the_first_release_still_opens(ana, model, unset, tmp_path):
    (tmp_path / "model.json").write_text(json.dumps({"base_url": model.url, "model": "one", "api_key": "sesame"}))

    assert ana.say("hello").text
    assert (llm.profile().context, llm.profile().costs_money, llm.background_profile().model) == (16384, True, "one")


def test_background_work_can_be_given_a_model_of_its_own_and_lose_it_again(ana, model, other_model, unset):
    send(ana, "save", base_url=model.url, model="one")
    send(ana, "save-background", base_url=other_model.url, model="two")
    assert (llm.profile().model, llm.background_profile().model) == ("one", "two")

    send(ana, "built-in-background")
    assert (model_choice.uses_built_in(), llm.is_built_in()) == (True, False)

    send(ana, "same-background")
    assert (model_choice.uses_built_in(), llm.background_profile().model) == (False, "one")


@pytest.mark.parametrize(("tokens_read", "is_taken"), [(12, False), (50, True)])
def test_a_model_whose_instructions_ollama_would_drop_is_not_taken(ana, model, unset, tokens_read, is_taken):
    providers.ollama(model, "imported")
    model.pages["/api/show"]["template"] = "{{ .Prompt }}"
    model.will("chat", Stream(["Hello."], usage={"prompt_tokens": tokens_read, "completion_tokens": 2}))
    page = send(ana, "save", base_url=model.url, model="imported").text

    assert (model_choice.chosen() is not None, "no chat template" in page) == (is_taken, not is_taken)
