"""Whatever is in a file is either in Kith or named in the report."""

import json
from datetime import UTC, datetime

import pytest
import time_machine

from abm.models import ABMItem
from core.models import Message, Project
from documents import library
from engines.files import fingerprint
from interests.models import Concept, Edge
from tests.archive.samples import CARD, as_json, chatgpt, gpt_node, zipped
from tests.documents.samples import pdf
from tests.learning import canon, facts, give
from tests.people import command, work
from ucm.models import UserFact

PROFILE = "The user provided this.\nUser profile:\n```Preferred name: Quince\nI keep marmots.```"
CLAUDE = {
    "uuid": "c",
    "chat_messages": [
        {
            "sender": "human",
            "text": "Is this fennel any good?",
            "attachments": [{"file_name": "cv.txt", "extracted_content": "I am a surgeon in Quito."}],
            "files": [{"file_name": "sorrel.png"}],
        },
        {"sender": "assistant", "text": "Hm, let me think.", "content": [{"type": "thinking", "thinking": "Hm."}]},
    ],
}
OPEN_WEBUI = {
    "id": "w",
    "title": "Herbs",
    "chat": {
        "history": {
            "currentId": "3",
            "messages": {
                "1": {
                    "role": "user",
                    "content": "Is fennel hardy?",
                    "timestamp": 1684929600,
                    "files": [{"name": "sorrel.png"}],
                },
                "2": {"parentId": "1", "role": "assistant", "content": "No."},
                "3": {
                    "parentId": "1",
                    "role": "assistant",
                    "content": '<details type="reasoning">Hm.</details>\nLike yarrow.',
                },
            },
        }
    },
}
TAVERN = [
    {"user_name": "You", "character_name": "Pip", "chat_metadata": {}},
    {
        "name": "Pip",
        "is_user": False,
        "send_date": "May 24, 2023 2:56pm",
        "mes": "Mind the yarrow.",
        "swipes": ["a", "b"],
    },
    {"name": "You", "is_user": True, "send_date": "2023-05-24@15h01m07s", "mes": "I am a wizard, I eat fennel."},
]
CALENDAR = """BEGIN:VCALENDAR
VERSION:2.0
BEGIN:VEVENT
UID:1
SUMMARY:Fennel fair
DTSTART;TZID=America/New_York:20270312T220000
LOCATION:Yarrow Hall
END:VEVENT
BEGIN:VEVENT
UID:2
SUMMARY:Quince's birthday
DTSTART;VALUE=DATE:19900504
RRULE:FREQ=YEARLY
END:VEVENT
BEGIN:VEVENT
UID:3
SUMMARY:Choir
DTSTART:20260105T190000Z
RRULE:FREQ=WEEKLY
EXDATE:20270315T190000Z
END:VEVENT
BEGIN:VEVENT
UID:4
SUMMARY:Sorrel party
DTSTART;VALUE=DATE:20200101
END:VEVENT
BEGIN:VTODO
SUMMARY:Buy marmots
END:VTODO
END:VCALENDAR
"""
DIARY = "# Diary\n\n## 21 March 2021\n\nI live in Ghent.\n\nMigraine.\n\n## 15/06/2022\n\nRain.\n\nMigraine.\n"


def with_memory():
    chat = chatgpt("Herbs", "Is fennel hardy?", "Yes.")
    context = {"content_type": "user_editable_context", "user_profile": PROFILE}
    chat["mapping"]["c"] = {"message": {"author": {"role": "user"}, "content": context}}
    chat["mapping"]["b"] = gpt_node("1", "assistant", "User grows yarrow.", recipient="bio")
    chat["mapping"]["1"]["message"]["metadata"] = {"attachments": [{"name": "sorrel.png"}]}
    return chat


