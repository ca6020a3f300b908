"""The dates and terms that a search reads from a text."""

from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from engines.text.dates import find_period
from engines.text.terms import overlap

WEDNESDAY = date(2025, 6, 18)


@pytest.mark.parametrize(
    ("text", "first", "last"),
    [
        ("the day before yesterday", "2025-06-16", "2025-06-16"),
        ("last Wednesday", "2025-06-11", "2025-06-11"),
        ("na sexta-feira passada", "2025-06-13", "2025-06-13"),
        ("last week", "2025-06-09", "2025-06-15"),
        ("last weekend", "2025-06-14", "2025-06-15"),
        ("no mês passado", "2025-05-01", "2025-05-31"),
        ("last June", "2024-06-01", "2024-06-30"),
        ("EM MARÇO", "2025-03-01", "2025-03-31"),
        ("há três dias", "2025-06-15", "2025-06-15"),
        ("two weeks ago", "2025-06-02", "2025-06-08"),
        ("la semana pasada", "2025-06-09", "2025-06-15"),
        ("gestern", "2025-06-17", "2025-06-17"),
        ("上个月", "2025-05-01", "2025-05-31"),
        ("on December 3rd", "2024-12-03", "2024-12-03"),
        ("May 23, 2023", "2023-05-23", "2023-05-23"),
        ("5 de maio de 2021", "2021-05-05", "2021-05-05"),
        ("31 February 2024", "2024-02-01", "2024-02-29"),
        ("on 10.01.2024", "2024-01-10", "2024-01-10"),
        ("on 1/23/2024", "2024-01-23", "2024-01-23"),
        ("in 2019", "2019-01-01", "2019-12-31"),
    ],
)
def test_a_phrase_names_its_days(text, first, last):
    period = find_period(f"What happened {text}?", WEDNESDAY)
    assert (str(period.first), str(period.last)) == (first, last)


@pytest.mark.parametrize("text", ["This may help", "We march on", "Port 2019 is open", "9999 years ago"])
def test_other_words_name_no_days(text):
    assert find_period(text, WEDNESDAY) is None


@pytest.mark.parametrize(
    ("query", "text"),
    [
        ("buying puppies", "I bought a puppy"),
        ("viagens", "Fiz uma viagem com a minha mãe"),
        ("informacoes", "A informação não chegou"),
        ("Katzen", "Ich habe seit gestern eine Katze und keinen Hund"),
        ("cheval", "Nous avons deux chevaux à la campagne"),
        ("user name", "getUserName()"),
        ("user name", "user_name = 1"),
        ("ＣＡＦＥ", "cafe\u0301"),
    ],
)
def test_forms_of_a_word_match(query, text):
    assert overlap(query, text) == 1


def test_languages_that_differ_by_a_sign_do_not_match():
    assert overlap("C++", "I write C and C#") == 0


@given(st.text())
def test_any_text_can_be_read(text):
    period = find_period(text, WEDNESDAY)
    assert period is None or period.first <= period.last
    assert 0 <= overlap(text, text) <= 1
