import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection
from django.db.backends.signals import connection_created

from ops import pages_first
from ops.pages_first import PagesFirst

PAGE = {"REQUEST_METHOD": "GET", "PATH_INFO": "/"}


def query():
    with connection.cursor() as cursor:
        cursor.execute("SELECT 1")
    connection.close()


def query_ends_during(request, patience):
    """Whether another thread's query ends while the request is being served."""
    began, may_end = threading.Event(), threading.Event()

    def application(environ, start_response):
        query()
        began.set()
        may_end.wait(60)

    server = PagesFirst(application)
    with ThreadPoolExecutor() as pool:
        pool.submit(server, request, None)
        assert began.wait(30)
        other = threading.Thread(target=query)
        other.start()
        other.join(patience)
        has_ended = not other.is_alive()
        may_end.set()
        other.join()
    connection_created.disconnect(server._watch)
    return has_ended


@pytest.fixture(autouse=True)
def _long_head_start(db, monkeypatch):
    monkeypatch.setattr(pages_first, "HEAD_START_SECONDS", 60)


def test_other_work_waits_for_a_page():
    assert not query_ends_during(PAGE, patience=0.5)


@pytest.mark.parametrize("other", [{"REQUEST_METHOD": "POST"}, {"PATH_INFO": "/api/facts"}, {"HTTP_HX_REQUEST": "1"}])
def test_it_waits_for_no_other_request(other):
    assert query_ends_during(PAGE | other, patience=30)


def test_a_slow_page_loses_its_head_start(monkeypatch):
    monkeypatch.setattr(pages_first, "HEAD_START_SECONDS", 0.1)
    assert query_ends_during(PAGE, patience=30)
