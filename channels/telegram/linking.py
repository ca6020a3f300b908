"""Ties a private chat to a person, by a code that works once and for half an hour."""

from typing import Any

from django.contrib.auth.tokens import PasswordResetTokenGenerator
from django.db import transaction

from channels.models import Channel
from channels.telegram import bot
from core import audit
from core.errors import InvalidError
from core.models import AuditEvent, User

LINKED = "telegram_linked"


class _Codes(PasswordResetTokenGenerator):
    """A code is signed and not stored. It covers the person's last linking, so using it ends it."""

    key_salt = "channels.telegram.linking"

    def _make_hash_value(self, user: Any, timestamp: int) -> str:
        last = AuditEvent.objects.filter(user=user, event=LINKED).order_by("pk").last()
        return f"{user.pk}:{user.password}:{last and last.pk}:{timestamp}"


def code_for(user: User) -> str:
    return f"{user.pk}_{_Codes().make_token(user)}"


def address_for(code: str) -> str:
    """It opens the bot's chat, whose Start button sends the code."""
    if not bot.token():
        raise InvalidError("Telegram is not set up, so have the owner of this Kith give it a bot's token.")
    return f"https://t.me/{bot.username()}?start={code}"


@transaction.atomic
def link(code: str, chat_id: int, name: str) -> Channel | None:
    """None for a wrong or spent code. A person has one chat, and a chat one person."""
    number, _, signature = code.partition("_")
    if not (number.isascii() and number.isdecimal() and len(number) < 19):
        return None
    user = User.objects.filter(pk=number, is_active=True).first()
    if user is None or not _Codes().check_token(user, signature):
        return None
    chats = Channel.objects.filter(kind=Channel.Kind.TELEGRAM)
    chats.filter(user=user).exclude(address=chat_id).delete()
    chats.filter(address=chat_id).exclude(user=user).delete()
    values = {"label": f"Telegram: {name}"[:200], "include_text": True, "is_blocked": False, "error": ""}
    channel, _ = chats.update_or_create(user=user, kind=Channel.Kind.TELEGRAM, address=str(chat_id), defaults=values)
    audit.record(LINKED, user, actor="person", channelId=channel.pk)
    return channel