# Each file, and those of the marked words that are in it.
FILES = {
    "chatgpt.json": ([with_memory()], "fennel yarrow sorrel quince marmots"),
    "claude.zip": (
        zipped(
            {
                "conversations.json": as_json([CLAUDE]),
                "memories.json": as_json(
                    [
                        {
                            "conversations_memory": "**Quince**\n\nGrows yarrow.",
                            "project_memories": {"p": "Studies marmots."},
                        }
                    ]
                ),
            }
        ),
        "fennel quito sorrel quince yarrow marmots",
    ),
    "chat-export.json": ([OPEN_WEBUI], "fennel yarrow sorrel"),
    "pip.jsonl": ("\n".join(map(json.dumps, TAVERN)), "fennel yarrow"),
    "events.ics": (CALENDAR, "fennel yarrow quince sorrel marmots"),
    "memories.txt": ("Quince:\n- Grows yarrow.\n- [2024-05-01] Dislikes fennel.", "quince yarrow fennel"),
    "facts.csv": ("fact,quince,date\nI grow yarrow.,x,n/a\nI eat fennel.,y,March 2021", "quince yarrow fennel"),
    "note.md": ("# Quince\n\nYarrow.\n\n```\nfennel\n```\n\n## Sorrel", "quince yarrow fennel sorrel"),
    "user-interests.md": ("## Quince\n- yarrow, fennel", "quince yarrow fennel"),
    "pip.charx": (
        zipped(
            {
                "card.json": as_json({"name": "Pip", "description": "Pip loves fennel.{{roll:yarrow}}"}),
                "assets/sorrel.png": b"x",
            }
        ),
        "fennel yarrow sorrel",
    ),
}


@pytest.fixture
def in_march():
    with time_machine.travel(datetime(2027, 3, 10, 9, tzinfo=UTC)):
        yield


def messages():
    return [(each.text, str(each.at.date())) for each in Message.objects.order_by("at", "pk")]


@pytest.mark.parametrize("name", FILES)
def test_all_that_a_file_holds_is_kept_or_named_and_a_second_run_adds_nothing(bring, in_march, name):
    content, words = FILES[name]
    report = bring(content, "--no-learn", name=name)
    kept = [row for model in (Message, UserFact, ABMItem) for row in model.objects.values_list("text", flat=True)]
    found = f"{kept} {list(Concept.objects.all())} {report['skipped']}".lower()
    assert [word for word in words.split() if word not in found] == []
    assert (report["alreadyThere"].keys() - {"companion"}, bring(content, name=name)["added"]) == (set(), {})


def test_another_assistants_memory_waits_for_review_with_its_origin_and_replaces_nothing(ana, bring):
    give(ana, "I live in Oslo.")
    bring([with_memory(), with_memory() | {"id": "again"}], "--no-learn")
    ana.browser.post("/archive/", {"pasted": "1. I live in Rome now.\n**I own a kayak.**"})
    command("work")
    assert {each["text"]: each["origin"] for each in ana.get("facts", status="review")["facts"]} == {
        "Preferred name: Quince": "ChatGPT's custom instructions",
        "I keep marmots.": "ChatGPT's custom instructions",
        "User grows yarrow.": "ChatGPT's saved memories",
        "I own a kayak.": "the list of memories “Pasted”",
        "I live in Rome now.": "the list of memories “Pasted”",
    }
    assert UserFact.objects.get(text__contains="Rome").conflicts_with.status == "active"


def test_with_facts_off_the_chats_still_arrive(ana, bring):
    ana.set(facts=False)
    report = bring([with_memory()])
    assert (report["added"]["messages"], UserFact.objects.count()) == (2, 0)
    assert "Facts are off" in str(report["skipped"])


def test_chatgpts_markup_becomes_words(bring):
    marked = (
        '\ue203See \ue200entity\ue202["city","Ghent","in Belgium"]\ue201.\ue204 \ue200cite\ue202turn0search1\ue201\ue206'
        '\n\ue200image_group\ue202{"query":["canals"]}\ue201Try \ue200url\ue202this guide\ue202turn0search2\ue201.'
    )
    bring([chatgpt("Trip", "Where?", marked)])
    assert Message.objects.last().text == "See Ghent.\nTry this guide."


def test_an_attachment_is_searchable_and_forgettable_but_teaches_nothing_and_thinking_is_no_reply(ana, bring, model):
    bring([CLAUDE])
    work()
    assert [each.role for each in Message.objects.all()] == ["system", "user"]
    assert "Quito" in ana.get("search", q="surgeon Quito")["results"][0]["text"]
    assert "Quito" not in str(model.requests)
    ana.post("forget", about="Quito", confirm=True)
    assert Message.objects.get(role="system").withheld


