import json
from datetime import date

import pytest

from abm.models import ABMItem
from archive import importing, limits
from archive.models import Import
from archive.readers import jsonstream, threads
from core.models import Conversation, Job, Message, Passage
from tests.archive.samples import MAY_2023, as_json, chatgpt, gpt_node, png, zipped
from tests.people import work
from ucm.models import UserFact

TRIP = chatgpt("Trip", "Is the café in Évora open?", "It opens at nine.")
BEES = chatgpt("Bees", "I keep bees.", "I grew up in Oslo.", at=MAY_2023 + 86400)


def texts():
    return list(Message.objects.values_list("text", flat=True))


def test_chats_arrive_with_their_dates_and_only_their_owner_finds_them(ana, ben, bring):
    report = bring([TRIP, BEES])
    assert (report["format"], report["added"]) == ("chatgpt", {"conversations": 2, "messages": 4})
    question, answer = Conversation.objects.get(title="Trip").messages.all()
    assert (question.at.date(), answer.reply_to, answer.speaker) == (date(2023, 5, 24), question, "ChatGPT")
    assert ana.get("search", q="evora")["results"][0]["id"] == question.pk
    assert ben.get("search", q="evora")["results"] == []


def test_a_second_run_adds_nothing_and_a_later_export_only_what_is_new(bring):
    bring([TRIP])
    again = bring([TRIP])
    assert (again["added"], again["alreadyThere"]) == ({}, {"conversations": 1, "messages": 2})
    assert bring([chatgpt("Trip", "Is the café in Évora open?", "It opens at nine.", "Thanks.")])["added"] == {
        "messages": 1
    }


def test_only_the_visible_words_of_the_current_branch_are_kept(bring):
    spoken = {"content_type": "multimodal_text", "parts": [{"asset": 1}, {"text": "Spoken."}, "Typed."]}
    mapping = {
        "a": gpt_node("g", "system", "Be brief."),  # A cycle
        "b": gpt_node("a", "user", "Hidden.", metadata={"is_visually_hidden_from_conversation": True}),
        "old": gpt_node("b", "user", "Edited away."),
        "c": gpt_node("b", "user", "", content=spoken),
        "d": gpt_node("c", "assistant", "search()", recipient="browser"),
        "e": gpt_node("d", "tool", "Results."),
        "f": gpt_node("e", "assistant", "", content={"content_type": "thoughts", "parts": ["Hmm."]}),
        "g": gpt_node("f", "assistant", "Yes【1†source】."),
    }
    report = bring({"conversations": [{"mapping": mapping, "current_node": "g"}, {"mapping": 7}, {"mapping": {}}]})
    assert texts() == ["Spoken.\nTyped.", "Yes."]
    assert [each["count"] for each in report["skipped"]] == [1, 5, 1, 1, 1]


def test_claude_follows_the_newest_leaf_and_prefers_blocks(bring):
    def said(uuid, parent, sender, text, minute):
        blocks = [{"type": "thinking", "text": "Hmm."}, {"type": "text", "text": text}]
        at = f"2025-01-01T10:0{minute}:00Z"
        return {
            "uuid": uuid,
            "parent_message_uuid": parent,
            "sender": sender,
            "text": "flat",
            "content": blocks,
            "created_at": at,
        }

    branched = [
        said("1", "0", "human", "Hi.", 1),
        said("2", "1", "assistant", "New.", 3),
        said("3", "1", "assistant", "Old.", 2),
    ]
    flat = [{"sender": "human", "text": "One."}, {"sender": "assistant", "text": "Two."}]
    assert bring([{"uuid": "a", "chat_messages": branched}, {"chat_messages": flat}])["format"] == "claude"
    assert texts() == ["Hi.", "New.", "One.", "Two."]


@pytest.mark.parametrize(
    "saved",
    [
        *(
            json.dumps([TRIP], ensure_ascii=False, indent=1).replace("\n", "\r\n").encode(each)
            for each in ("utf-8-sig", "utf-16", "utf-16-be", "cp1252")
        ),
        as_json([TRIP]).replace(b"mapping", b"Mapping").replace(b'"user"', b'"User"'),
        as_json([TRIP]).replace(b"nine", rb"ni\u0000n\udc00e"),
        as_json(TRIP),
        zipped({"export/conversations.json": as_json([TRIP]), "export/photo.png": b"x"}),
        zipped({"conversations-000.json": as_json([TRIP]), "conversations-001.json": b"[]"}),
        zipped({"part.zip": zipped({"conversations-000.json": as_json([TRIP])}), "media.zip": zipped({"a.wav": b"x"})}),
    ],
    ids=range(10),
)
def test_an_export_reads_the_same_however_it_was_saved(bring, monkeypatch, saved):
    monkeypatch.setattr(jsonstream, "CHUNK", 7)
    bring(saved, name="renamed.txt")
    assert texts() == ["Is the café in Évora open?", "It opens at nine."]


def test_brackets_and_escapes_inside_words_are_only_words(bring, monkeypatch):
    monkeypatch.setattr(jsonstream, "CHUNK", 5)
    words = 'a \\" ' + "[" * 300 + " \\u0000 😀 \\"
    bring([chatgpt("Code", words)])
    assert texts() == [words]


