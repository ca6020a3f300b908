"""Whose passages a search sees, and how each process keeps up with changes."""

import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection, transaction
from django.test.utils import CaptureQueriesContext

from core.forgetting import forget
from core.inference import runtime
from core.models import Conversation, Message, Passage
from core.search import snapshots
from core.search.indexing import unembedded
from core.search.query import Query
from core.talk.conversations import Said, record
from engines import embedder
from tests.people import command, work

# A process keeps what it has read only once that is committed.
pytestmark = pytest.mark.django_db(transaction=True)

DOG, CELLO = "We adopted a greyhound.", "I am saving for a cello."


def tell(person, *texts, session=None):
    return record(person.user, [Said("user", text, session_id=session) for text in texts], learn=False)


def found(person, text, **options):
    return [each["text"] for each in person.get("search", q=text, **options)["results"]]


@pytest.fixture
def other_model(settings, tmp_path):
    """The same weights, pooled another way, which gives other vectors."""
    folder = tmp_path / "model"
    shutil.copytree(embedder.locate(settings.KITH_EMBEDDING_MODEL, settings.KITH_CACHE), folder)
    (folder / embedder.POOLING).parent.mkdir(exist_ok=True)
    (folder / embedder.POOLING).write_text('{"pooling_mode_cls_token": true}')
    yield str(folder)
    shutil.rmtree(tmp_path)


def test_a_new_embedding_model_is_noticed_and_keywords_work_meanwhile(
    ana, settings, other_model, tmp_path, monkeypatch
):
    tell(ana, DOG)
    assert found(ana, "dog") == [DOG]
    monkeypatch.setattr(runtime, "may_set_up", False)
    settings.KITH_EMBEDDING_MODEL, settings.KITH_CACHE = other_model, tmp_path / "cache"
    tell(ana, CELLO)
    assert (found(ana, "greyhounds")[0], found(ana, "cello")[0], found(ana, "dog")) == (DOG, CELLO, [])
    embedder.prepare(other_model, settings.KITH_CACHE)
    assert (found(ana, "greyhounds")[0], found(ana, "dog")) == (DOG, [])
    assert command("reindex") == {"embedded": 2, "passages": 2}
    assert found(ana, "dog")[0] == DOG


def test_vectors_of_another_size_are_replaced_in_the_background(ana):
    tell(ana, DOG)
    Passage.objects.update(embedding=[1, 0, 0], embedding_model="an earlier one")
    assert found(ana, "greyhound") == [DOG]
    command("work")
    assert not unembedded().exists()
    assert found(ana, "dog") == [DOG]


def test_a_small_account_gets_all_its_results_beside_a_large_one(ana, ben):
    own = [f"My garden has {plant}." for plant in ("roses", "leeks", "a fig tree", "mint", "tulips")]
    tell(ana, *own)
    tell(ben, "My garden is a garden.")
    columns = ", ".join(field.column for field in Passage._meta.concrete_fields if not field.primary_key)
    with connection.cursor() as cursor:
        copies = f"SELECT {columns} FROM core_passage, generate_series(2, 5000) WHERE user_id = %s"
        cursor.execute(f"INSERT INTO core_passage ({columns}) {copies}", [ben.user.pk])
    assert len(found(ben, "garden")) == 10
    assert sorted(found(ana, "garden")) == sorted(own)


def test_memory_stays_with_its_owner_and_outlives_anothers_erasure(ana, ben):
    tell(ana, DOG)
    tell(ben, "My greyhound is called Bolt.")
    ben.post("facts", text="I have a greyhound.")
    assert found(ana, "greyhound") == [DOG]
    assert ana.get("facts/recall", topic="greyhound")["facts"] == []
    assert DOG not in found(ben, "greyhound")
    command("users", "erase", "ben", "--yes")
    assert found(ana, "greyhound") == [DOG]
    assert Passage.objects.count() == 1


def test_a_project_sees_its_own_and_the_general(ana):
    general, own = "I write code in Vim.", {"Shop": "I write the code in Ruby.", "Game": "I indent my code with tabs."}
    ana.post("facts", text=general)
    for project, text in own.items():
        ana.post("projects", name=project)
        ana.post("facts", text=text, project=project)
        ana.post("messages", messages=[{"role": "user", "text": text}], project=project, learn=False)
    assert found(ana, "code") == [general]
    for project, text in own.items():
        assert set(found(ana, "code", project=project)) == {general, text}
        assert [fact["text"] for fact in ana.get("facts/recall", topic="code", project=project)["facts"]] == [
            text,
            general,
        ]


def test_many_messages_are_found_by_keyword_at_once_and_by_meaning_after_the_work(ana):
    tell(ana, DOG, *(f"Invoice {number} is paid." for number in range(40)))
    assert (found(ana, "greyhound")[0], found(ana, "dog")) == (DOG, [])
    work()
    assert found(ana, "dog")[0] == DOG
    assert found(ana, "greyhound").count(DOG) == 1


def test_deleted_messages_give_way_in_a_few_queries(ana):
    tell(ana, DOG)
    tell(ana, *(f"Greyhound {number}." for number in range(30)), session="doomed")
    assert found(ana, "greyhound", k=1) != [DOG]
    forget(ana.user, Conversation.objects.filter(session_id="doomed"))
    with CaptureQueriesContext(connection) as queries:
        assert [hit.passage.text for hit in Query(ana.user, "greyhound").search(k=1)] == [DOG]
    assert len(queries) < 8


def test_a_process_that_did_not_see_the_writes_catches_up(ana):
    tell(ana, DOG)
    assert found(ana, "cello") == []
    as_it_was = dict(snapshots._snapshots)
    tell(ana, CELLO)
    forget(ana.user, Message.objects.filter(text=DOG))
    snapshots._snapshots.update(as_it_was)
    assert found(ana, "greyhound or cello") == [CELLO]


def test_a_rollback_hides_nothing_and_leaves_nothing(ana):
    [kept] = tell(ana, DOG)
    with transaction.atomic():
        tell(ana, "I sold my cello.")
        forget(ana.user, [kept])
        assert [hit.passage.text for hit in Query(ana.user, "greyhound or cello").search()] == ["I sold my cello."]
        transaction.set_rollback(True)
    tell(ana, CELLO)
    assert set(found(ana, "greyhound or cello")) == {DOG, CELLO}


def test_each_of_several_writers_finds_its_own_message_at_once(ana):
    def write_then_search(number):
        try:
            tell(ana, f"parcel{number}")
            return f"parcel{number}" in [hit.passage.text for hit in Query(ana.user, f"parcel{number}").search()]
        finally:
            connection.close()

    with ThreadPoolExecutor(4) as pool:
        assert all(pool.map(write_then_search, range(16)))
