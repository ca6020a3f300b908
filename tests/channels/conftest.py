import threading

import pytest

from channels.telegram import polling
from tests.telegram import TOKEN, Telegram

CHAT = 5001


@pytest.fixture
def telegram(settings):
    server = Telegram()
    settings.KITH_TELEGRAM_URL, settings.KITH_TELEGRAM_TOKEN = server.url, TOKEN
    yield server
    server.close()


@pytest.fixture
def take_in(telegram):
    """Fetch what has been written, confirm it, and wait for the replies."""

    def fetch():
        polling.fetch(polling.fetch(None, wait=0), wait=0)
        for thread in threading.enumerate():
            if thread.name == "telegram reply":
                thread.join()

    return fetch


@pytest.fixture
def chat(ana, telegram, take_in):
    """The id of Ana's linked chat."""
    telegram.write(CHAT, f"/start {ana.run('channels', 'link')['code']}")
    take_in()
    telegram.sent.clear()
    return CHAT
