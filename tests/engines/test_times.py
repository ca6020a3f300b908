from datetime import UTC, date, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engines.text.times import days_of, moment_of, repeat_of

WEDNESDAY = date(2026, 3, 11)
LISBON = ZoneInfo("Europe/Lisbon")
NOW = datetime(2026, 3, 11, 10, 30, tzinfo=LISBON)


@pytest.mark.parametrize(
    ("phrase", "language", "is_ahead", "days"),
    [
        ("this Monday", "en", False, "2026-03-09"),
        ("this Monday", "en", True, "2026-03-16"),
        ("last week", "en", False, "2026-03-02 2026-03-08"),
        ("until May", "en", True, "2026-05-01 2026-05-31"),
        ("for the next three weeks", "en", True, "2026-03-11 2026-04-01"),
        ("at 10 on the 3rd", "en", True, "2026-04-03"),
        ("há dois anos", "pt", False, "2024-01-01 2024-12-31"),
        ("el 6 de junio de 2015", "es", False, "2015-06-06"),
        ("jusqu'à la fin du mois", "fr", True, "2026-03-21 2026-03-31"),
        ("Am 1. Februar um 9", "de", True, "2027-02-01"),
        ("cinque anni fa", "it", False, "2021-01-01 2021-12-31"),
        ("下周三", "zh", True, "2026-03-18"),
        ("14-18 april", "en", True, "2026-04-14 2026-04-18"),
        ("April 14th to 18th", "en", True, "2026-04-14 2026-04-18"),
        ("du 9 au 13 mars", "fr", True, "2026-03-09 2026-03-13"),
        ("ontem", "en", False, "2026-03-10"),
        ("tomorrow", "xx", True, "2026-03-12"),
    ],
)
def test_a_phrase_names_its_days(phrase, language, is_ahead, days):
    first, last = days_of(phrase, language, WEDNESDAY, is_ahead=is_ahead)

    assert (str(first), str(last)) == (days[:10], days[-10:])


@pytest.mark.parametrize(
    "phrase",
    [
        "at 10",
        "6:30",
        "in 15",
        "3/5",
        "31 February",
        "two days before Diwali",
        "the week after next",
        "next Friday",
        "the 2nd Friday",
        "the last week of March",
        "in March",
        "samedi en huit",
        "八月初三",
        "3 mei",
        "",
    ],
)
def test_an_unclear_phrase_names_no_days(phrase):
    assert days_of(phrase, "en", WEDNESDAY, is_ahead=True) is None


@pytest.mark.parametrize(
    ("phrase", "language", "moment"),
    [
        ("at 6", "en", "03-11 18:00"),
        ("7am", "en", "03-12 07:00"),
        ("in an hour", "en", "03-11 11:30"),
        ("tonight at 12", "en", "03-12 00:00"),
        ("every night at 10", "en", "03-11 22:00"),
        ("every Wednesday at 3pm", "en", "03-11 15:00"),
        ("on the first of each month at 9", "en", "04-01 09:00"),
        ("terça às 14h30", "pt", "03-17 14:30"),
        ("mañana a las 9 de la mañana", "es", "03-12 09:00"),
        ("lundi à 6 h 30", "fr", "03-16 06:30"),
        ("um 3 am Montag", "de", "03-16 15:00"),
        ("tra 9 minuti", "it", "03-11 10:39"),
        ("明天下午三点", "zh", "03-12 15:00"),
        ("in half an hour", "en", "03-11 11:00"),
        ("in two and a half hours", "en", "03-11 13:00"),
        ("tomorrow at half past 8", "en", "03-12 08:30"),
        ("mañana a las 7 y cuarto", "es", "03-12 07:15"),
        ("morgen früh um halb neun", "de", "03-12 08:30"),
        ("tra mezz'ora", "it", "03-11 11:00"),
        ("半小时后", "zh", "03-11 11:00"),
    ],
)
def test_a_phrase_names_its_moment(phrase, language, moment):
    assert f"{moment_of(phrase, language, NOW):%m-%d %H:%M}" == moment


@pytest.mark.parametrize(
    "phrase", ["tomorrow", "today at 9am", "yesterday at 3pm", "Friday at 6", "ten to six", "a quarter to six", "at 25"]
)
def test_an_unclear_or_past_phrase_names_no_moment(phrase):
    assert moment_of(phrase, "en", NOW) is None


def test_a_change_of_the_clocks_moves_no_reminder():
    eve = datetime(2026, 3, 28, 23, 0, tzinfo=LISBON)

    assert moment_of("tomorrow at 9", "en", eve).isoformat() == "2026-03-29T09:00:00+01:00"
    assert moment_of("in 3 hours", "en", eve).astimezone(UTC) - eve == timedelta(hours=3)


def test_a_reminder_for_weekdays_skips_the_weekend():
    assert moment_of("weekdays at 9am", "en", NOW + timedelta(2)).date() == date(2026, 3, 16)


@pytest.mark.parametrize(
    ("phrase", "language", "repeat"),
    [
        ("Cada noche", "es", "daily"),
        ("werktags", "de", "weekdays"),
        ("às quartas", "pt", "weekly"),
        ("todo dia 5", "pt", "monthly"),
        ("每月十号", "zh", "monthly"),
        ("Every year on 5 May", "en", "yearly"),
        ("every other Tuesday", "en", None),
        ("every 3 months", "en", None),
        ("every 2nd day", "en", None),
        ("Mondays and Thursdays", "en", None),
    ],
)
def test_a_phrase_names_its_rhythm(phrase, language, repeat):
    assert repeat_of(phrase, language) == repeat


WORDS = "at in the every last next end 0 5 31 999 2019 24:00 2026-13-40 pm h May Friday day year weekend night ago 点"


@settings(derandomize=True, database=None, deadline=None, max_examples=300)
@given(st.text() | st.lists(st.sampled_from(WORDS.split()), max_size=5).map(" ".join), st.booleans())
def test_any_text_can_be_read(text, is_ahead):
    days, moment = days_of(text, "en", WEDNESDAY, is_ahead=is_ahead), moment_of(text, "en", NOW)
    repeat_of(text, "en")

    assert days is None or days[0] <= days[1]
    assert moment is None or moment > NOW
