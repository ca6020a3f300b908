"""The web server."""

import errno
import logging
import socket
from argparse import ArgumentParser, ArgumentTypeError
from typing import Any

import waitress
from django.conf import settings
from django.core.wsgi import get_wsgi_application

from engines.errors import KithError
from ops.pages_first import PagesFirst

# Each reply that is being watched holds one.
THREADS = 64
MAX_UPLOAD = 8 * 2**30
ANY_ADDRESS = ("0.0.0.0", "::")


def add_address_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--port", type=_port, default=8000)
    parser.add_argument("--host", default="127.0.0.1", help="the address to listen on")


def host_name(host: str) -> str:
    """How a URL names the address that is listened on."""
    if host in ANY_ADDRESS:
        return "127.0.0.1"
    return f"[{host}]" if ":" in host else host


def listen(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET, backlog=1024
        )
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise KithError(f"Port {port} is in use, so stop what uses it or choose another with --port.") from None
        raise KithError(f"Kith cannot listen on {host}:{port}, so choose another --host or --port.") from None


def serve(listener: socket.socket) -> None:
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    behind_proxy: dict[str, Any] = {"trusted_proxy": "*", "trusted_proxy_headers": "x-forwarded-for x-forwarded-proto"}
    waitress.serve(
        PagesFirst(get_wsgi_application()),
        sockets=[listener],
        threads=THREADS,
        connection_limit=500,
        max_request_body_size=MAX_UPLOAD,
        channel_request_lookahead=1,  # Only then does it notice that a client has hung up.
        ident="Kith",
        **(behind_proxy if settings.KITH_URL.startswith("https://") else {}),
    )


def _port(value: str) -> int:
    if not value.isdecimal() or int(value) > 65535:
        raise ArgumentTypeError("give a port from 1 to 65535, or 0 for any free one")
    return int(value)
