from datetime import timedelta

import pytest

from abm.models import ABMItem
from chat import revising, turn
from core.models import ToolCall
from reminders import clock as reminder_clock
from reminders.models import Reminder
from tests.people import work

pytestmark = pytest.mark.usefixtures("clock")


def pending(person):
    return [(each["text"], each["at"][:16], each["repeats"]) for each in person.get("reminders")["reminders"]]


def test_kith_itself_sets_it_states_it_and_can_take_it_back(ana, model, either_size):
    reply = ana.say("remind me at 6 to ring the farrier")
    work()
    assert reply.text == "Reminder set for Wednesday 10 Mar 2027, 18:00 WET: ring the farrier"
    assert (pending(ana), model.asked("chat")) == ([("ring the farrier", "2027-03-10T18:00", None)], [])
    assert not ABMItem.objects.filter(by_hand=False).exists()

    assert "Undone." in ana.browser.post(f"/m/{reply.pk}/undo/", {"call": ToolCall.objects.get().pk}).text
    assert pending(ana) == []


def test_it_is_stated_and_arrives_in_the_language_that_it_was_asked_in(ana, clock):
    reply = ana.say("erinnere mich jeden Freitag um 17 Uhr daran, die Blumen zu gießen")
    assert reply.text.startswith("Erinnerung gestellt für Freitag 12. März 2027, 17:00 WET, und dann jede Woche")
    clock.shift(timedelta(days=2, hours=8))
    reminder_clock.tick()
    assert reply.conversation.messages.last().text.startswith("Erinnerung: ")


@pytest.mark.parametrize(
    ("said", "answers", "at"),
    [
        ("remind me to descale the kettle", ["tomorrow", "at 7pm"], "2027-03-11T19:00"),
        ("remind me tomorrow to descale the kettle", ["8am"], "2027-03-11T08:00"),
        ("remind me on Friday at 6 to descale the kettle", ["in the evening"], "2027-03-12T18:00"),
        ("remind me today at 7am to descale the kettle", ["in 20 minutes"], "2027-03-10T09:20"),
    ],
)
def test_an_unclear_or_past_time_gets_a_question_whose_answer_completes_it(ana, said, answers, at, either_size):
    for text in (said, *answers[:-1]):
        assert ana.say(text, "one").text.endswith("?")
        assert pending(ana) == []
    ana.say(answers[-1], "one")
    assert pending(ana) == [("descale the kettle", at, None)]


def test_other_news_with_a_time_in_it_is_no_answer(ana):
    ana.say("remind me to descale the kettle", "one")
    ana.say("Oh and I have a job interview on Friday at 3pm.", "one")
    assert pending(ana) == []


@pytest.mark.parametrize("said", ["That reminds me of a week in Ghent.", "Remind me, who painted The Scream?"])
def test_a_near_miss_sets_nothing(ana, model, said):
    assert ana.say(said).text == model.defaults["chat"]
    assert pending(ana) == []


def test_reminders_are_listed_moved_and_cancelled_in_words(ana):
    ana.say("remind me tomorrow at 6pm to ring the farrier", "one")
    ana.say("remind me every day at 9pm to lock the hen house", "one")
    listed = ana.say("what reminders do I have?", "two").text
    assert "ring the farrier" in listed
    assert "21:00 WET, and then every day" in listed

    assert "Which reminder" in ana.say("cancel that reminder", "three").text
    assert "no such reminder" in ana.say("cancel the reminder about the mortgage", "two").text
    ana.say("move the farrier reminder to 7", "two")
    cancelled = ana.say("cancel the hen house reminder", "two")
    assert pending(ana) == [("ring the farrier", "2027-03-11T19:00", None)]
    ana.browser.post(f"/m/{cancelled.pk}/undo/", {"call": cancelled.tool_calls.get().pk})
    assert len(pending(ana)) == 2


def test_one_that_has_just_arrived_is_snoozed_in_words(ana, clock):
    ana.say("remind me in 10 minutes to turn the compost", "one")
    clock.shift(timedelta(minutes=10, seconds=20))
    reminder_clock.tick()
    ana.say("remind me again in half an hour", "one")
    assert pending(ana) == [("turn the compost", "2027-03-10T09:40", None)]


