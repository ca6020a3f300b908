from datetime import date

import pytest

from ucm.timing import anchor

WEDNESDAY = date(2023, 5, 24)


@pytest.mark.parametrize(
    ("said", "stored"),
    [
        ("I moved to Rome yesterday.", "I moved to Rome on 2023-05-23."),
        ("I have been a vegan since yesterday.", "I have been a vegan since 2023-05-23."),
        ("Mudei-me para o Porto ontem.", "Mudei-me para o Porto em 2023-05-23."),
        ("I got married last year.", "I got married last year (2022)."),
        ("I have an interview on Tuesday, for a post.", "I have an interview on 2023-05-30, for a post."),
        ("My driving test is on 3 June.", "My driving test is on 2023-06-03."),
        ("My flight is on 24 May.", "My flight is on 2023-05-24."),
        ("Tenho uma entrevista na sexta.", "Tenho uma entrevista em 2023-05-26."),
        ("I had an interview on Tuesday.", "I had an interview on Tuesday."),
        ("My operation on 3 May went well.", "My operation on 3 May went well."),
        ("I play tennis on Tuesday.", "I play tennis on Tuesday."),
        ("I always have a test on Friday.", "I always have a test on Friday."),
        ("My wedding anniversary is on 3 June.", "My wedding anniversary is on 3 June."),
        ("I swim every Sunday.", "I swim every Sunday."),
        ("I swim on Sundays.", "I swim on Sundays."),
        ("My birthday is in June.", "My birthday is in June."),
    ],
)
def test_words_about_time_keep_their_meaning_later(said, stored):
    assert anchor(said, WEDNESDAY).text == stored


def test_a_date_that_the_model_left_out_is_taken_from_the_persons_words():
    assert anchor("I moved to Rome.", WEDNESDAY, "moved to Rome yesterday").text == "I moved to Rome on 2023-05-23."


@pytest.mark.parametrize(
    ("said", "last_day"),
    [
        ("I'm in Lisbon for the next two weeks.", date(2023, 6, 7)),
        ("I'm on leave until Friday.", date(2023, 5, 26)),
        ("I have an exam tomorrow.", date(2023, 6, 1)),
        ("I have an exam on Thursday.", date(2023, 6, 1)),
        ("Estou em Lisboa.", date(2023, 5, 31)),
        ("I played three games of chess and lost.", date(2023, 5, 31)),
        ("I played chess as a child.", None),
        ("I'm nervous about my interview.", date(2023, 5, 31)),
        ("I'm nervous about flying.", None),
        ("I'm in sales.", None),
        ("I lived in Rome until 2019.", None),
        ("I swim every Sunday.", None),
        ("I go to church on Sunday mornings.", None),
        ("My birthday is on 3 June.", None),
        ("My birthday is tomorrow.", None),
        ("I'm a dentist.", None),
    ],
)
def test_only_what_is_temporary_gets_an_end(said, last_day):
    assert anchor(said, WEDNESDAY).last_day == last_day
