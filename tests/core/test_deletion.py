"""Every deletion says what goes, and does just that."""

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from abm.models import Canon
from core.forgetting import forget
from core.models import Conversation, Message, Project
from core.search.indexing import index
from curiosity import explorations
from curiosity.models import Exploration
from documents import library
from documents.models import Document
from tests.curating import address
from tests.learning import canon, claim, facts, give, teach
from tests.people import command, work
from ucm.models import UserFact

KEEPER = "The lighthouse keeper is Tobias Wren."


@pytest.fixture
def project(ana, model):
    project = Project.objects.create(user=ana.user, name="Skerrow")
    library.add_file(project, "people.txt", KEEPER.encode(), library.Report())
    give(ana, "I want British spelling.", project="Skerrow")
    model.will("chat", KEEPER, "Tobias would enjoy a storm.", "Ferries are slow.")
    for said in ("Who is the lighthouse keeper?", "Any idea for chapter two?", "What about ferries?"):
        ana.say(said, "book", project=project)
    return project


def offered(person, row):
    """The admin's ways to delete a row, each with its plan."""
    options = person.browser.get(address(type(row), "delete", row.pk)).context["options"]
    return {value: plan for value, _, plan in options}


def confirm(person, row, way, plan):
    return person.browser.post(address(type(row), "delete", row.pk), {"post": way, "digest": plan.digest})


def counts(plan):
    return {loss.kind: loss.count for loss in plan.deleted}


def test_a_project_lists_all_that_goes_with_it_and_looking_changes_nothing(ana, project):
    plan = offered(ana, project)["yes"]
    assert counts(plan) == {"project": 1, "conversation": 1, "messages": 6, "project file": 1, "fact": 1}
    assert "6 messages" in command("projects", "delete", "Skerrow", status=2)["error"]
    assert Message.objects.count() == 6

    confirm(ana, project, "yes", plan)
    assert (Message.objects.count(), Document.objects.count(), facts(ana, "all")) == (0, 0, [])


def test_its_conversations_can_be_kept_without_what_they_had_from_its_files(ana, model, project):
    plan = offered(ana, project)["keep-conversations"]
    assert (counts(plan), plan.withheld.count) == ({"project": 1, "project file": 1, "fact": 1}, 2)
    confirm(ana, project, "keep-conversations", plan)
    ana.say("And then?", "book")

    assert "Tobias" not in model.prompt()
    assert "Ferries are slow." in model.prompt()
    assert "What about ferries?" in str(ana.get("search", q="ferries"))


@pytest.mark.usefixtures("either_size")
def test_a_deleted_file_leaves_the_replies_that_quoted_it(ana, model, project):
    forget(ana.user, Document.objects.all())
    for session in ("book", "new"):
        ana.say("What did you say the lighthouse keeper is called?", session, project=project)
        assert "Tobias" not in model.prompt()
    assert "Tobias" not in str(ana.get("search", q="Tobias Wren", project="Skerrow"))


def test_a_file_names_the_exploration_that_goes_with_it(ana, project):
    explorations.start(ana.user, "the lighthouse keeper", project)
    work()
    plan = offered(ana, Document.objects.get())["yes"]

    assert [loss.examples for loss in plan.deleted if loss.kind == "exploration"] == [["the lighthouse keeper"]]
    confirm(ana, Document.objects.get(), "yes", plan)
    assert not Exploration.objects.exists()


def test_a_plan_that_has_changed_since_it_was_shown_is_shown_again(ana, project):
    plan = offered(ana, project)["yes"]
    give(ana, "I write in the mornings.", project="Skerrow")

    assert "I write in the mornings." in confirm(ana, project, "yes", plan).text
    assert Project.objects.exists()


def test_the_chat_says_what_a_conversation_takes_with_it(ana, model):
    conversation = teach(ana, model, "I keep bees.", reply="A hive holds 40,000 of them.").conversation
    page = ana.browser.get(f"/c/{conversation.pk}/delete/")
    assert counts(page.context["plan"]) == {"conversation": 1, "messages": 2, "fact": 1}

    ana.browser.post(f"/c/{conversation.pk}/delete/", {"digest": page.context["plan"].digest})
    assert (Conversation.objects.count(), facts(ana, "all")) == (0, [])


def test_a_forgotten_claim_is_struck_from_the_canons_history_which_stays(ana):
    canon(ana)
    fond = claim(ana, "I am fond of lighthouses.")
    claim(ana, "I never give legal advice.", "POLICY")
    versions = set(Canon.objects.values_list("version", flat=True))
    assert counts(offered(ana, fond)["yes"]) == {"claim": 1}
    forget(ana.user, [fond])

    assert versions <= set(Canon.objects.values_list("version", flat=True))
    assert not Canon.objects.filter(text__contains="lighthouses").exists()
    assert "legal advice" in canon(ana)


def test_deleting_a_conversation_takes_no_query_for_each_turn_or_fact(ana):
    def queries_for(turns):
        said = [{"role": "user", "text": f"I own boat {n}.", "sessionId": str(turns)} for n in range(turns)]
        ana.post("messages", messages=said, learn=False)
        user, conversation = ana.user, Conversation.objects.get(session_id=str(turns))
        for message in conversation.messages.all():
            UserFact.objects.create(user=user, text=message.text).cite(message, message.text)
        index(user, list(UserFact.objects.all()))
        with CaptureQueriesContext(connection) as queries:
            forget(user, [conversation])
        assert not UserFact.objects.exists()
        return len(queries)

    few = queries_for(5)
    assert queries_for(200) <= few + 10  # Django deletes a hundred rows at a time.


def test_a_number_from_a_deleted_file_leaves_the_replies_that_repeated_it(ana, model):
    project = Project.objects.create(user=ana.user, name="House")
    library.add_file(project, "notes.txt", b"The boiler in the cellar is model 7391.", library.Report())
    model.will("chat", "It is model 7391.", "Sure: it is 7391, as I said a moment ago.")
    for said in ("Which model is the boiler in the cellar?", "Say it again"):
        ana.say(said, "one", project=project)
    forget(ana.user, Document.objects.all())

    assert not Message.objects.usable().filter(text__contains="7391").exists()
