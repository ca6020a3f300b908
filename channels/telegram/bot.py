"""The bot's token, and the one way to call Telegram with it."""

import asyncio
import re
from datetime import timedelta
from typing import Any

from django.conf import settings

from channels.errors import BlockedError, DeliveryError, MessageRefusedError, SlowDownError
from channels.models import Bot
from core import audit
from core.errors import InvalidError
from core.models import User

TIMEOUT = 10


def token() -> str:
    return str(settings.KITH_TELEGRAM_TOKEN or Bot.current().token)


def set_token(new: str, by: User | None = None) -> None:
    """It is tried first. An empty one switches Telegram off."""
    if settings.KITH_TELEGRAM_TOKEN:
        raise InvalidError("KITH_TELEGRAM_TOKEN sets the bot's token, so change it there.")
    new = new.strip()
    if new and not re.fullmatch(r"\d{1,20}:[\w-]{1,100}", new, re.ASCII):
        raise InvalidError("A bot's token looks like 123456:ABC-def, so copy all of it from @BotFather.")
    name = _call(new, "get_me", {}).username if new else ""
    Bot.objects.update_or_create(pk=1, defaults={"token": new, "username": name, "error": ""})
    audit.record_management("telegram_token_changed", by)


def username() -> str:
    return Bot.current().username or introduce()


def introduce() -> str:
    """Ask Telegram for the bot's name, which changes with its token."""
    name = str(call("get_me").username)
    Bot.objects.update_or_create(pk=1, defaults={"username": name})
    return name


def note_health(error: str) -> None:
    if Bot.current().error != error:
        Bot.objects.update_or_create(pk=1, defaults={"error": error})


def call(method: str, **arguments: Any) -> Any:
    """One of `telegram.Bot`'s methods."""
    if not (current := token()):
        raise DeliveryError("Telegram is switched off, since the bot has no token.")
    return _call(current, method, arguments)


def _call(secret: str, method: str, arguments: dict[str, Any]) -> Any:
    """The library's errors may quote the token, so none of their text is passed on."""
    from telegram import error  # Most installations never need the library.

    try:
        return asyncio.run(_request(secret, method, arguments))
    except error.RetryAfter as refusal:
        wait = refusal.retry_after
        raise SlowDownError(wait.total_seconds() if isinstance(wait, timedelta) else wait) from None
    except error.Forbidden:
        raise BlockedError from None
    except error.InvalidToken:
        raise DeliveryError("Telegram does not know the bot's token, so copy it from @BotFather again.") from None
    except error.Conflict:
        raise DeliveryError(
            "Another program or a webhook takes this bot's messages, so give Kith its own bot."
        ) from None
    except error.BadRequest:
        raise MessageRefusedError("Telegram refused the message.") from None
    except error.TelegramError:
        raise DeliveryError("Telegram cannot be reached.") from None


async def _request(secret: str, method: str, arguments: dict[str, Any]) -> Any:
    import telegram
    from telegram.request import HTTPXRequest

    async with HTTPXRequest(read_timeout=TIMEOUT, connect_timeout=TIMEOUT) as request:
        address = f"{settings.KITH_TELEGRAM_URL}/bot"
        client = telegram.Bot(secret, base_url=address, request=request, get_updates_request=request)
        return await getattr(client, method)(**arguments)
