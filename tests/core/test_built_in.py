import stat
from types import SimpleNamespace

import pytest

from config import environment
from core.inference import built_in, machine, runtime
from engines.errors import KithError
from engines.local_model import header, speed, weights
from engines.local_model.catalogue import DEFAULT, LARGER, SMALLER
from ops import preparation

PAGE = "/setup/built-in/"


@pytest.fixture
def home(ana, settings, tmp_path):
    """No model is named in the environment, and the cache holds the encoders and no language model."""
    cache = tmp_path / "cache"
    cache.mkdir()
    for name in ("embedding", "judge"):
        (cache / name).symlink_to(settings.KITH_CACHE / name)
    settings.OPENAI_BASE_URL = settings.OPENAI_MODEL = ""
    settings.KITH_HOME, settings.KITH_CACHE = tmp_path / "home", cache
    return settings.KITH_HOME


@pytest.fixture
def download(settings):
    def download(name, cache=None):
        path = weights.locate(name, settings.KITH_CACHE)
        path.parent.mkdir(exist_ok=True)
        path.touch()

    return download


@pytest.fixture
def earlier_home(home, download):
    environment.secret_key(home)
    environment.begin_home(home)
    download(SMALLER.name)


@pytest.fixture
def slow_machine(monkeypatch):
    server = SimpleNamespace(endpoint=lambda: None, weights=None)
    monkeypatch.setattr(runtime, "model_server", lambda: server)
    monkeypatch.setattr(runtime, "is_ready", lambda: True)
    monkeypatch.setattr(header, "read", lambda path: header.Header(3_000_000_000, 4096, "", DEFAULT.size, 1))
    monkeypatch.setattr(speed, "measure", lambda endpoint, size: speed.Speed(7, 3, size))


def test_a_new_home_gets_the_default_and_keeps_it(home):
    for _ in range(2):
        environment.begin_home(home)
        environment.secret_key(home)

    assert (built_in.name(), built_in.is_from_earlier_release()) == (DEFAULT.name, False)
    assert stat.S_IMODE(home.stat().st_mode) == 0o700


def test_an_earlier_home_keeps_its_model_and_its_owner_is_asked_once(ana, ben, earlier_home):
    assert built_in.name() == SMALLER.name
    assert DEFAULT.title in ana.browser.get("/projects/").text
    assert DEFAULT.title not in ben.browser.get("/projects/").text

    ana.browser.post(PAGE, {"model": SMALLER.name})
    assert built_in.name() == SMALLER.name
    assert DEFAULT.title not in ana.browser.get("/projects/").text


def test_the_old_model_answers_until_the_chosen_one_has_been_fetched(ana, earlier_home, download, monkeypatch):
    ana.browser.post(PAGE, {"model": DEFAULT.name})
    assert (built_in.name(), built_in.awaited()) == (SMALLER.name, DEFAULT.name)
    assert "on its way" in ana.browser.get(PAGE).text

    monkeypatch.setattr(weights, "prepare", download)
    preparation._fit_model_to_machine()
    assert (built_in.name(), built_in.awaited()) == (DEFAULT.name, "")


def test_the_setting_wins_and_cannot_be_changed_on_the_page(ana, earlier_home, settings):
    settings.KITH_LOCAL_MODEL = "some/model"

    assert "change that setting" in ana.browser.post(PAGE, {"model": LARGER.name}).text
    assert (built_in.name(), built_in.is_from_earlier_release()) == ("some/model", False)


def test_only_the_owner_chooses_and_only_from_the_list(ana, ben, earlier_home):
    assert ben.browser.post(PAGE, {"model": DEFAULT.name}).status_code == 403
    assert "not on offer" in ana.browser.post(PAGE, {"model": "some/model"}).text
    assert built_in.is_from_earlier_release()


def test_the_machine_is_measured_once_and_a_slow_one_is_offered_the_smaller_model(ana, home, slow_machine, capsys):
    environment.begin_home(home)
    for _ in range(2):
        preparation._fit_model_to_machine()

    advice = f"begins a reply in about 9.0 seconds and ends it in about 20.0. {SMALLER.title} would suit it better."
    assert capsys.readouterr().err.count(advice) == 1
    assert advice in ana.browser.get(PAGE).text
    ana.browser.post(PAGE, {"measure": ""})
    assert machine.speed() is None


@pytest.mark.parametrize("content", ["", "[]", '{"model": 3}'])
def test_a_damaged_choice_gets_a_sentence(earlier_home, home, content):
    (home / "built_in.json").write_text(content)

    with pytest.raises(KithError, match="is damaged, so delete it"):
        built_in.name()
