import json
from datetime import UTC, date

import pytest

from abm.models import ABMItem
from archive.readers.dates import read_column
from core.models import Message, Project
from curiosity.models import Preferences
from tests.archive.samples import CARD, FACTS, png, zipped
from tests.people import command
from ucm.models import UserFact


def facts():
    return sorted((each.text, str(each.project or ""), str(each.said_at.date())) for each in UserFact.objects.all())


@pytest.mark.parametrize(
    "saved",
    [
        FACTS,
        FACTS.replace("\n", "\r\n").encode("utf-16"),
        "sep=;\nFacts;;\n\nFACT ;Project;Date\nI keep bees.;;21.03.2021\n;;\nI use tabs, not spaces.;Café;05.11.2022".encode(
            "cp1252"
        ),
        "Date\tNote\tText\tProject\n3/21/21\tx\tI keep bees.\n11/5/22\t\tI use tabs, not spaces.\tCafé\n".encode(
            "utf-8-sig"
        ),
    ],
    ids=range(4),
)
def test_a_table_of_facts_reads_the_same_however_it_was_saved(bring, saved):
    assert bring(saved)["added"] == {"facts": 2, "projects": 1}
    assert facts() == [("I keep bees.", "", "2021-03-21"), ("I use tabs, not spaces.", "Café", "2022-11-05")]


@pytest.mark.parametrize(
    "cell",
    ["2021/3/21", "21 March 2021", "Mar 21st, 2021", "21-Mar-21", "44276", "3/21/2021 4:05 PM", "2021-03-21T08:00:00Z"],
)
def test_dates_are_read_as_spreadsheets_write_them(cell):
    assert read_column({2: cell}, UTC)[2].date() == date(2021, 3, 21)


def test_a_list_of_facts_keeps_its_commas_and_skips_secrets(bring):
    report = bring("I like salt, not sugar.\nMy password is hunter22\n", "--as", "facts")
    assert [text for text, *_ in facts()] == ["I like salt, not sugar."]
    assert report["skipped"][0]["examples"] == ["line 2"]
    assert "hunter22" not in json.dumps(report)


def test_facts_are_refused_while_they_are_off(ana, bring):
    ana.set(facts=False)
    assert "Facts are off" in bring(FACTS, status=1)["error"]
    assert (ana.run("import", "--list")["imports"], Project.objects.count()) == ([], 0)


def test_a_repeated_table_changes_nothing_and_undo_restores_what_it_replaced(ana, bring):
    ana.post("facts", text="I live in Lisbon.", at="2020-01-01T00:00:00Z")
    table = "fact,project\nI moved to Rome.,\nI now live in Oslo.,\nI use tabs.,Café\n"
    pk = bring(table)["id"]
    before = list(UserFact.objects.values())
    assert UserFact.objects.get(text="I live in Lisbon.").status == "replaced"
    assert bring(table)["alreadyThere"] == {"facts": 3}
    assert list(UserFact.objects.values()) == before
    ana.run("import", "--undo", pk)
    assert list(UserFact.objects.values_list("text", "status")) == [("I live in Lisbon.", "active")]
    assert not Project.objects.exists()


def test_undo_keeps_a_fact_that_was_said_since(ana, bring):
    pk = bring(FACTS)["id"]
    ana.say("Remember that I keep bees.")
    ana.run("import", "--undo", pk)
    assert list(UserFact.objects.values_list("text", "by_hand")) == [("I keep bees.", False)]


def test_notes_become_the_persons_dated_words_and_can_grow(bring):
    note = "---\ndate: 2022-04-01\n---\n# Garden\n\nI planted figs.\n\n## 2022-06-09\n\nThey took.\n"
    assert bring(note)["learning"]["queued"] == 3
    assert [(each.text, each.role, str(each.at.date())) for each in Message.objects.all()] == [
        ("# Garden\nI planted figs.", "user", "2022-04-01"),
        ("## 2022-06-09\nThey took.", "user", "2022-06-09"),
    ]
    longer = f"{note}\n\nNow plums.".replace("\n", "\r\n").encode("utf-16")
    assert bring(longer, name="renamed.txt")["added"] == {"messages": 1}


@pytest.mark.parametrize(
    "note",
    [
        "Memory, love and loss\n\nI read it twice.",
        "## A paper\nKeywords: bees, wax\nIt was dull.\nI gave up.",
        "[[Figs]] took.",
    ],
)
def test_notes_that_resemble_another_format_stay_notes(bring, note):
    assert bring(note)["format"] == "notes"


