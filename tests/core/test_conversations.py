import pytest

from core.errors import InvalidError
from core.forgetting import withhold
from core.models import Conversation, Message
from tests.people import work


def said(text="I keep bees.", **details):
    return {"role": "user", "text": text, **details}


def test_a_known_external_id_is_skipped_for_that_person_only(ana, ben):
    twice = [said(externalId="a"), said(externalId="a")]

    assert [each.post("messages", messages=twice)["stored"] for each in (ana, ana, ben)] == [1, 0, 1]


def test_messages_can_be_indexed_without_being_learned(ana, model):
    ana.post("messages", messages=[said()], learn=False)
    work()

    assert model.requests == []
    assert [hit["text"] for hit in ana.get("search", q="bees")["results"]] == ["I keep bees."]


def test_a_recorded_conversation_takes_its_place_by_when_it_was_held(ana):
    ana.say("hello", "today")
    ana.post("messages", messages=[said(sessionId="old", at="2020-01-01T12:00:00Z")])

    assert [conversation.session_id for conversation in Conversation.objects.all()] == ["today", "old"]


@pytest.mark.parametrize(
    ("wrong", "status"), [(said(" \x00"), 422), (said("a" * 50_001), 413), (said(sessionId="a" * 256), 422)]
)
def test_a_batch_with_a_bad_message_stores_nothing(ana, wrong, status):
    assert ana.api("post", "messages", {"messages": [said(), wrong]}).status_code == status
    assert not Message.objects.exists()


def test_a_title_holds_no_secret(ana):
    assert "hunter22" not in ana.say("My password is hunter22").conversation.title


def test_a_conversation_on_the_record_cannot_be_taken_off_it(ana):
    ana.say("hello", "one")

    with pytest.raises(InvalidError):
        ana.say("Between us…", "one", off_record=True)


def test_withholding_a_message_clears_a_shorter_title_of_its_words(ana):
    said = ana.say("My peanut allergy has got worse.").reply_to
    Conversation.objects.update(title="My peanut allergy")
    withhold(Message.objects.filter(pk=said.pk))
    assert Conversation.objects.get().title == ""