def test_one_that_was_just_set_is_corrected_or_cancelled_without_being_named(ana):
    ana.say("remind me tomorrow at 6pm to ring the farrier", "one")
    ana.say("make it 7 instead", "one")
    assert pending(ana) == [("ring the farrier", "2027-03-11T19:00", None)]
    ana.say("cancel it", "one")
    assert pending(ana) == []


@pytest.mark.parametrize("text", ["no", "no, I meant my sister", "they cancelled my haircut", "please don't remove it"])
def test_other_words_after_a_reminder_leave_it(ana, text):
    ana.say("remind me tomorrow at 6pm to ring the farrier", "one")
    ana.say(text, "one")
    assert pending(ana) == [("ring the farrier", "2027-03-11T18:00", None)]


def test_a_reminder_can_carry_a_request(ana):
    ana.say("every Sunday evening, ask me how the week went")
    assert pending(ana) == [("ask me how the week went", "2027-03-14T19:00", "weekly")]
    assert Reminder.objects.get().is_request


def test_regenerating_sets_no_second_one_and_editing_replaces_it(ana, clock):
    reply = ana.say("remind me in two hours to feed the starter")
    clock.shift(timedelta(minutes=5))
    again = revising.write_again(reply)
    assert "".join(turn.answer(again)) == reply.text
    assert (len(pending(ana)), again.tool_calls.count()) == (1, 1)

    list(turn.answer(revising.edit(reply.reply_to, "remind me at 3pm to feed the starter")))
    assert pending(ana) == [("feed the starter", "2027-03-10T15:00", None)]


def test_none_is_kept_from_talk_off_the_record(ana):
    assert "off the record" in ana.say("remind me at 6pm to ring the clinic", off_record=True).text
    assert pending(ana) == []


def test_a_promise_to_remind_stands_only_when_one_was_set(ana, model, either_size):
    model.defaults["chat"] = "Good luck! I'll remind you the evening before."
    reply = ana.say("My driving test is soon.", "one")
    assert reply.text == "Good luck! I have set no new reminder. Tell me what and when, and I will."
    ana.say("remind me on Monday at 7pm to find my licence", "one")
    assert ana.say("Thanks a lot.", "one").text == model.defaults["chat"]


def test_the_model_cannot_state_a_reminder_of_its_own_after_a_real_one(ana, model):
    ana.say("remind me on Monday at 7pm to find my licence", "one")
    model.defaults["chat"] = "Reminder set for Friday 19 Mar 2027, 10:00: book the test."
    assert ana.say("Thanks a lot.", "one").text == "I have set no new reminder. Tell me what and when, and I will."


def test_skipping_leaves_out_only_the_next_time(ana):
    ana.post("reminders", text="worm the goats", at="2027-03-11T07:00", repeats="daily")
    assert "can only skip its next time" in ana.say("Skip the goats reminder on Saturday").text
    assert pending(ana) == [("worm the goats", "2027-03-11T07:00", "daily")]
    ana.say("please skip tomorrow's reminder about the goats")
    assert pending(ana) == [("worm the goats", "2027-03-12T07:00", "daily")]


def test_a_time_in_another_zone_gets_a_question_and_a_place_in_the_subject_does_not(ana):
    assert "your own clock" in ana.say("Remind me tomorrow at 4pm Tokyo time to dial in", "one").text
    ana.say("7am", "one")
    ana.say("Remind me tomorrow at 4pm to book the hotel in Tokyo", "two")
    assert [at for _, at, _ in pending(ana)] == ["2027-03-11T07:00", "2027-03-11T16:00"]


def test_a_few_words_answer_which_reminder_is_meant(ana):
    for who in ("farrier", "bank"):
        ana.post("reminders", text=f"ring the {who}", at="2027-03-11T18:00")
    assert "Which reminder" in ana.say("cancel the reminder to ring", "one").text
    ana.say("the bank one", "one")
    assert [text for text, _, _ in pending(ana)] == ["ring the farrier"]


def test_a_question_about_a_day_is_told_of_its_reminders(ana, model):
    ana.post("reminders", text="ring the farrier", at="2027-03-11T18:00")
    ana.say("What have I got on tomorrow?")
    assert "ring the farrier" in model.prompt()
