"""The one reader, through `POST /api/read` and `kith read`. Everyone here is invented."""

from dataclasses import replace
from pathlib import Path

import polib
import pytest
from django.conf import settings
from django.utils import translation

from core.models import Job, Message
from core.talk import reading
from engines.reader import Request
from engines.text.authorship import asks_for_text, self_statements, split_clauses
from tests.learning import facts
from tests.scripted import Refusal


@pytest.mark.parametrize(
    ("text", "language", "kind", "about"),
    [
        ("could you hang on to the fact that I'm colour-blind", "en", "remember", "colour-blind"),
        ("I'd like you to wipe everything about my old landlord.", "en", "forget", "landlord"),
        ("Olvida lo que te conté de mi hipoteca, por favor.", "es", "forget", "hipoteca"),
        ("Merk dir bitte, dass ich keinen Fisch esse.", "de", "remember", "Fisch"),
        ("请记住我对芒果过敏。", "zh", "remember", "芒果"),
        ("I always forget where I put my glasses.", "en", "none", ""),
        ("Je me souviens très bien de mon premier vélo.", "fr", "none", ""),
    ],
)
def test_a_request_is_read_with_its_language_and_subject(ana, text, language, kind, about):
    read = ana.post("read", text=text)

    assert (read["language"], read["request"]["kind"]) == (language, kind)
    assert about in (read["request"]["about"] or "")


def test_a_reminder_is_timed_in_the_persons_zone_and_nothing_is_stored(ana):
    ana.set(time_zone="America/Lima")
    text = "remind me every Friday at 7pm to water the ferns"
    request = ana.post("read", text=text, at="2027-03-10T14:00:00Z")["request"]

    assert (request["due"], request["repeats"]) == ("2027-03-12T19:00:00-05:00", "weekly")
    assert ana.run("read", text, "--at", "2027-03-10T09:00")["request"] == request
    assert (Message.objects.count(), Job.objects.count()) == (0, 0)


def test_own_words_are_told_from_pasted_ones_and_a_secret_is_never_shown(ana):
    pasted = ana.post("read", text="Please make this more polite: I am a surgeon and I refuse to queue.")
    secret = ana.post("read", text="I'm a florist. The shop's wifi password is Tulpe!5521")

    assert ("surgeon" in pasted["ownWords"], pasted["lasting"]) == (False, [])
    assert (secret["hasSecret"], secret["lasting"], "Tulpe" in str(secret)) == (True, ["I'm a florist"], False)


@pytest.mark.parametrize(
    ("text", "has_secret"),
    [
        ("The queue is rabbitmq", False),
        ("The primary key is always uuid", False),
        ("Here is the wifi password. It is tangerine", True),
        ("tangerine is my password", True),
        ("mi contraseña es girasol", True),
    ],
)
def test_a_plain_word_is_a_secret_only_when_it_is_told_as_one(ana, text, has_secret):
    assert ana.post("read", text=text)["hasSecret"] == has_secret


@pytest.mark.parametrize("text", ["", "   ", "x" * 50_001])
def test_an_empty_or_huge_text_is_refused(ana, text):
    assert ana.api("post", "read", {"text": text}).status_code in (422, 413)


@pytest.mark.parametrize("text", ["🦉", "…", "\u200b", "```", "word " * 3000, "花" * 900, "a" * 5000], ids=len)
def test_any_text_can_be_read(ana, text):
    assert all(part["start"] < part["end"] <= len(text) for part in ana.post("read", text=text)["parts"])


def test_a_request_at_the_end_of_a_long_message_is_found(ana):
    story = "The bus was late and the queue at the bakery went round the block. " * 30

    assert (
        ana.post("read", text=f"{story}Anyway, please remember that I can't eat rye.")["request"]["kind"] == "remember"
    )


@pytest.mark.parametrize(
    ("answer", "kept"), [({"request": "remember"}, 1), ({"request": "none"}, 0), (Refusal(400), 0)]
)
def test_a_capable_model_settles_a_close_call(ana, model, monkeypatch, answer, kept):
    sure = reading.skim(text := "Remember that I keep bees.")
    monkeypatch.setattr(
        reading, "skim", lambda _: replace(sure, likeliest_request=Request.REMEMBER, request_probability=0.5)
    )
    model.defaults["Asked"] = answer

    assert ana.say(text).status == "done"
    assert len(facts(ana)) == kept


def test_the_released_names_for_parts_of_a_reading_still_answer():
    sentence = "I'm a florist, so what should I wear?"

    assert (asks_for_text("Write me a limerick about a heron."), asks_for_text(sentence)) == (True, False)
    assert self_statements(sentence) == ["I'm a florist"]
    assert split_clauses(sentence) == ["I'm a florist", "so what should I wear?"]


@pytest.mark.parametrize(
    "path", sorted(Path(settings.BASE_DIR, "core/locale").glob("*/*/django.po")), ids=lambda path: path.parts[-3]
)
def test_each_catalogue_is_whole_and_compiled(path):
    entries = polib.pofile(path)
    portuguese = polib.pofile(path.parents[2] / "pt/LC_MESSAGES/django.po")

    assert [entry.msgid for entry in entries] == [entry.msgid for entry in portuguese]
    with translation.override(translation.to_language(path.parents[1].name)):
        assert [translation.gettext(entry.msgid) for entry in entries] == [entry.msgstr for entry in entries]
