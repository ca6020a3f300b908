from datetime import UTC, datetime

import pytest
import time_machine


@pytest.fixture
def clock(ana):
    """A Wednesday morning in Lisbon, two and a half weeks before its clocks go forward."""
    ana.set(time_zone="Europe/Lisbon")
    with time_machine.travel(datetime(2027, 3, 10, 9, tzinfo=UTC)) as traveller:
        ana.browser.force_login(ana.user)
        yield traveller
