import os

import pytest

from ops.management.commands import demo


class StartedAgainError(Exception):
    pass


def test_the_demo_starts_without_the_real_database_or_bot(settings, tmp_path, monkeypatch):
    def start_again(program, arguments, environment):
        raise StartedAgainError(environment)

    settings.KITH_HOME = tmp_path
    monkeypatch.setenv("KITH_TELEGRAM_TOKEN", "1:invented")
    monkeypatch.setenv("DATABASE_URL", "postgresql:///invented")
    monkeypatch.setattr(os, "execve", start_again)
    with pytest.raises(StartedAgainError) as started:
        demo.Command().run()

    [given] = started.value.args
    assert (given["KITH_TELEGRAM_TOKEN"], given["DATABASE_URL"], given["KITH_HOME"]) == ("", "", str(tmp_path / "demo"))
