"""Finds model servers that are already running."""

from collections.abc import Iterable
from dataclasses import dataclass

from engines.llm import listing, lm_studio, ollama
from engines.llm.endpoint import Endpoint
from engines.llm.errors import UnavailableError
from engines.llm.profile import Server, Traits
from engines.llm.sizes import short_count


@dataclass(frozen=True)
class Offer:
    model: str
    label: str


@dataclass(frozen=True)
class FoundServer:
    server: Server
    base_url: str
    offers: list[Offer]


def find(addresses: Iterable[str]) -> list[FoundServer]:
    found = []
    for address in addresses:
        endpoint = Endpoint(address, "")
        try:
            if ollama.is_at(endpoint):
                found.append(_found(Server.OLLAMA, endpoint, ollama.models(endpoint)))
            elif models := lm_studio.models(endpoint):
                found.append(_found(Server.LM_STUDIO, endpoint, models))
        except UnavailableError:  # Nothing listens there.
            continue
    return found


def _found(server: Server, endpoint: Endpoint, models: list[Traits]) -> FoundServer:
    """The first is the one that a hurried person takes, so those that stay on the machine lead."""
    in_order = sorted(models, key=lambda traits: bool(traits.remote_host))
    return FoundServer(server, f"{listing.root(endpoint)}/v1", [_offer(traits) for traits in in_order])


def _offer(traits: Traits) -> Offer:
    name = traits.model or ""
    if traits.remote_host:
        return Offer(name, f"{name} (runs on {traits.remote_host})")
    return Offer(name, f"{name} ({short_count(traits.parameters)})" if traits.parameters else name)
