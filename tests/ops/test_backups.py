import pytest
from django.core.management import call_command
from django.utils import timezone

from core.db.schema import is_behind
from tests.people import command

# PostgreSQL's programs see only what has been committed.
pytestmark = pytest.mark.django_db(transaction=True)


def test_whichever_command_migrates_backs_up_first(ana, settings):
    folder = settings.KITH_HOME / "backups"
    earlier = set(folder.glob("*"))
    call_command("migrate", "sessions", "zero", verbosity=0)
    command("users", "list")
    command("users", "list")

    [backup] = set(folder.glob("*")) - earlier
    assert not is_behind()
    assert b"core_message" in backup.read_bytes()
    assert b"django_session" not in backup.read_bytes()


def test_two_backups_in_one_second_are_both_kept(ana, time_machine):
    now = timezone.now().replace(microsecond=0)
    time_machine.move_to(now, tick=False)
    first = command("backup")["path"]
    time_machine.move_to(now.replace(microsecond=1000), tick=False)

    assert command("backup")["path"] != first


def test_a_path_that_ends_in_a_slash_is_a_folder_even_if_new(ana, tmp_path):
    path = command("backup", f"{tmp_path}/new/")["path"]

    assert [str(each) for each in (tmp_path / "new").iterdir()] == [path]
