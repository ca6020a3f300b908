"""Keeps a notification of anyone but the owner away from this machine and its private network."""

import ipaddress
import socket
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from typing import Any

_is_public_only = ContextVar("is_public_only", default=False)


def is_private(host: str) -> bool:
    """A name that does not resolve now is not. `public_only` still stands behind this."""
    try:
        found = socket.getaddrinfo(host.strip("[]"), None)
    except (OSError, UnicodeError):
        return False
    return not all(_is_public(str(address[0])) for *_, address in found)


@contextmanager
def public_only() -> Iterator[None]:
    """Each connection is checked as it is made, since a name can change its address and a server can redirect."""
    _watch_sockets()
    token = _is_public_only.set(True)
    try:
        yield
    finally:
        _is_public_only.reset(token)


def _is_public(text: str) -> bool:
    address = ipaddress.ip_address(text)
    address = getattr(address, "ipv4_mapped", None) or address
    return address.is_global and not address.is_multicast


@cache
def _watch_sockets() -> None:
    sys.addaudithook(_refuse_private)


def _refuse_private(event: str, arguments: tuple[Any, ...]) -> None:
    if event in ("socket.connect", "socket.sendto") and _is_public_only.get():
        target = arguments[1]
        if not isinstance(target, tuple) or is_private(target[0]):
            raise PermissionError("The address is private.")
