"""Questions about what is no longer true."""

import pytest

from curiosity import asking, questions
from curiosity.leads import Lead
from curiosity.models import Question, Template
from tests.curiosity.scenes import pose, status
from tests.interests.garden import plant, talk
from tests.learning import give, teach
from ucm import curation
from ucm.models import UserFact

SUSHI = "I love sushi."
ENDINGS = {
    "replaced": lambda person, fact: give(person, "I hate sushi."),
    "expired": lambda person, fact: person.run("facts", "expire", fact.pk),
    "corrected": lambda person, fact: person.run("facts", "correct", fact.pk, "I love sashimi."),
}


@pytest.fixture(params=["the fact", "its message"])
def draft(request, ana, model):
    said = teach(ana, model, SUSHI)
    seed = UserFact.objects.get() if request.param == "the fact" else said
    template = Template.objects.create(user=ana.user, name="Meaning")
    return asking.Draft("Why do you love sushi?", Lead(Question.About.MEMORY, [(seed, SUSHI)]), template)


@pytest.mark.parametrize("ending", ENDINGS)
def test_a_pending_question_expires_with_its_fact_and_its_template_is_not_blamed(ana, draft, ending):
    asking.pose(ana.user, draft)
    question, unrelated = Question.objects.get(), pose(ana)
    questions.mark_displayed(Question.objects.all())
    ENDINGS[ending](ana, UserFact.objects.get())

    assert (status(question), status(unrelated)) == ("expired", "pending")
    assert Template.objects.get().trials == 0


def test_an_answered_question_stays_answered(ana, draft):
    asking.pose(ana.user, draft)
    question = Question.objects.get()
    ana.say("The rice.", reply_to=question.message)
    curation.expire(UserFact.objects.get())
    assert Question.objects.values_list("status", "template__wins").get() == ("answered", 1)


@pytest.mark.parametrize("ending", ENDINGS)
def test_a_fact_that_ends_while_the_model_thinks_is_not_asked_about(ana, draft, ending):
    ENDINGS[ending](ana, UserFact.objects.get())
    assert asking.pose(ana.user, draft) == "What the question was about is no longer true."


def test_a_pending_question_expires_when_its_interest_is_turned_down(ana, model):
    [golf] = plant(ana, "golf")
    asking.pose(ana.user, asking.Draft("Why golf?", Lead(Question.About.INTEREST, [(golf, "I like golf.")]), None))
    talk(ana, model, "I hate golf.")
    assert Question.objects.get().status == "expired"
