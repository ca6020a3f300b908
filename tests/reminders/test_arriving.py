from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from django.test import Client
from icalendar import Calendar

from core.background import jobs
from core.models import Job, Message
from engines.llm.profile import Traits
from reminders import clock as reminder_clock
from reminders import feed, recurrence, scheduling
from reminders.models import Reminder
from tests.curating import address
from tests.learning import give, teach
from tests.people import command, work
from tests.scripted import Refusal
from tests.threads import together
from ucm import curation
from ucm.models import UserFact

NEW_YORK = ZoneInfo("America/New_York")


def set_one(person, text="call the vet", at="2027-03-10T18:00", **details):
    return person.post("reminders", text=text, at=at, **details)["reminder"]


def arrived():
    reminder_clock.tick()
    return list(Message.objects.filter(role="system").values_list("text", flat=True))


@pytest.mark.parametrize(
    ("repeats", "start", "times"),
    [
        ("daily", "2027-03-13T08:00", ["03-13 08:00 EST", "03-14 08:00 EDT"]),
        ("daily", "2027-03-13T02:30", ["03-13 02:30 EST", "03-14 03:30 EDT", "03-15 02:30 EDT"]),
        ("daily", "2027-11-06T01:30", ["11-06 01:30 EDT", "11-07 01:30 EDT", "11-08 01:30 EST"]),
        ("weekdays", "2027-03-06T07:00", ["03-08 07:00 EST", "03-09 07:00 EST"]),
        ("weekly", "2027-03-11T17:00", ["03-11 17:00 EST", "03-18 17:00 EDT"]),
        ("monthly", "2027-01-30T09:00", ["01-30 09:00 EST", "02-28 09:00 EST", "03-30 09:00 EDT"]),
        ("yearly", "2028-02-29T09:00", ["02-29 09:00 EST", "02-28 09:00 EST"]),
    ],
)
def test_repeats_keep_to_the_wall_clock_and_the_calendar(repeats, start, times):
    moment, found = datetime(2027, 1, 1, tzinfo=UTC), []
    for _ in times:
        moment = recurrence.next_after(moment, repeats, datetime.fromisoformat(start), NEW_YORK)
        found.append(f"{moment.astimezone(NEW_YORK):%m-%d %H:%M %Z}")
    assert found == times


def test_a_reminder_arrives_once_at_its_time_with_no_model_and_in_quiet_hours(ana, ben, clock, model):
    set_one(ana, at="2027-03-10T23:30")
    clock.move_to(datetime(2027, 3, 10, 23, 29, tzinfo=UTC))
    assert arrived() == []
    clock.shift(timedelta(seconds=62))
    assert arrived() == arrived() == ["Reminder: call the vet"]
    assert model.requests == []
    assert ana.get("reminders") == ben.get("reminders", status="all") == {"reminders": []}
    assert ana.get("reminders", status="delivered")["reminders"][0]["text"] == "call the vet"


@pytest.mark.django_db(transaction=True)
def test_two_clusters_make_one_message(ana, clock):
    set_one(ana)
    clock.shift(timedelta(hours=9))
    together(*[reminder_clock.tick] * 4)
    assert len(arrived()) == 1


def test_one_that_was_missed_says_so_once_and_keeps_its_hour_in_summer(ana, clock):
    set_one(ana, repeats="daily")
    clock.shift(timedelta(days=20))
    assert (
        arrived()
        == arrived()
        == ["Reminder: call the vet\n\nThis is late: it was due on Wednesday 10 Mar 2027, 18:00 WET."]
    )
    assert ana.get("reminders")["reminders"][0]["at"] == "2027-03-30T18:00:00+01:00"


def test_a_snooze_does_not_shift_the_repeats(ana, clock):
    set_one(ana, repeats="daily")
    clock.shift(timedelta(hours=9))
    arrived()
    page = ana.browser.post(f"/m/{Message.objects.get().pk}/snooze/", {"minutes": 10}).text
    assert "18:10" in page
    clock.shift(timedelta(minutes=10, seconds=30))
    assert len(arrived()) == 2
    assert ana.get("reminders")["reminders"][0]["at"] == "2027-03-11T18:00:00Z"


def test_a_request_is_answered_as_a_turn_once_the_model_is_back(ana, clock, model):
    set_one(ana, "ask me how the week went", isRequest=True)
    clock.shift(timedelta(hours=9))
    model.defaults["chat"] = Refusal(401)
    command("work", status=1)
    model.defaults["chat"] = "How did your week go?"
    jobs.retry(Job.objects.all())
    work()
    assert [(each.role, each.text) for each in Message.objects.all()] == [
        ("system", "ask me how the week went"),
        ("assistant", "How did your week go?"),
    ]
    assert "ask me how the week went" in model.prompt()


def test_a_small_model_gets_a_request_without_the_talk_that_set_it(ana, clock, model, settings):
    settings.KITH_MODEL_PROFILE = Traits(needs_help=True)
    ana.say("every evening at 6pm, ask me how my knee is")
    clock.shift(timedelta(hours=12))
    command("work")
    assert model.prompt().endswith("ask me how my knee is")
    assert "Reminder set" not in model.prompt()


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ({"at": "2027-03-09T18:00"}, "has passed"),
        ({"text": " "}, "1 to 500"),
        ({"repeats": "hourly"}, "repeats"),
        ({"at": "soon"}, "at:"),
    ],
)
def test_a_wrong_reminder_is_refused_with_its_cause(ana, clock, body, cause):
    response = ana.api("post", "reminders", {"text": "call the vet", "at": "2027-03-11T18:00"} | body)
    assert (response.status_code, Reminder.objects.count()) == (422, 0)
    assert cause in response.json()["error"]