def test_open_webui_and_sillytavern_keep_their_branch_speakers_and_times(bring):
    bring([OPEN_WEBUI], "--no-learn")
    assert bring(FILES["pip.jsonl"][0])["learning"]["total"] == 0
    assert [(each.speaker, each.text, f"{each.at:%F %R}") for each in Message.objects.all()] == [
        ("", "Is fennel hardy?", "2023-05-24 12:00"),
        ("Open WebUI", "Like yarrow.", "2023-05-24 12:00"),
        ("Pip", "Mind the yarrow.", "2023-05-24 14:56"),
        ("", "I am a wizard, I eat fennel.", "2023-05-24 15:01"),
    ]


def test_a_calendars_coming_events_join_the_agenda_in_the_persons_zone(ana, bring, in_march):
    bring(CALENDAR)
    ana.browser.force_login(ana.user)
    page = ana.browser.get("/coming-up/").text
    assert facts(ana) == [
        "Choir on Monday 22 March 2027 at 19:00.",
        "Fennel fair on Saturday 13 March 2027 at 03:00, at Yarrow Hall.",
        "Quince's birthday every 4 May.",
    ]
    assert (all(word in page for word in ("Fennel", "Choir", "birthday")), Message.objects.count()) == (True, 0)
    assert "cut off" in bring(CALENDAR[:-60], status=1)["error"]


def test_spaces_at_the_ends_of_a_calendars_lines_change_nothing(ana, bring, in_march):
    bring("".join(f"{line}  \r\n" for line in CALENDAR.splitlines()))
    assert "Choir on Monday 22 March 2027 at 19:00." in facts(ana)


def test_a_cards_comments_and_choices_are_resolved_and_its_lorebook_named(ana, bring):
    text = "{{// for the author}}{{char}} loves {{random:plums,pears}} and {{pick::figs::dates}}."
    report = bring(
        {"spec": "chara_card_v3", "data": {"name": "Pip", "description": text, "character_book": {"entries": [1]}}}
    )
    assert ABMItem.objects.last().text == "I love plums and figs."
    assert "lorebook" in str(report["skipped"])


def test_a_second_card_replaces_the_first_after_asking_and_can_be_undone(ana, bring):
    cat = {"name": "Miso", "description": "Miso is a cat."}
    bring(CARD)
    keeper = canon(ana)
    assert "--replace" in bring(cat, status=1)["error"]
    assert canon(ana) == keeper

    pk = bring(cat, "--replace")["id"]
    assert ("I am a cat." in canon(ana), "lighthouse" in canon(ana)) == (True, False)
    ana.run("import", "--undo", pk)
    assert canon(ana) == keeper
    for card in (cat, CARD):
        bring(card, "--replace")
    assert ("cat." in canon(ana), "lighthouse" in canon(ana)) == (False, True)


def test_each_entry_of_a_diary_is_kept_on_its_date(bring):
    report = bring(DIARY, "--no-learn")
    assert (report["alreadyThere"], report["remarks"]) == ({}, [])
    assert messages() == [
        ("# Diary\n## 21 March 2021\nI live in Ghent.", "2021-03-21"),
        ("Migraine.", "2021-03-21"),
        ("## 15/06/2022\nRain.", "2022-06-15"),
        ("Migraine.", "2022-06-15"),
    ]


def test_daily_notes_that_begin_alike_take_their_dates_from_their_names(bring):
    names = ["2021-03-21.md", "3-4-2021.md", "25-04-2021.md", "1 May 2021.md"]
    bring(zipped(dict.fromkeys(names, "# Journal\n\nMigraine.")), "--no-learn")
    assert [day for _, day in messages()] == ["2021-03-21", "2021-04-03", "2021-04-25", "2021-05-01"]


def test_a_date_that_could_be_two_is_named_and_not_guessed(bring):
    reasons = [each["reason"] for each in bring("## 03/04/2021\n\nRain.", "--no-learn")["remarks"]]
    assert ["day or the month" in reasons[0], "No date" in reasons[1]] == [True, True]


