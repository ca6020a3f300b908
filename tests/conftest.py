import os

import pytest

from core.inference import runtime
from core.search import snapshots
from engines.llm.profile import Traits
from tests import watch
from tests.people import Person
from tests.scripted import ScriptedModel


@pytest.fixture(scope="session", autouse=True)
def encoders():
    runtime.prepare_encoders()


@pytest.fixture(autouse=True)
def model(settings):
    """The language model of every test, so that none can reach a real one by accident."""
    server = ScriptedModel()
    settings.OPENAI_BASE_URL, settings.OPENAI_MODEL = server.url, f"scripted-{os.urandom(4).hex()}"
    yield server
    server.close()
    snapshots._snapshots.clear()  # Rolling back a test also takes back the revisions that they were read at.


@pytest.fixture(params=["small", "large"])
def either_size(request, settings):
    """Runs a test twice: with a model that needs help, and with one that does not."""
    settings.KITH_MODEL_PROFILE = Traits(needs_help=request.param == "small")


@pytest.fixture
def other_model():
    server = ScriptedModel()
    yield server
    server.close()


@pytest.fixture
def unset(model, settings, tmp_path):
    """No model is named in the environment, and none has been chosen."""
    settings.OPENAI_BASE_URL = settings.OPENAI_MODEL = ""
    settings.KITH_HOME = tmp_path


@pytest.fixture(scope="session")
def watching():
    watch.install()


@pytest.fixture(autouse=True)
def keeps_to_the_lock(watching):
    yield
    found = sorted(set(watch.faults))
    watch.faults.clear()
    assert found == []


@pytest.fixture
def ana(db):
    """The owner of the installation."""
    return Person("ana")


@pytest.fixture
def ben(ana):
    """A stranger to her."""
    return Person("ben")


def pytest_sessionfinish(session):
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    if reporter and reporter.stats.get("skipped") and os.environ.get("KITH_FAIL_ON_SKIP"):
        session.exitstatus = pytest.ExitCode.TESTS_FAILED
