import pytest
from django.db import OperationalError

from core.inference import setup_status
from ops import preparation


@pytest.mark.django_db(transaction=True)
def test_losing_the_database_does_not_end_the_watch_over_the_models(monkeypatch, capsys, settings, tmp_path):
    def lost():
        monkeypatch.setattr(preparation, "queue_embedding", queue_embedding)
        raise OperationalError("the connection is lost")

    def sleep(seconds):
        if seconds == preparation.LOOK_EVERY:
            raise SystemExit
        assert setup_status.read().failed

    settings.KITH_HOME, queue_embedding = tmp_path, preparation.queue_embedding
    monkeypatch.setattr(preparation, "queue_embedding", lost)
    monkeypatch.setattr(preparation.time, "sleep", sleep)
    with pytest.raises(SystemExit):
        preparation._keep_ready()

    assert capsys.readouterr().err.endswith("Kith will keep trying.\nKith is ready.\n")
