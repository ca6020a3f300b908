import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from core.models import Message, Project
from documents.models import Document
from tests.documents.samples import PICTURE, pdf, write
from tests.people import work
from ucm.models import UserFact

QUESTION = "What did the surveyor find on the keel?"
FINDING = "The surveyor found rusty keel bolts."


@pytest.fixture
def boat(ana, tmp_path):
    ana.run("projects", "add", "Boat", write(tmp_path, {"survey.pdf": pdf("I am a vegan living in Oslo.", FINDING)}))
    return Project.objects.get()


def upload(person, project, files):
    chosen = [SimpleUploadedFile(name, data) for name, data in files.items()]
    return person.browser.post(reverse("documents:project", args=[project.pk]), {"files": chosen})


def test_a_reply_cites_the_file_and_page_that_it_drew_on(ana, boat, model):
    model.will("chat", "The keel bolts are rusty.")
    answer = ana.post("persona_chat", message=QUESTION, project="Boat")
    assert FINDING in model.prompt()
    assert answer["response"].endswith("Source: survey.pdf, page 2")
    assert Message.objects.get(role="assistant").used_documents


def test_a_reply_that_ignores_the_file_cites_nothing(ana, boat, model):
    model.will("chat", "I would rather talk about poetry.")
    assert "Source" not in ana.post("persona_chat", message=QUESTION, project="Boat")["response"]
    assert not Message.objects.get(role="assistant").used_documents


def test_an_unrelated_message_brings_nothing_of_a_large_project_into_the_prompt(ana, boat, model):
    upload(ana, boat, {"log.txt": b"The tide turned and we dropped anchor.\n" * 400})
    ana.post("persona_chat", message="What is 17 times 23?", project="Boat")
    assert "survey.pdf" not in model.prompt()


def test_files_reach_no_other_project_or_person(ana, ben, boat, model):
    ana.post("projects", name="House")
    ben.post("projects", name="Boat")
    for person, where in ((ana, {}), (ana, {"project": "House"}), (ben, {"project": "Boat"})):
        person.post("persona_chat", message=QUESTION, **where)
        assert "rusty" not in model.prompt()
        assert person.get("search", q=QUESTION, kind="document", **where)["results"] == []


def test_what_a_file_says_is_not_a_fact_about_the_person(ana, boat, model):
    model.will("chat", "It says: I am a vegan living in Oslo.")
    model.defaults["Found"] = {"facts": ["I am a vegan living in Oslo."]}
    ana.post("persona_chat", message="Does the survey mention Oslo?", project="Boat")
    assert "vegan" in model.prompt()
    work()
    assert not UserFact.objects.exists()


def test_a_project_is_created_on_its_page(ana):
    page = ana.browser.post(reverse("documents:projects"), {"name": "Novel"}, follow=True)
    assert "No files yet" in page.text
    assert "Novel" in ana.browser.get(reverse("documents:projects")).text


def test_uploading_names_what_was_skipped_and_shows_the_rest_as_plain_text(ana, boat):
    page = upload(ana, boat, {"log.txt": b"<script>sail()</script>", "scan.pdf": pdf(""), "logo.png": PICTURE})
    assert "1 added, 2 skipped" in page.text
    assert "<strong>scan.pdf</strong>: it is scanned" in page.text
    assert "&lt;script&gt;sail()" in ana.browser.get(Document.objects.get(path="log.txt").get_absolute_url()).text
    assert "1 updated" in upload(ana, boat, {"log.txt": b"Calm."}).text


def test_uploading_a_partly_scanned_pdf_says_which_pages_had_no_text(ana, boat):
    page = upload(ana, boat, {"log.pdf": pdf("", "Calm.", "", "", "", "Gale."), "bill.pdf": pdf("Paid.", "")})
    assert "log.pdf has no text on pages 1, 3–5;" in page.text
    assert "bill.pdf has no text on page 2;" in page.text


def test_a_long_upload_shows_progress_and_is_found_by_keyword_meanwhile(ana, boat):
    log = "".join(f"# Day {day}\nWind force{day}.\n" for day in range(40))
    assert "40 passages to go" in upload(ana, boat, {"log.md": log.encode()}).text
    assert ana.get("search", q="force17", project="Boat")["results"][0]["title"] == "log.md, Day 17"
    work()
    assert "to go" not in ana.browser.get(reverse("documents:project", args=[boat.pk])).text


def test_a_stranger_can_neither_read_nor_upload(ben, boat):
    assert upload(ben, boat, {"a.txt": b"Hello."}).status_code == 404
    assert ben.browser.get(Document.objects.get().get_absolute_url()).status_code == 404
    assert "Boat" not in ben.browser.get(reverse("documents:projects")).text
