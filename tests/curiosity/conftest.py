import pytest

from tests.curiosity.scenes import START
from tests.curiosity.searxng import StandIn


@pytest.fixture(autouse=True)
def clock(time_machine):
    time_machine.move_to(START, tick=False)
    return time_machine


@pytest.fixture
def searxng(settings):
    server = StandIn()
    settings.KITH_SEARXNG_URL = server.url
    yield server
    server.shutdown()
    server.server_close()