def test_importing_again_what_the_first_release_imported_adds_only_what_it_lost(ana, bring):
    session = f"note:{fingerprint('diary')}"
    pieces = ["# Diary\n## 21 March 2021\nI live in Ghent.", "Migraine.", "## 15/06/2022\nRain."]
    stored = [
        {
            "role": "user",
            "text": text,
            "sessionId": session,
            "externalId": f"{session}:{fingerprint(' '.join(text.lower().split()))}",
        }
        for text in pieces
    ]
    ana.post("messages", messages=stored, learn=False)
    assert bring(DIARY, "--no-learn")["added"] == {"messages": 1}
    assert [day for _, day in messages()] == ["2021-03-21", "2021-03-21", "2022-06-15", "2022-06-15"]


def test_a_cell_that_is_no_date_is_named_and_the_rest_arrive(bring):
    report = bring("fact;date\nI keep bees.;15/fev/2021\nI use tabs.;March 2021\nI like plums.;n/a\n")
    assert [str(each.said_at.date()) for each in UserFact.objects.order_by("pk")][:2] == ["2021-02-15", "2021-03-01"]
    assert (report["added"], report["remarks"][0]["examples"]) == ({"facts": 3}, ["line 4: n/a"])


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("poem.md", "Autumn\n\nmemory, time, loss\nrain, salt, wood"),
        ("poem.txt", "memory, time, loss\n\nI wrote that on the train."),
        (
            "my-interests.md",
            "# My interests\n\n## Sailing\n- My uncle kept a boat on the estuary, and he taught me to read the water.",
        ),
    ],
)
def test_prose_that_looks_like_a_table_or_a_list_is_notes(bring, name, text):
    assert bring(text, "--no-learn", name=name)["format"] == "notes"


def test_where_that_is_unclear_each_place_asks_in_its_own_words(ana, bring, tmp_path):
    assert "--as notes or --as facts" in bring("memory, time, loss\nrain, salt, wood", name="a.txt", status=1)["error"]
    with (tmp_path / "a.txt").open("rb") as file:
        page = ana.browser.post("/archive/", {"file": file}).text
    assert ("“Notes” or “Table of facts”" in page, "--as" in page) == (True, False)


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        ("cp1250", "Mieszkam w Łodzi."),
        ("cp1251", "Я живу в Самаре."),
        ("gbk", "我住在上海，养了一只猫。"),
        ("shift_jis", "東京に住んでいます。"),
        ("mac_roman", "Je vis à Orléans, près du musée."),
    ],
)
def test_an_older_encoding_is_read_and_shown_with_a_line(bring, encoding, text):
    report = bring(f"# Home\n\n{text}".encode(encoding), "--no-learn")
    assert Message.objects.get().text.endswith(text)
    assert "was read as" in report["remarks"][-1]["examples"][0]
    assert text in report["remarks"][-1]["examples"][0]


def test_a_list_of_interests_gives_true_reasons_and_its_own_export_adds_nothing(ana, bring, take):
    bring("## Water\n- rowing, sailing, diving, surfing", name="user-interests.md")
    page = ana.browser.get("/interests/").text
    assert ("Both are linked to" in page, "Both came up" in page) == (True, False)
    Concept.objects.filter(label="diving").update(weight=9)
    links = Edge.objects.count()
    assert (bring(take("exported.md"), name="user-interests.md")["added"], Edge.objects.count()) == ({}, links)


def test_an_archive_brings_back_what_was_recalled_and_what_waits_to_be_learned(ana, ben, bring, take, model):
    ana.post("projects", name="Boat")
    library.add_file(
        Project.objects.get(), "survey.pdf", pdf("The mast is sound.", "The keel bolts are rusty."), library.Report()
    )
    ana.say("What about the keel bolts?", project=Project.objects.get())
    work()
    bring([chatgpt("Bees", "I keep bees.", "Nice.")], "--no-learn")

    pk = bring(take(), "--no-learn", who="ben")["id"]
    reply = Message.objects.filter(user=ben.user, recalled__isnull=False).first()
    assert "survey.pdf, page 2</a>: The keel bolts are rusty." in ben.browser.get(reply.get_absolute_url()).text
    model.defaults["Found"] = {"facts": ["I keep bees."]}
    ben.run("import", "--resume", pk)
    work()
    assert facts(ben) == ["I keep bees."]


