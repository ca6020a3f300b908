from datetime import timedelta

import numpy as np
import pytest

from curiosity.leads import leads
from tests.curiosity.scenes import START
from tests.learning import give, teach


def leads_about(person, about):
    return [lead for lead in leads(person.user, np.random.default_rng(0)) if lead.about == about]


@pytest.mark.parametrize(
    ("news", "is_asked_after"),
    [("My uncle Bruno has moved to Graz.", True), ("My uncle Bruno has died.", False)],
)
def test_someone_who_matters_is_asked_after_unless_they_are_gone(ana, model, clock, news, is_asked_after):
    for text in ("My uncle Bruno restores clocks.", "Bruno taught me chess.", news):
        teach(ana, model, text)
    teach(ana, model, "My neighbour Wim keeps hens.")
    assert leads_about(ana, "person") == []

    clock.shift(timedelta(days=40))
    assert ["Bruno" in lead.angle for lead in leads_about(ana, "person")] == [True] * is_asked_after


def test_a_birthday_comes_up_shortly_before_it_in_every_year(ana, clock):
    give(ana, f"My niece Pia's birthday is on {START + timedelta(days=20):%-d %B}.")
    assert leads_about(ana, "occasion") == []
    for days in (17, 365):
        clock.shift(timedelta(days=days))
        assert ["Pia" in lead.words for lead in leads_about(ana, "occasion")] == [True]
