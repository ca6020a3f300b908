"""When a fact was said, when it happened and until when it holds. Everyone here is invented."""

from datetime import UTC, date, datetime

import pytest
import time_machine

from core.background import jobs
from core.inference import llm
from tests.learning import facts, give, teach
from tests.people import work
from ucm.models import UserFact
from ucm.timing import timing_of

WEDNESDAY = date(2023, 5, 24)
NOON = datetime(2023, 5, 24, 12, tzinfo=UTC)


@pytest.mark.parametrize(
    ("said", "happened"),
    [
        ("I moved to Rome yesterday.", "2023-05-23"),
        ("Mudei-me para o Porto ontem.", "2023-05-23"),
        ("I got married last year.", "2022"),
        ("Ich habe letzte Woche einen Hund adoptiert.", "2023-05-15 to 2023-05-21"),
        ("I took up fencing this Monday.", "2023-05-22"),
        ("I have an interview on Tuesday, for a post.", "2023-05-30"),
        ("I had an interview on Tuesday.", "2023-05-23"),
        ("My driving test is on 3 June.", "2023-06-03"),
        ("I swim on Sundays.", ""),
        ("I write for Psychology Today.", ""),
    ],
)
def test_a_facts_words_stay_and_its_date_is_a_field(ana, said, happened):
    fact = give(ana, said, at=NOON.isoformat())

    assert (fact.text, fact.happened) == (said, happened)


def test_a_date_that_the_model_left_out_is_taken_from_the_persons_words():
    assert timing_of("I moved to Rome.", WEDNESDAY, "moved to Rome yesterday").happened[0] == date(2023, 5, 23)


@pytest.mark.parametrize(
    ("said", "last_day"),
    [
        ("I'm in Lisbon for the next two weeks.", date(2023, 6, 7)),
        ("I'm on leave until Friday.", date(2023, 5, 26)),
        ("I have an exam tomorrow.", date(2023, 6, 1)),
        ("I'm visiting Lisbon.", date(2023, 6, 23)),
        ("I became an aunt this week.", None),
        ("I played chess as a child.", None),
        ("I'm nervous about flying.", None),
        ("I'm in sales.", None),
        ("I lived in Rome until 2019.", None),
        ("I go to church on Sunday mornings.", None),
        ("My birthday is on 3 June.", None),
        ("My birthday is tomorrow.", None),
    ],
)
def test_only_what_is_temporary_gets_an_end(said, last_day):
    assert timing_of(said, WEDNESDAY).last_day == last_day


@pytest.mark.usefixtures("either_size")
def test_the_dates_stand_beside_the_fact_for_the_person_and_the_model(ana, model):
    with time_machine.travel(NOON):
        said = teach(ana, model, "I have a driving test on Friday.")
        page = ana.browser.get(said.get_absolute_url()).text
        ana.say("When is my driving test?")

    assert "2023-05-26" in page
    in_full = "said 2023-05-24, refers to 2023-05-26, holds until 2023-06-02"
    assert ("that is on Friday 26 May 2023" if llm.profile().needs_help else in_full) in model.prompt()


def test_the_same_words_in_another_week_are_another_appointment(ana):
    for day in ("2023-05-22", "2023-05-29"):
        with time_machine.travel(datetime.fromisoformat(f"{day}T12:00Z")):
            give(ana, "I have the dentist on Thursday.")

    assert sorted(fact.happened for fact in UserFact.objects.all()) == ["2023-05-25", "2023-06-01"]


def stored_by_an_earlier_release(person, text, quote, **fields):
    message = person.say(quote).reply_to
    fact = UserFact.objects.create(user=person.user, text=text, said_at=NOON, **fields)
    fact.cite(message, quote)
    jobs.enqueue("mend", person.user, [fact.pk])
    return fact


@pytest.mark.parametrize(
    ("stored", "quote"),
    [
        ("I write for Psychology on 2023-05-24.", "I write for Psychology Today."),
        ("I have been a vegan since 2023-05-23.", "I have been a vegan since yesterday."),
        ("Mudei-me para o Porto em 2023-05-23.", "Mudei-me para o Porto ontem."),
        ("I took up fencing on 2023-05-29.", "I took up fencing this Monday."),
        ("I got married last year (2022).", "I got married last year."),
        ("I was born on 1990-04-12.", "I was born on 1990-04-12."),
        ("My favourite film is Dune (2021).", "My favourite film is Dune (2021)."),
    ],
)
def test_words_that_an_earlier_release_garbled_are_mended_from_their_quote(ana, stored, quote):
    stored_by_an_earlier_release(ana, stored, quote)
    work()

    assert facts(ana) == [quote]


def test_lasting_news_that_an_earlier_release_let_expire_comes_back(ana):
    end = datetime(2023, 6, 5, tzinfo=UTC)
    text, quote = "I became an aunt this week (2023-05-22 to 2023-05-28).", "I became an aunt this week."
    stored_by_an_earlier_release(ana, text, quote, status="expired", expires_at=end, ended_at=end)
    work()

    assert [fact["text"] for fact in ana.get("facts/recall", topic="am I an aunt")["facts"]] == [quote]