def test_a_message_longer_than_the_limit_is_split_not_cut(bring):
    report = bring([chatgpt("Long", words := "many words " * 40_000 + "end")])
    assert "".join(texts()) == words
    assert (report["added"], report["alreadyThere"]) == ({"conversations": 1, "messages": 9}, {})


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (as_json([TRIP] * 300)[:-30], "cut off"),
        (as_json([TRIP]) + b"]", "not valid JSON"),
        (zipped({"conversations.json": as_json([TRIP])})[:-30], "cut off"),
        (zipped({"conversations-000.json": as_json([TRIP]), "conversations-001.json": b"[{"}), "cut off"),
        (zipped({"a.jpg": b"x", "b.jpg": b"y"}), "holds no conversations.json"),
        (zipped({"[Content_Types].xml": b"x", "xl/workbook.xml": b"y"}), "save it as CSV"),
        (zipped({"a.zip": zipped({"b.zip": zipped({"conversations.json": b"[]"})})}), "nests more than 2 zips"),
        (b"[" * 100_000, "levels deep"),
        (bytes(range(256)), "not text"),
        (b"<!DOCTYPE html><p>Chats", "web page"),
        ([{"a": 1}], "no ChatGPT or Claude conversations"),
        ({"a": 1}, "does not know"),
        ({"data_files": []}, "fetch the conversations zip"),
        ({"concepts": {}, "personality": "dry"}, "could be a"),
        ({"concepts": {"a": {"weight": "heavy"}}}, "concepts.a.weight"),
        ({"researchMode": "psychic"}, "research_mode"),
        (png(), "no character card"),
        (png(chara={"name": "Pip"})[:-20], "cut off"),
        ("Facts\nI keep bees.", "notes or a list of facts"),
        ("fact,date\nI keep bees.,01/02/2024", "line 2 could have the day or the month first"),
        ('fact,date\nI keep bees.,\n"I like', "line 3 is never closed"),
        ("fact,text\na,b", "two columns"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_wrong_file_names_its_cause_and_changes_nothing(bring, content, cause):
    assert cause in bring(content, status=1)["error"]
    assert not any(model.objects.exists() for model in (Import, Message, UserFact, ABMItem))


@pytest.mark.parametrize(
    ("limit", "cause"),
    [
        ("UNPACKED", "MB to read"),
        ("ONE_ITEM", "an entry of over"),
        ("RATIO_FROM", "times its size"),
        ("MEMBERS", "files"),
    ],
)
def test_limits_refuse(bring, monkeypatch, limit, cause):
    monkeypatch.setattr(limits, limit, 1 if limit == "MEMBERS" else 100_000)
    large = zipped({"conversations.json": as_json([chatgpt("Big", "a" * 2_000_000)]), "user.json": b"{}"})
    assert cause in bring(large, status=1)["error"]


def test_an_interrupted_import_resumes_as_the_same_one(ana, bring, monkeypatch):
    monkeypatch.setattr(threads, "STEP_MESSAGES", 2)
    take = importing._take
    with monkeypatch.context() as patch:
        patch.setattr(
            importing, "_take", lambda batch, number, step: take(batch, number, step) if number < 2 else 1 / 0
        )
        with pytest.raises(ZeroDivisionError):
            bring([TRIP, BEES])
    assert len(texts()) == 2
    report = bring([TRIP, BEES], name="renamed")
    assert (report["added"], report["alreadyThere"]) == ({"conversations": 2, "messages": 4}, {})
    ana.run("import", "--undo", Import.objects.get().pk)
    assert texts() == []


def test_learning_goes_newest_first_and_only_from_the_persons_words(ana, bring, model):
    model.will("Found", {"facts": ["I keep bees."]})
    private = chatgpt("Private", "I am a nurse.", is_do_not_remember=True)
    report = bring([chatgpt("Old", "I play the cello."), BEES, private])
    assert report["learning"] == {"total": 4, "held": 0, "queued": 4, "failed": 0, "modelCalls": 4}
    first = Job.objects.filter(kind="facts").first()
    assert Message.objects.get(pk=first.object_id).text == "I keep bees."
    work()
    assert UserFact.objects.get(text="I keep bees.").said_at.date() == date(2023, 5, 25)
    assert set(Message.objects.learnable().values_list("text", flat=True)) == {"I keep bees.", "I play the cello."}
    assert not ABMItem.objects.filter(text__contains="Oslo").exists()
    assert ana.run("import", "--list")["imports"][0]["learning"]["modelCalls"] == 0


def test_learning_can_wait_be_paused_and_follow_consent(ana, bring, model):
    ana.set(facts=False)
    pk = bring([BEES], "--no-learn")["id"]
    assert not Message.objects.learnable().exists()
    assert ana.run("import", "--resume", pk)["learning"]["queued"] == 1
    assert ana.run("import", "--pause", pk)["learning"]["held"] == 1
    work()
    assert model.requests == []
    ana.set(facts=True)
    assert ana.run("import", "--resume", pk)["learning"]["queued"] == 2


def test_undo_takes_what_was_learned_and_leaves_what_was_said_since(ana, bring, model):
    model.will("Found", {"facts": ["I keep bees."]})
    pk = bring([TRIP, BEES])["id"]
    work()
    assert UserFact.objects.exists()
    ana.post("messages", messages=[{"role": "user", "text": "Still open?", "sessionId": "chatgpt:Trip"}], learn=False)
    ana.run("import", "--undo", pk)
    assert (texts(), Conversation.objects.get().title, Passage.objects.count()) == (["Still open?"], "Trip", 1)
    assert not UserFact.objects.exists()
