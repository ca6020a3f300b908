import asyncio
import os
import subprocess
import sys

import pytest
from mcp import Client, StdioServerParameters

from channels.mcp import server_for
from core.talk import conversations
from curiosity.models import Question

# The tools run on the SDK's threads, which see only what has been committed.
pytestmark = pytest.mark.django_db(transaction=True)


def session(server, talk):
    async def run():
        async with Client(server) as client:
            return await talk(client)

    return asyncio.run(run())


def call(person, tool, **arguments):
    """What the tool returned, or the words of its refusal."""
    result = session(server_for(person.user), lambda client: client.call_tool(tool, arguments))
    return result.content[0].text if result.is_error else result.structured_content


def test_a_fact_is_remembered_recalled_and_forgotten_for_its_owner_only(ana, ben):
    fact = call(ana, "remember", text="I am allergic to peanuts.")["fact"]
    assert call(ana, "recall_user_context", topic="peanut allergy")["facts"] == [fact]
    assert "saidAt" in fact
    assert call(ana, "search", query="peanuts", kind="fact")["results"][0]["id"] == fact["id"]
    assert call(ben, "recall_user_context", topic="peanut allergy") == {"facts": []}
    assert "no such fact" in call(ben, "forget", fact_id=fact["id"])
    assert call(ana, "forget", fact_id=fact["id"]) == {"success": True}
    assert call(ana, "search", query="peanuts") == {"results": []}


def test_refusals_come_in_words(ana):
    assert "no project" in call(ana, "search", query="a", project="Nowhere")
    assert "password" in call(ana, "remember", text="My password is hunter22")
    ana.set(facts=False)
    assert "Facts are off" in call(ana, "recall_user_context", topic="food")


def test_wrong_arguments_are_all_named_in_one_sentence(ana):
    assert call(ana, "search", k=0) == (
        "The arguments of search are wrong "
        "(query: Field required; k: Input should be greater than or equal to 1), so correct them."
    )


def test_a_question_is_answered_without_the_model(ana, ben, model):
    message = conversations.announce(ana.user, "How did the bees begin?")
    key = Question.objects.create(user=ana.user, message=message, text=message.text).key
    assert [each["id"] for each in call(ana, "pending_questions")["questions"]] == [key]
    assert "no such question" in call(ben, "answer_question", question_id=key, answer="No idea.")
    assert call(ana, "answer_question", question_id=key, answer="With a\0 swarm.") == {"success": True}
    assert call(ana, "pending_questions")["questions"] == []
    assert call(ana, "answered_questions")["answers"] == [
        {"questionId": key, "question": message.text, "answer": "With a swarm."}
    ]
    assert model.requests == []


def test_topics_and_the_canon(ana):
    ana.run("interests", "add", "Beekeeping")
    assert call(ana, "suggested_topics")["suggestions"][0]["label"] == "Beekeeping"
    assert call(ana, "get_canon")["text"].startswith("I am Kith")


def test_the_command_serves_on_stdio_and_can_be_read_only(settings, tmp_path):
    environment, manage = {**os.environ, "KITH_HOME": str(tmp_path)}, str(settings.BASE_DIR / "manage.py")
    subprocess.run([sys.executable, manage, "users", "add", "ana"], env=environment, check=True)

    async def talk(client):
        return (await client.list_tools()).tools, await client.call_tool("get_canon")

    server = StdioServerParameters(command=sys.executable, args=[manage, "mcp", "--read-only"], env=environment)
    tools, canon = session(server, talk)
    assert (len(tools), all(tool.annotations.read_only_hint for tool in tools)) == (8, True)
    assert canon.structured_content["text"].startswith("I am Kith")