def test_an_error_page_saved_as_a_zip_is_not_taken_for_notes(bring):
    assert "not really a zip" in bring("This link has expired.", name="export.zip", status=1)["error"]


def test_a_header_that_is_repeated_loses_no_rows(bring):
    assert bring("```csv\nfact;id\nI keep bees.;1\nfact;id\nI use tabs.;2\n```")["added"] == {"facts": 2}


def test_a_folder_of_notes_reports_what_it_leaves_out(ana, bring, tmp_path):
    files = {"a.md": b"Figs.", "b.txt": b"Plums.", "empty.md": b"", "scan.pdf": b"%PDF-"}
    for name, data in files.items():
        (tmp_path / name).write_bytes(data)
    report = command("import", tmp_path)
    assert report["added"] == {"conversations": 2, "messages": 2}
    assert [each["examples"] for each in report["skipped"]] == [["scan.pdf"], ["empty.md"]]
    assert bring(zipped(files))["added"] == {}


@pytest.mark.parametrize(
    "saved", [CARD, CARD["data"], png(Chara=CARD), png(ccv3=CARD, chara={"name": "Old"})], ids=range(4)
)
def test_a_card_becomes_the_companion(ana, bring, saved):
    bring(saved)
    canon = ana.get("persona/canon")["text"]
    for sentence in (
        "I am Pip",
        "I am a lighthouse keeper and love storms.",
        "I always call you captain.",
        "dry, patient",
    ):
        assert sentence in canon
    assert not ABMItem.objects.filter(text__regex="zebra|Ahoy").exists()


def test_a_card_retires_none_of_the_first_personas_claims_and_is_not_guarded_by_them(ana, bring):
    report = bring({"name": "Pip", "description": "Pip has a wife and two dogs."})
    old = ABMItem.objects.get(aspect="body")

    assert (old.status, old.opposed_text) == ("active", "I have a wife and two dogs.")
    assert "until you decide" in str(report["changed"])
    assert ana.post("persona/check", draft="My wife is walking the dogs.")["consistent"]


def test_the_report_lists_what_was_replaced_until_that_is_forgotten(ana, bring):
    old = ana.post("facts", text="I live in Oslo.", at="2020-01-01T12:00:00Z")["fact"]
    [replaced] = bring(b"fact,date\nI live in Rome now.,2024-03-21\n")["replaced"]
    assert (replaced["old"], replaced["new"]) == ("I live in Oslo.", "I live in Rome now.")

    ana.api("delete", f"facts/{old['id']}")
    assert "Oslo" not in str(ana.run("import", "--list"))


def test_a_card_is_adopted_once_and_can_be_undone(ana, bring):
    before = ana.get("persona/canon")["text"]
    pk = bring(CARD)["id"]
    assert bring(CARD)["added"] == {}
    ana.run("import", "--undo", pk)
    assert ana.get("persona/canon")["text"] == before


def test_a_card_without_a_name_keeps_the_companions(ana, bring):
    bring({"name": "", "personality": "{{char}} is calm."})
    assert ana.get("persona/canon")["text"].startswith("I am Kith")
    assert ABMItem.objects.last().text == "I am calm."


def test_a_cards_markup_and_pronouns_stay_out_of_its_claims(ana, bring):
    bring(
        {
            "name": "Zoé",
            "description": "**Zoé is a captain.**\xa0She has a <b>parrot</b>.",
            "scenario": "{{user}} meets Zoé.",
        }
    )

    assert [claim.text for claim in ABMItem.objects.all()][-3:] == [
        "I am a captain.",
        "I have a parrot.",
        "The person I talk with meets Zoé.",
    ]


def test_curiosity_settings_apply_and_undo_spares_later_changes(ana, bring):
    given = {
        "maxOpenQuestions": 0,
        "researchMode": "Web",
        "inactivityThresholdSeconds": 60,
        "questionTopics": ["a", "b"],
    }
    pk = bring(given)["id"]
    stored = Preferences.objects.get()
    assert (stored.research_mode, stored.idle_seconds, stored.preferred) == ("web", 60, ["a", "b"])
    assert not ana.user.profile.questions
    Preferences.objects.update(idle_seconds=5)
    ana.run("import", "--undo", pk)
    stored.refresh_from_db()
    assert (stored.research_mode, stored.idle_seconds, ana.user.profile.questions) == ("local", 5, True)
