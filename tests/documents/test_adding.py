import shutil

from core.models import Passage
from documents.models import Document
from tests.documents.samples import PICTURE, pdf, word, write
from tests.people import command


def found(person, text, project="Boat"):
    return [(each["title"], each["text"]) for each in person.get("search", q=text, project=project)["results"]]


def test_every_format_in_a_folder_can_be_found_with_its_place(ana, tmp_path):
    files = {
        "notes.txt": "The mooring fee is due in April.",
        "docs/engine.md": "# Oil\nChange the diesel's oil every 100 hours.",
        "src/tide.py": "def highWaterHeight(port): ...",
        "radio.html": "<h1>Distress</h1><p>Call mayday on channel 16.</p>",
        "survey.pdf": pdf("Contents", "The keel bolts are rusty."),
        "policy.docx": word({"Excess": "The insurance excess is 400 euros."}),
    }
    assert sorted(ana.run("projects", "add", "Boat", write(tmp_path, files))["added"]) == sorted(files)
    asked = ["mooring fee", "oil change", "high water", "mayday", "corroded keel", "insurance"]
    assert [found(ana, text)[0][0] for text in asked] == [
        "notes.txt",
        "docs/engine.md, Oil",
        "src/tide.py",
        "radio.html, Distress",
        "survey.pdf, page 2",
        "policy.docx, Excess",
    ]


def test_a_folder_leaves_out_what_is_ignored_secret_binary_or_linked(ana, tmp_path):
    left_out = ["a.log", "build/b.txt", "sub/draft.txt", ".env", "sub/.env.local", ".git/config", "id_rsa", "uv.lock"]
    files = dict.fromkeys([*left_out, "draft.txt", "sub/keep.log"], "Some words.")
    rules = {".gitignore": "\ufeff*.log\r\nbuild/\r\n!\r\n", "sub/.gitignore": "/draft.txt\n!keep.log"}
    write(tmp_path, files | rules | {"logo.png": PICTURE, "__init__.py": ""})
    (tmp_path / "loop").symlink_to(tmp_path)
    report = ana.run("projects", "add", "Boat", tmp_path)
    assert (report["added"], report["skipped"]) == (["draft.txt", "sub/keep.log"], [])


def test_part_of_a_repository_follows_the_rules_above_it_unless_they_ignore_it_whole(ana, tmp_path):
    files = dict.fromkeys([".git/HEAD", "docs/a.txt", "docs/a.log", "out/b.txt"], "Words.")
    write(tmp_path, files | {".gitignore": "*.log\nout/"})
    assert ana.run("projects", "add", "Boat", tmp_path / "docs", tmp_path / "out")["added"] == ["a.txt", "b.txt"]


def test_a_secret_file_is_refused_even_by_name(ana, tmp_path):
    report = command("projects", "add", "Boat", write(tmp_path, {".env": "KEY=1"}) / ".env", status=1)
    assert "secrets" in report["skipped"][0]["reason"]
    assert not Document.objects.exists()


def test_adding_again_touches_only_what_changed(ana, tmp_path):
    files = {"same.txt": "Anchor chain.", "edited.txt": "Red sails.", "gone.txt": "Gas stove.", "emptied.txt": "Oars."}
    ana.run("projects", "add", "Boat", write(tmp_path, files))
    assert found(ana, "gas stove")
    untouched = Passage.objects.get(title="same.txt").pk
    write(tmp_path, {"edited.txt": "Green sails.", "new.txt": "Brass bell.", "emptied.txt": ""})
    (tmp_path / "gone.txt").unlink()
    assert ana.run("projects", "add", "Boat", tmp_path) == {
        "added": ["new.txt"],
        "updated": ["edited.txt"],
        "unchanged": ["same.txt"],
        "removed": ["emptied.txt", "gone.txt"],
        "skipped": [],
        "incomplete": [],
    }
    assert Passage.objects.get(title="same.txt").pk == untouched
    texts = {text for _, text in found(ana, "sails, gas stove and oars")}
    assert "Green sails." in texts
    assert not texts & {"Red sails.", "Gas stove.", "Oars."}


def test_files_of_one_name_from_two_folders_both_stay(ana, tmp_path):
    write(tmp_path, {"a/README.md": "Anchor chain.", "b/README.md": "Brass bell."})
    assert ana.run("projects", "add", "Boat", tmp_path / "a/README.md", tmp_path / "b/README.md")["updated"] == []
    assert ana.run("projects", "add", "Boat", tmp_path / "a")["unchanged"] == ["README.md"]
    assert Document.objects.count() == 2


def test_bad_files_are_named_and_the_rest_arrive(ana, tmp_path):
    files = {"a.pdf": pdf("Secret", password="x"), "b.pdf": pdf(""), "c.docx": b"PK broken", "d.txt": "Fine."}
    report = ana.run("projects", "add", "Boat", write(tmp_path, files))
    assert report["added"] == ["d.txt"]
    reasons = {each["path"]: each["reason"].split()[2].strip(";,") for each in report["skipped"]}
    assert reasons == {"a.pdf": "encrypted", "b.pdf": "scanned", "c.docx": "corrupt"}


def test_a_partly_scanned_pdf_arrives_and_its_pages_without_text_are_named(ana, tmp_path):
    files = {"part.pdf": pdf("", "The keel is rusty.", " ", ""), "whole.pdf": pdf("Oars."), "a.md": "# Sails\nRed."}
    report = ana.run("projects", "add", "Boat", write(tmp_path, files))
    assert report["incomplete"] == [{"path": "part.pdf", "pagesWithoutText": [1, 3, 4]}]
    assert found(ana, "keel")[0] == ("part.pdf, page 2", "The keel is rusty.")


def test_a_file_that_became_corrupt_keeps_its_last_good_text(ana, tmp_path):
    ana.run("projects", "add", "Boat", write(tmp_path, {"a.pdf": pdf("The keel is rusty.")}))
    command("projects", "add", "Boat", write(tmp_path, {"a.pdf": b"%PDF-1.4"}), status=1)
    assert found(ana, "keel") == [("a.pdf, page 1", "The keel is rusty.")]


def test_a_missing_folder_is_an_error_and_drops_nothing(ana, tmp_path):
    ana.run("projects", "add", "Boat", write(tmp_path / "disk", {"a.txt": "Anchor chain."}))
    shutil.rmtree(tmp_path / "disk")
    assert "check the path" in command("projects", "add", "Boat", tmp_path / "disk", status=1)["error"]
    assert ana.run("projects", "files", "Boat") == {"files": ["a.txt"]}


def test_deleting_a_project_takes_its_files_only_when_confirmed(ana, tmp_path):
    for name in ("Boat", "House"):
        ana.run("projects", "add", name, write(tmp_path, {"a.txt": "Anchor chain."}))
    command("projects", "delete", "Boat", status=2)
    assert Document.objects.count() == 2
    ana.run("projects", "delete", "Boat", "--yes")
    assert [passage.project.name for passage in Passage.objects.all()] == ["House"]
