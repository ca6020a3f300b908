import numpy as np
import pytest

from curiosity import evidence
from tests.curiosity.scenes import START
from tests.curiosity.searxng import StandIn


@pytest.fixture(autouse=True)
def clock(time_machine):
    time_machine.move_to(START, tick=False)
    return time_machine


@pytest.fixture(autouse=True)
def same_draws(monkeypatch):
    seeded = np.random.default_rng
    shared = seeded(0)
    monkeypatch.setattr(np.random, "default_rng", lambda seed=None: shared if seed is None else seeded(seed))


@pytest.fixture
def searxng(settings):
    server = StandIn()
    settings.KITH_SEARXNG_URL = server.url
    yield server
    server.shutdown()
    server.server_close()
    evidence._search.cache_clear()
