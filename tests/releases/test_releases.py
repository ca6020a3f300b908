"""Whatever a release stored still opens, and whatever it offered still works."""

import io
import json
import pydoc
import zipfile
from datetime import datetime
from importlib import import_module
from pathlib import Path

import pytest
from django.contrib.contenttypes.models import ContentType
from django_q.models import Schedule

from abm.persona import SUPERSEDED
from archive import layout
from archive.exporting import export
from archive.keys import KEYS
from archive.models import Format
from core import forgetting
from core.background import agents
from core.models import User
from core.old_names import MOVED
from tests.people import command, work
from tests.releases import offers
from tests.releases.answers import answers

RELEASES = sorted(path.parent for path in Path(__file__).parent.glob("*/offers.txt"))
# Ranks may improve, and an import gives rows new ids.
SCORES = {"score"}
IDS = {"id", "messageId", "answerId", "replacedBy", "revisesId", "seedMemories"}


@pytest.fixture(params=RELEASES, ids=lambda path: path.name)
def release(request):
    return request.param


def as_released(now, then, ignored=()):
    """Today's value with only the keys that the release had, since adding one breaks nothing."""
    if isinstance(now, dict) and isinstance(then, dict):
        return {key: then[key] if key in ignored else as_released(now.get(key), then[key], ignored) for key in then}
    if isinstance(now, list) and isinstance(then, list) and len(now) == len(then):
        return [as_released(*pair, ignored) for pair in zip(now, then, strict=True)]
    return now


def tables_in(archive):
    with zipfile.ZipFile(archive) as files:
        return {name: json.loads(files.read(name)) for name in files.namelist() if name.startswith("data/")}


def with_todays_abilities(released):
    """Kith's own account of what it can do is brought up to date. Nothing else may differ."""
    text = json.dumps(released)
    for old, new in SUPERSEDED.items():
        text = text.replace(old, new)
    return json.loads(text)


def assert_opens_whole(user, release, ignored):
    export(user, Format.KITH, exported := io.BytesIO())
    stored = tables_in(release / "archive.zip")
    *earlier_canons, last_canon = stored["data/canons.json"]
    stored["data/canons.json"] = [*earlier_canons, with_todays_abilities(last_canon)]
    stored["data/claims.json"] = with_todays_abilities(stored["data/claims.json"])
    assert as_released(tables_in(exported), stored) == stored

    kept = with_todays_abilities(json.loads((release / "answers.json").read_text(encoding="utf-8")))
    said = answers(user, datetime.fromisoformat(kept["at"]))
    assert as_released(said, kept["answers"], ignored) == kept["answers"]


@pytest.mark.django_db(transaction=True)  # PostgreSQL's programs see only what has been committed.
def test_a_released_database_is_migrated_whole(release):
    command("restore", release / "database.dump")
    ContentType.objects.clear_cache()  # They have the backup's ids now.
    work()

    assert_opens_whole(User.objects.get(), release, SCORES)


def test_a_released_archive_is_imported_whole(ana, release):
    ana.run("import", release / "archive.zip")
    work()

    assert_opens_whole(ana.user, release, SCORES | IDS)


def test_all_that_a_release_offered_is_still_offered(release):
    assert offers.broken(offers.read((release / "offers.txt").read_text(encoding="utf-8"))) == []


@pytest.mark.parametrize(("old", "new"), MOVED.items())
def test_a_moved_module_answers_to_its_old_name(old, new):
    assert import_module(old) is import_module(new)


def test_a_schedule_that_a_release_stored_still_finds_its_task_and_is_not_doubled(db):
    Schedule.objects.all().delete()
    Schedule.objects.create(name="jobs", func="core.jobs.drain", schedule_type=Schedule.MINUTES, minutes=1)
    agents.install()

    assert Schedule.objects.filter(name="jobs").count() == 1
    assert pydoc.locate("core.agents.run_task") is agents.run_task  # As django-q2 finds it.


def test_a_lost_name_or_argument_is_noticed(monkeypatch):
    released = offers.read((RELEASES[0] / "offers.txt").read_text(encoding="utf-8"))
    released |= {"setting KITH_GONE": [], "command work": ["*", "--gone="], "route GET /api/search": ["*", "k="]}
    monkeypatch.delattr(forgetting, "take_back")
    monkeypatch.setattr(forgetting, "withhold", forgetting.unlearn)

    assert sorted(offers.broken(released)) == [
        "command work: --gone is gone",
        "python core.forgetting.take_back: it is gone",
        "python core.forgetting.withhold: messages is gone",
        "route GET /api/search: q is now required",
        "setting KITH_GONE: it is gone",
    ]


@pytest.mark.parametrize("table", layout.TABLES, ids=lambda table: table.name)
def test_every_field_has_a_key_in_the_archive_or_is_left_out_on_purpose(table):
    assert set(KEYS[table.name].values()) == {each.name for each in [*table.fields, *table.pointers]}
