"""Notifications through Apprise: ntfy, e-mail, Signal, Matrix and the rest."""

from contextlib import nullcontext
from typing import Any

from django.utils.translation import gettext

from channels import networks
from channels.errors import DeliveryError, MessageRefusedError
from channels.models import Channel, Delivery
from core import audit
from core.access import accounts
from core.errors import ForbiddenError, InvalidError
from core.models import Message, User
from core.talk import markdown
from core.talk.languages import speaking_at
from engines.text.cleaning import storable

MAX_CHANNELS, MAX_ADDRESS = 10, 2000
TIMEOUT = 10
# With these options a service reads a file of this machine, or fetches one.
NAMES_A_FILE = {"template", "keyfile", "subfile", "pgp", "pgpkey", "pgppub", "pgpprv"}


def add(user: User, address: str, *, include_text: bool = False) -> Channel:
    """The same address again only changes whether the text goes along."""
    address = address.strip()
    service = _service_for(user, address)
    own = Channel.objects.filter(user=user, kind=Channel.Kind.NOTIFICATION)
    if own.exclude(address=address).count() >= MAX_CHANNELS:
        raise InvalidError(f"There are {MAX_CHANNELS} notification addresses already, so remove one first.")
    values = {"include_text": include_text, "label": _masked(address, service)}
    channel, _ = own.update_or_create(user=user, kind=Channel.Kind.NOTIFICATION, address=address, defaults=values)
    audit.record("channel_added", user, actor="person", channelId=channel.pk, includeText=include_text)
    return channel


def send(delivery: Delivery) -> None:
    message = delivery.message
    notify(delivery.channel, _body(message, delivery.channel) if message else delivery.notice)


def notify(channel: Channel, body: str) -> None:
    try:
        service = _service_for(channel.user, channel.address)
    except (InvalidError, ForbiddenError) as refusal:
        raise MessageRefusedError(str(refusal)) from None
    service.socket_connect_timeout = service.socket_read_timeout = TIMEOUT
    with nullcontext() if channel.user.is_superuser else networks.public_only():
        is_sent = service.notify(body=body, title="Kith", body_format="text")
    if not is_sent:
        raise DeliveryError("The service could not be reached or did not accept it, so check the address.")


def _body(message: Message, channel: Channel) -> str:
    if channel.include_text:
        is_markdown = not (hasattr(message, "question") or hasattr(message, "arrival"))
        text = markdown.plain(message.text) if is_markdown else message.text
    else:
        with speaking_at(message):
            text = gettext("Something is waiting for you in Kith.")
    return f"{text}\n{accounts.site_address()}{message.get_absolute_url()}"


def _service_for(user: User, address: str) -> Any:
    from apprise import Apprise  # It takes a second to load its services.

    is_plain = address == storable(address) and len(address) <= MAX_ADDRESS and address.isprintable()
    service = Apprise.instantiate(address) if is_plain else None
    if service is None:
        raise InvalidError(
            "That is not an Apprise address. One looks like ntfys://ntfy.sh/TOPIC or mailtos://NAME:PASSWORD@HOST."
        )
    # A service that has neither a server of its own nor one that is named is the desktop, a log or a device.
    if not service.secure_protocol and "host" not in service.template_tokens:
        raise InvalidError("That kind of address runs something on this machine, which Kith does not offer.")
    if not user.is_superuser:
        _require_public(service, address)
    return service


def _require_public(service: Any, address: str) -> None:
    options = (service.parse_url(address) or service.parse_native_url(address) or {}).get("qsd", {})
    if not NAMES_A_FILE.isdisjoint(options):
        raise ForbiddenError("Only the owner of this Kith may give an address that names a file.")
    if any(map(networks.is_private, _hosts(service))):
        raise ForbiddenError("Only the owner of this Kith may name an address on this machine or a private network.")


def _hosts(service: Any) -> list[str]:
    """Many services keep a token where others have their host."""
    named = service.host if "host" in service.template_tokens else ""
    return [host for host in (named, getattr(service, "smtp_host", "")) if host]


def _masked(address: str, service: Any) -> str:
    """The path and even the host may be the secret, as an ntfy topic is."""
    scheme, hosts = address.partition(":")[0].lower(), _hosts(service)
    host = hosts[0] if hosts and "." in hosts[0] else ""
    return f"{scheme}://{host}/****"[:200] if host else f"{scheme}://****"
