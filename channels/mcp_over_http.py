"""The same tools at `/mcp`, by streamable HTTP. No session is kept, so any web process can take any request."""

import asyncio
from typing import TYPE_CHECKING, Any

from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.views.decorators.csrf import csrf_exempt

from core.access.api_auth import bearer_token

if TYPE_CHECKING:
    from mcp.server.mcpserver import MCPServer

INVALID_REQUEST = -32600


@csrf_exempt
@login_not_required
def serve(request: HttpRequest) -> HttpResponse:
    from channels.mcp import server_for  # The SDK is slow to import, and most installations never need it.

    own_origins = (f"{request.scheme}://{request.get_host()}", settings.KITH_URL)
    if (origin := request.headers.get("Origin")) and origin not in own_origins:
        return _refusal(403, "A page of another site may not call this.")
    if (token := bearer_token(request)) is None:
        return _refusal(401, "Send a Kith token as “Authorization: Bearer …”.", {"WWW-Authenticate": "Bearer"})
    if request.method != "POST":
        return _refusal(405, "This server keeps no session, so it takes only POST.", {"Allow": "POST"})
    server = server_for(token.user, read_only=token.read_only)
    return asyncio.run(_through_the_sdk(server, dict(request.headers), request.body))


async def _through_the_sdk(server: "MCPServer[Any]", headers: dict[str, str], body: bytes) -> HttpResponse:
    """The SDK's transport is an ASGI app, so the request is handed to it in memory."""
    import httpx2
    from mcp.server.transport_security import TransportSecuritySettings

    # Django has checked the host, and `serve` the origin.
    unchecked = TransportSecuritySettings(enable_dns_rebinding_protection=False)
    app = server.streamable_http_app(stateless_http=True, json_response=True, transport_security=unchecked)
    wanted = {}
    for name, value in headers.items():
        if name.lower().startswith(("mcp-", "accept", "content-type")):
            wanted[name] = value
    async with server.session_manager.run():
        request = httpx2.Request("POST", "http://kith/mcp", headers=wanted, content=body)
        response = await httpx2.ASGITransport(app).handle_async_request(request)
        content = await response.aread()
    return HttpResponse(content, response.headers.get("content-type"), response.status_code)


def _refusal(status: int, reason: str, headers: dict[str, str] | None = None) -> JsonResponse:
    error = {"jsonrpc": "2.0", "id": None, "error": {"code": INVALID_REQUEST, "message": reason}}
    return JsonResponse(error, status=status, headers=headers)
