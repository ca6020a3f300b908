from collections import Counter

import numpy as np
import pytest

from curiosity import explorations, questions, templates
from curiosity.models import Exploration, Question, Template
from tests.curiosity.scenes import cycle, pose, tell_pastimes
from tests.people import work

ADMIN = "/admin/curiosity/template/"


def template(person, name):
    templates.ensure(person.user)
    return Template.objects.get(user=person.user, name=name)


def score(name):
    return Template.objects.values_list("wins", "trials").get(name=name)


def picks(person, purpose):
    user, rng = person.user, np.random.default_rng(0)
    return Counter(templates.pick(user, purpose, rng).name for _ in range(30))


def ran(template, times, completion):
    for _ in range(times):
        Exploration.objects.create(
            user=template.user, topic="rye", template=template, budget=4, status="done", completion_type=completion
        )
        templates.rescore(template.pk)


def act(person, action, template):
    person.browser.post(ADMIN, {"action": action, "_selected_action": [template.pk]})


@pytest.mark.parametrize(("seen", "expected"), [(True, (0, 1)), (False, (0, 0))])
def test_an_expired_question_counts_against_its_template_only_if_it_was_displayed(ana, seen, expected):
    question = pose(ana, template=template(ana, "Origin"))
    if seen:
        ana.browser.get(question.message.conversation.get_absolute_url())
    questions.expire(Question.objects.all())
    assert score("Origin") == expected


def test_each_question_is_one_trial_however_often_the_person_changes_their_mind(ana):
    question = pose(ana, template=template(ana, "Origin"))
    ana.browser.post(f"/m/{question.message_id}/dismiss/")
    assert score("Origin") == (0, 1)

    answer = ana.say("A neighbour.", reply_to=question.message).reply_to
    assert score("Origin") == (1, 1)

    questions.unlink(answer)
    assert score("Origin") == (0, 0)

    for direction in ("up", "up", "down"):
        ana.run("questions", "vote", question.key, direction)
    assert score("Origin") == (0, 1)


def test_the_bandit_comes_to_prefer_the_template_that_is_voted_up(ana):
    for number in range(15):
        questions.vote(pose(ana, f"Why {number}?", template=template(ana, "Craft")), 1)
    assert picks(ana, "question")["Craft"] > 15
    assert "100%" in ana.browser.get(ADMIN).text


def test_a_template_from_the_admin_is_used_and_retired_ones_are_not(ana, model):
    templates.ensure(ana.user)
    Template.objects.update(status="retired")
    values = {"purpose": "question", "name": "Smell", "instruction": "Ask how it smells.", "status": "active"}
    ana.browser.post(f"{ADMIN}add/", values)
    tell_pastimes(ana, model)
    cycle(force=True)

    assert "Ask how it smells." in model.prompt("Drafted")
    assert Question.objects.get().template.name == "Smell"


def test_an_exploration_rewards_its_template_for_a_natural_end_unless_it_is_rated_down(ana):
    ran(template(ana, "Deep dive"), 1, "natural"), ran(template(ana, "Deep dive"), 1, "rate-limited")
    ran(template(ana, "Pitfalls"), 1, "cap")
    assert (score("Deep dive"), score("Pitfalls")) == ((1, 1), (0, 1))

    explorations.rate(Exploration.objects.get(completion_type="natural"), -1)
    explorations.rate(Exploration.objects.get(completion_type="cap"), 1)
    assert (score("Deep dive"), score("Pitfalls")) == ((0, 1), (1, 1))


def test_a_variant_is_proposed_from_results_and_tried_only_once_approved(ana, model):
    parent = template(ana, "Deep dive")
    ran(parent, templates.VARIANT_EVERY, "cap")
    work()
    variant = parent.variants.get()

    assert "5 runs" in model.prompt("Variant")
    assert (variant.status, variant.instruction) == ("proposed", "Give one worked example.")
    Template.objects.exclude(pk__in=[parent.pk, variant.pk]).update(status="retired")
    assert variant.name not in picks(ana, "exploration")

    act(ana, "approve", variant)
    assert variant.name in picks(ana, "exploration")


def test_a_variant_that_was_turned_down_is_not_proposed_again(ana):
    parent = template(ana, "Deep dive")
    for _ in range(2):
        act(ana, "propose", parent)
        work()
        act(ana, "retire", parent.variants.get())
    assert parent.variants.get().status == "retired"


def test_a_clear_loser_retires_after_a_fair_trial_and_the_best_never_does(ana):
    ran(template(ana, "Deep dive"), 6, "natural")
    ran(template(ana, "Pitfalls"), templates.FAIR_TRIAL - 1, "cap")
    assert not Template.objects.filter(status="retired").exists()

    ran(template(ana, "Pitfalls"), 1, "cap")
    assert Template.objects.get(status="retired").name == "Pitfalls"

    Template.objects.exclude(name="Comparison").update(status="retired")
    ran(template(ana, "Comparison"), templates.FAIR_TRIAL, "cap")
    assert template(ana, "Comparison").status == "active"
