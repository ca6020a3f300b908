import stat

import pytest
from django.utils import timezone

from core import jobs, model_choice
from core.models import Job
from tests.scripted import Refusal


@pytest.fixture
def unset(model, settings, tmp_path):
    """No model is named in the environment."""
    settings.OPENAI_BASE_URL = settings.OPENAI_MODEL = ""
    settings.KITH_HOME = tmp_path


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
