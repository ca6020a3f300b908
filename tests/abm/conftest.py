import pytest

from engines.judge import Judge


@pytest.fixture
def no_objections(monkeypatch):
    """A judge that finds no contradiction, for the tests of everything but that."""
    monkeypatch.setattr(Judge, "contradicts", lambda *_: 0.0)
