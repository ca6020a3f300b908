import os
import socket

import pytest

from core.access import accounts, consent
from core.background import jobs
from core.inference import model_choice, model_profiles
from core.models import Job, User
from engines.judge import Judge
from engines.llm.errors import UnavailableError
from tests import providers
from tests.curating import submit
from tests.learning import claim, facts, give, teach
from tests.people import command, work

HOST = "models.test"


@pytest.fixture
def move_model(model, settings, monkeypatch):
    """Gives the scripted server another machine's name, which leads to loopback all the same."""
    resolve = socket.getaddrinfo
    monkeypatch.setattr(socket, "getaddrinfo", lambda host, *rest, **more: resolve("127.0.0.1", *rest, **more))
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    return lambda host=HOST: setattr(settings, "OPENAI_BASE_URL", model.url.replace("127.0.0.1", host))


@pytest.mark.parametrize(
    ("setting", "choice", "learns"),
    [(None, None, False), (None, True, True), (True, None, True), (True, False, False), (False, True, False)],
)
def test_facts_follow_the_installations_setting_and_the_persons_choice(ana, model, settings, setting, choice, learns):
    settings.UCM_ENABLED = setting
    ana.set(facts=choice)
    teach(ana, model, "I'm a dentist.")
    ana.say("Remember that I keep bees.")

    assert bool(model.asked("Found")) is learns
    assert ("You have saved that." in model.prompt()) is learns
    assert ana.api("get", "facts").status_code == (200 if learns else 403)


def test_switching_facts_off_stops_what_was_still_to_be_learned(ana, model):
    ana.say("I'm a dentist.")
    submit(ana, ana.user.profile, facts="false")
    work()

    assert model.asked("Found") == []


def test_a_newcomer_is_asked_first_and_the_browsers_zone_is_taken_once(db, client):
    client.force_login(accounts.add_account("cy"))
    assert client.get("/new/").url == "/welcome/"
    assert "this machine" in client.get("/welcome/").text

    client.post("/welcome/", {"facts": "on", "recall": "on", "time_zone": "Asia/Tokyo", "host": ""})
    client.post("/welcome/", {"facts": "on", "time_zone": "Europe/Rome", "host": ""})
    profile = User.objects.get().profile
    assert (profile.learns_facts, profile.recall, profile.time_zone) == (True, False, "Asia/Tokyo")
    assert client.get("/new/").status_code == 200


def test_the_welcome_page_cannot_switch_on_what_is_off_for_everyone(ana, settings):
    settings.UCM_ENABLED = False
    ana.set(facts=None)
    ana.browser.post("/welcome/", {"facts": "on", "host": ""})

    assert ana.user.profile.facts is None


def test_nothing_stored_goes_to_a_new_host_until_it_is_agreed_to(ana, model, move_model, either_size):
    give(ana, "My name is Zuleika.")
    ana.say("I keep bees.", "one")
    move_model()
    model.requests.clear()
    ana.say("I'm a dentist. Who am I?", "one")
    list(jobs.finish(Job.objects.all()))

    [request] = model.requests
    assert request["messages"] == [{"role": "user", "content": "I'm a dentist. Who am I?"}]
    assert "tools" not in request
    assert ana.browser.get("/new/").url == "/welcome/"
    assert HOST in ana.browser.get("/welcome/").text

    model.defaults["Found"] = {"facts": ["I keep bees."]}
    ana.browser.post("/welcome/", {"facts": "on", "host": HOST})
    jobs.drain()
    assert "I keep bees." in facts(ana)


def test_the_guard_sends_no_claim_to_a_host_that_was_not_agreed_to(ana, model, move_model, monkeypatch, either_size):
    claim(ana, "I never bring up your divorce.", "POLICY")
    monkeypatch.setattr(Judge, "contradicts", lambda *_: 1.0)
    move_model()

    assert ana.say("hello").text.startswith("Actually, ")
    assert [request["messages"] for request in model.requests] == [[{"role": "user", "content": "hello"}]]


def test_an_agreement_counts_for_one_person_and_the_host_that_the_page_named(ana, ben, move_model):
    move_model()
    ana.browser.post("/welcome/", {"host": HOST})
    ben.browser.post("/welcome/", {"host": ""})
    assert [consent.may_share(each.user.profile) for each in (ana, ben)] == [True, False]

    move_model("other.test")
    assert consent.must_be_asked(ana.user.profile)


def test_declining_by_command_agrees_to_no_host(ana, move_model):
    move_model()

    assert command("users", "consent", "ana", "--decline") == {"success": True, "facts": False, "host": None}
    assert not consent.may_share(ana.user.profile)
    assert command("users", "consent", "ana") == {"success": True, "facts": True, "host": HOST}
    assert consent.may_share(ana.user.profile)


@pytest.mark.parametrize("name", ["gpt-oss:120b-cloud", "gemma4:cloud"])
def test_a_cloud_model_counts_as_another_host_even_while_ollama_is_down(ana, model, settings, name):
    settings.OPENAI_MODEL = name
    model.close()

    assert (model_choice.remote_host(), consent.may_share(ana.user.profile)) == ("ollama.com", False)


def test_a_model_that_becomes_a_copy_of_a_cloud_model_is_sent_nothing_stored(ana, model, settings, monkeypatch):
    give(ana, "My name is Zuleika.")
    providers.ollama(model, settings.OPENAI_MODEL)
    model.pages["/api/show"]["remote_host"] = "https://ollama.com:443"
    monkeypatch.setattr(model_profiles, "OWN_SERVER_SECONDS", 0)

    with pytest.raises(UnavailableError, match=r"now runs on ollama\.com"):
        ana.say("Who am I?")
    assert model.requests == []
    assert "ollama.com" in ana.browser.get("/new/", follow=True).text


def test_an_agreement_covers_the_host_that_chats_and_the_one_that_learns(ana, model, settings, move_model):
    move_model()
    consent.agree(ana.user)
    settings.KITH_BACKGROUND_BASE_URL = model.url.replace("127.0.0.1", "learner.test")
    assert not consent.may_share(ana.user.profile)

    ana.browser.post("/welcome/", {"host": ana.browser.get("/welcome/").context["host"]})
    assert (consent.may_share(ana.user.profile), ana.user.profile.agreed_host) == (True, f"learner.test and {HOST}")

    settings.KITH_BACKGROUND_BASE_URL = ""
    assert consent.may_share(ana.user.profile)


def test_nothing_is_read_ahead_on_a_host_that_was_not_agreed_to(ana, model, settings, move_model):
    providers.ollama(model, settings.OPENAI_MODEL)
    move_model()
    jobs.enqueue("warm", ana.user, [ana.user.pk])
    work()
    assert model.requests == []

    consent.agree(ana.user)
    jobs.enqueue("warm", ana.user, [ana.user.pk])
    work()
    assert [request["max_tokens"] for request in model.requests] == [1]
