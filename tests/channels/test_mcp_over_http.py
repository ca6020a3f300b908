import asyncio

import httpx2
import pytest
from django.test import Client
from mcp import Client as McpClient
from mcp.client.streamable_http import streamable_http_client

from core.access import accounts
from core.models import ApiToken
from tests.learning import facts

pytestmark = pytest.mark.django_db(transaction=True)


def session(server, token, talk):
    async def run():
        async with (
            httpx2.AsyncClient(headers={"Authorization": f"Bearer {token}"}, timeout=60) as http,
            McpClient(streamable_http_client(f"{server.url}/mcp", http_client=http)) as client,
        ):
            return await talk(client)

    return asyncio.run(run())


def test_the_token_says_whose_memory_it_is(ana, ben, live_server):
    session(live_server, ana.token, lambda client: client.call_tool("remember", {"text": "I keep bees."}))
    found = session(live_server, ben.token, lambda client: client.call_tool("search", {"query": "bees"}))
    assert (facts(ana), found.structured_content) == (["I keep bees."], {"results": []})


def test_a_read_only_token_sees_and_runs_no_writing_tool(ana, live_server):
    token = accounts.issue_token(ApiToken(user=ana.user, name="reader", read_only=True))

    async def talk(client):
        return (await client.list_tools()).tools, await client.call_tool("remember", {"text": "I keep bees."})

    tools, refusal = session(live_server, token, talk)
    assert {tool.annotations.read_only_hint for tool in tools} == {True}
    assert (refusal.is_error, facts(ana)) == (True, [])


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({}, 200),
        ({"Origin": "http://testserver"}, 200),
        ({"Origin": "https://elsewhere.example"}, 403),
        ({"Origin": "null"}, 403),
        ({"Authorization": ""}, 401),
    ],
)
def test_another_site_and_a_cookie_are_refused(ana, headers, status):
    client = Client(headers={"Authorization": f"Bearer {ana.token}", "Accept": "application/json, text/event-stream"})
    client.force_login(ana.user)
    request = {"jsonrpc": "2.0", "id": 1, "method": "tools/list"}
    assert client.post("/mcp", request, content_type="application/json", headers=headers).status_code == status
