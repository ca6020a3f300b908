from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from archive.models import Import, Piece
from core.models import Job, Message
from tests.archive.samples import as_json, chatgpt, unzipped, zipped
from tests.people import work

PAGE = "/archive/"
CHATS = as_json([chatgpt("Bees", "I keep bees.", "How many?")])


def upload(person, data, **fields):
    return person.browser.post(PAGE, {"file": SimpleUploadedFile("export.zip", data), **fields}, follow=True)


def press(person, action):
    return person.browser.post(reverse(f"archive:{action}", args=[Import.objects.get().pk]), follow=True)


def test_an_upload_waits_in_the_database_and_learning_waits_for_the_person(ana, model, settings):
    settings.FILE_UPLOAD_MAX_MEMORY_SIZE = 100
    assert "Checking the file" in upload(ana, zipped({"conversations.json": CHATS, "photo.png": b"x"})).text
    assert [bytes(piece.data) for piece in Piece.objects.all()] == [CHATS]
    work()
    page = ana.browser.get(PAGE).text
    assert all(words in page for words in ("messages (2)", "photo.png", "up to 2 model calls", "Start learning"))
    assert (Piece.objects.count(), model.requests) == (0, [])
    assert "Learning, newest first" in press(ana, "learn").text
    press(ana, "pause")
    assert not Job.objects.exists()
    press(ana, "learn")
    work()
    assert "has learned from it" in ana.browser.get(PAGE).text
    assert "Undoing" in press(ana, "undo").text
    work()
    assert (Message.objects.count(), Import.objects.count()) == (0, 0)


def test_a_wrong_upload_is_refused_at_once(ana):
    response = upload(ana, b'{"a": 1}')
    assert (response.status_code, "does not know" in response.text, Import.objects.count()) == (422, True, 0)
    assert "Choose a file" in ana.browser.post(PAGE).text


def test_an_upload_that_is_cut_off_far_in_fails_visibly_and_changes_nothing(ana):
    upload(ana, as_json([chatgpt(str(number), "Hello.", "Hi.") for number in range(2000)])[:-9])
    work()
    assert "cut off" in ana.browser.get(PAGE).text
    assert (Import.objects.get().status, Message.objects.count(), Piece.objects.count()) == ("failed", 0, 0)


def test_an_upload_can_be_undone_before_it_is_read(ana):
    upload(ana, CHATS)
    press(ana, "undo")
    work()
    assert (Message.objects.count(), Import.objects.count()) == (0, 0)


def test_nobody_else_sees_or_touches_an_import(ana, ben):
    upload(ben, CHATS)
    for address in (PAGE, reverse("archive:progress", args=[Import.objects.get().pk]), "/admin/archive/import/"):
        assert ("export.zip" in ben.browser.get(address).text, "export.zip" in ana.browser.get(address).text) == (
            True,
            False,
        )
    assert [press(ana, action).status_code for action in ("learn", "pause", "undo")] == [404] * 3


def test_deleting_an_import_in_the_admin_undoes_it(ana, bring):
    ana.browser.post(f"/admin/archive/import/{bring(CHATS)['id']}/delete/", {"post": "yes"})
    work()
    assert (Message.objects.count(), Import.objects.count()) == (0, 0)


def test_the_page_exports(ana, bring):
    bring(CHATS)
    assert b"I keep bees." in unzipped(ana.browser.get(f"{PAGE}export/kith/").getvalue())["data/messages.json"]
    assert b"# User Interests" in ana.browser.get(f"{PAGE}export/interests/").getvalue()
    assert ana.browser.get(f"{PAGE}export/card/").status_code == 404


def test_the_api_declares_its_refusals(ana):
    schema = ana.get("openapi.json")
    assert {"200", "401", "404", "422"} <= set(schema["paths"]["/api/facts"]["post"]["responses"])
    assert set(schema["components"]["schemas"]["Failure"]["properties"]) == {"success", "error"}