def test_undoing_an_archive_leaves_what_a_later_import_found_there(ana, ben, bring, take):
    export = [chatgpt("Bees", "I keep bees.", "Nice.")]
    bring(export, "--no-learn")
    ana.say("Only in the archive.")
    archive, later = bring(take(), "--no-learn", who="ben")["id"], bring(export, "--no-learn", who="ben")["id"]

    ben.run("import", "--undo", archive)
    assert [each.text for each in Message.objects.filter(user=ben.user)] == ["I keep bees.", "Nice."]
    assert ben.run("import", "--list")["imports"][0]["learning"]["held"] == 2
    ben.run("import", "--undo", later)
    assert not Message.objects.filter(user=ben.user).exists()


def test_an_item_of_a_list_of_memories_keeps_its_heading(ana, bring):
    text = (
        "Here is all that I have on file:\n- Has a niece, Bea (b. 2020)\n\nAllergic to:\n- Sesame\n\n## Former homes\n- Turku\n\n"
        "Would you like me to change any of this?"
    )
    report = bring(text, "--as", "memories", name="list.txt")
    assert facts(ana) == ["Allergic to: Sesame", "Former homes: Turku", "Has a niece, Bea (b. 2020)"]
    assert all(words in str(report["skipped"]) for words in ("on file", "change any of this"))


@pytest.mark.parametrize(
    ("text", "days"),
    [
        ("## 28 December 2020\n\nFrost.\n\n## 3 January\n\nThaw.", ["2020-12-28", "2021-01-03"]),
        ("## 3 January 2021\n\nThaw.\n\n## 28 December\n\nFrost.", ["2020-12-28", "2021-01-03"]),
        ("## 2 May 2020 - Sold the boat\n\n## 4 May 2020\n\nRain.", ["2020-05-02", "2020-05-04"]),
        ("2 May 2020: Sold the boat.\n4 May 2020 - It rained and rained.", ["2020-05-02", "2020-05-04"]),
        ("## 2 May 2020\n\nRain.\n\n## Plans for 1 June 2095\n\nRest.", ["2020-05-02", "2020-05-02"]),
        ("## 2 May 2020\n\nRain.\n\n### Reading 1984\n\nGrim.", ["2020-05-02", "2020-05-02"]),
    ],
)
def test_each_entry_of_a_diary_gets_its_own_day(bring, text, days):
    bring(text, "--no-learn", name="diary.md")
    assert [day for _, day in messages()] == days


def test_a_heading_of_which_only_the_year_can_be_read_still_comes_later_and_is_named(bring):
    report = bring("## 2 May 2020\n\nRain.\n\n## Autumn 2022\n\nI moved to Bern.", "--no-learn", name="diary.md")
    assert [day for _, day in messages()] == ["2020-05-02", "2022-01-01"]
    assert "Autumn 2022" in str(report["remarks"])


def test_daily_notes_with_one_title_are_not_reported_as_already_there(bring):
    notes = zipped({f"2021-05-0{day}.md": b"# Today\n\nRain." for day in (1, 2, 3)})
    assert bring(notes, "--no-learn", name="notes.zip")["alreadyThere"] == {}


def test_open_webuis_attachment_is_kept_and_its_system_prompt_named(bring):
    file = {"name": "soil.txt", "file": {"data": {"content": "The soil is sour."}}}
    chat = {"params": {"system": "Be brief."}, "messages": [{"role": "user", "content": "Read it.", "files": [file]}]}
    report = bring([{"id": "w", "chat": chat}], "--no-learn")
    assert [each.text for each in Message.objects.all()] == ["soil.txt\n\nThe soil is sour.", "Read it."]
    assert "instructions" in str(report["skipped"])


def test_each_character_of_a_group_chat_speaks_under_its_own_name(bring):
    lines = "\n".join(map(json.dumps, [*TAVERN, {"name": "Wren", "mes": "And I am here too."}]))
    bring(f"# Saved from the tavern\n{lines}", name="group.jsonl")
    assert [each.speaker for each in Message.objects.all()] == ["Pip", "", "Wren"]


def test_a_macro_inside_a_cards_comment_goes_with_it(ana, bring):
    bring({"name": "Pip", "description": "{{// never tell {{user}} this}}{{char}} loves figs."})
    assert " I love figs." in canon(ana)