def test_the_api_and_the_command_change_snooze_and_cancel(ana, ben, clock):
    pk = ana.run("reminders", "add", "water the ferns", "--at", "tomorrow at 6pm")["reminder"]["id"]
    assert ana.api("patch", f"reminders/{pk}", {"repeats": "weekly"}).json()["reminder"]["repeats"] == "weekly"
    assert ana.post(f"reminders/{pk}/snooze", minutes=5)["reminder"]["at"] == "2027-03-11T18:05:00Z"
    changed = ana.run("reminders", "change", pk, "--at", "2027-03-12T07:00", "--repeats", "never")["reminder"]
    assert (changed["at"], changed["repeats"]) == ("2027-03-12T07:00:00Z", None)
    assert "unclear" in command("reminders", "add", "x", "--at", "2027-03-12", "--user", "ana", status=1)["error"]
    assert [person.api("delete", f"reminders/{pk}").status_code for person in (ben, ana, ana)] == [404, 200, 404]
    clock.shift(timedelta(days=3))
    assert arrived() == []


def test_the_page_and_the_admin_set_and_change_one(ana, clock):
    assert "has passed" in ana.browser.post("/reminders/", {"text": "stretch", "at": "2027-03-10T08:00"}).text
    page = ana.browser.post("/reminders/", {"text": "stretch", "at": "2027-04-01T08:00"}, follow=True).text
    assert "Thursday 1 April 2027, 08:00" in page
    reminder = Reminder.objects.get()
    form = {"text": "stretch well", "at": "2027-04-02T09:00", "repeats": "weekly"}
    assert ana.browser.post(f"{address(Reminder)}{reminder.pk}/change/", form).status_code == 302
    [shown] = ana.get("reminders")["reminders"]
    assert (shown["text"], shown["at"], shown["repeats"]) == ("stretch well", "2027-04-02T09:00:00+01:00", "weekly")


def test_an_appointment_is_offered_a_reminder_an_hour_before(ana, clock, model):
    said = teach(ana, model, "I have the dentist on Friday at 3pm.")
    assert "Would you like a reminder on Friday 12 Mar?" in ana.browser.get(said.get_absolute_url()).text
    page = ana.browser.post(f"/m/{said.pk}/remind/", {"fact": said.derived.first().object_id}).text
    assert "Fri 12 Mar, 14:00" in page
    ana.post("forget", about="the dentist", confirm=True)
    assert not Reminder.objects.exists()


def test_a_reminder_moves_with_its_appointment_and_back_when_that_is_undone(ana, clock, model):
    said = teach(ana, model, "I have the dentist on Friday at 3pm.")
    ana.browser.post(f"/m/{said.pk}/remind/", {"fact": said.derived.first().object_id})

    def reminders():
        return [(each["text"], each["at"][:16]) for each in ana.get("reminders")["reminders"]]

    moved = teach(ana, model, "My dentist appointment has moved to Saturday at 11am.")
    assert reminders() == [("My dentist appointment has moved to Saturday at 11am.", "2027-03-13T10:00")]
    curation.undo(UserFact.objects.active().get(), moved)
    assert reminders() == [("I have the dentist on Friday at 3pm.", "2027-03-12T14:00")]


def test_forgetting_its_subject_takes_a_reminder_and_its_messages(ana, clock):
    set_one(ana, "collect the inhaler", repeats="daily")
    clock.shift(timedelta(hours=9))
    assert arrived()
    ana.post("forget", about="inhaler", confirm=True)
    assert (arrived(), Reminder.objects.count()) == ([], 0)


def test_the_calendar_holds_reminders_and_the_agenda_until_its_address_is_revoked(ana, ben, clock):
    set_one(ana, "bins; glass, too", repeats="weekly")
    set_one(ben, "not hers")
    give(ana, "I have the dentist on Friday.")
    old, path = (ana.run("reminders", "new-calendar-address")["url"].split("8000")[1] for _ in range(2))

    weekly, dentist = Calendar.from_ical(Client().get(path).content).events
    assert (weekly["summary"], weekly["rrule"]["FREQ"]) == ("bins; glass, too", ["WEEKLY"])
    assert f"{weekly.start:%F %R} {weekly.start.tzinfo}" == "2027-03-10 18:00 Europe/Lisbon"
    assert str(dentist.start) == "2027-03-12"
    assert Client().get(old).status_code == 404
    ana.browser.post("/reminders/calendar/", {"revoke": ""})
    assert Client().get(path).status_code == 404


@pytest.mark.parametrize(
    ("put_off_by", "added"), [(timedelta(weeks=1), []), (timedelta(hours=2), ["2027-03-10 20:00"])]
)
def test_the_calendar_follows_a_repeat_that_is_skipped_or_snoozed(ana, clock, put_off_by, added):
    set_one(ana, "bins", repeats="weekly")
    reminder = Reminder.objects.get()
    [untouched] = Calendar.from_ical(feed.calendar_of(ana.user)).events
    scheduling.snooze(reminder, reminder.at + put_off_by)

    [event] = Calendar.from_ical(feed.calendar_of(ana.user)).events
    assert (untouched.exdates, untouched.rdates) == ([], [])
    assert [f"{moment:%F %R}" for moment in event.exdates] == ["2027-03-10 18:00"]
    assert [f"{moment:%F %R}" for moment, _ in event.rdates] == added
