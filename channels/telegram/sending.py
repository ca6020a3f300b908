"""One delivery to a Telegram chat."""

from typing import Any

from channels.errors import MessageRefusedError
from channels.models import Delivery
from channels.telegram import bot, buttons, formatting
from chat import forgetting
from core.models import Message
from core.talk.languages import speaking_at


def request_id(chat_id: str, telegram_id: int) -> str:
    """What a message from Telegram is stored under, so that a repeated update makes one turn."""
    return f"telegram:{chat_id}:{telegram_id}"


def send(delivery: Delivery) -> None:
    """Each part is noted once it has gone, so that another try carries on after it."""
    parts = _parts_of(delivery)
    for place in range(len(delivery.sent_ids), len(parts)):
        extras: dict[str, Any] = {}
        if delivery.message and place == 0:
            extras["reply_parameters"] = _reply_to(delivery.message, delivery.channel.address)
        if delivery.message and place == len(parts) - 1:
            extras["reply_markup"] = _keyboard(delivery.message)
        delivery.sent_ids.append(_send_part(delivery.channel.address, parts[place], extras))
        Delivery.objects.filter(pk=delivery.pk).update(sent_ids=delivery.sent_ids)


def _parts_of(delivery: Delivery) -> list[formatting.MessagePart]:
    message = delivery.message
    if message is None:
        return formatting.plain_parts(delivery.notice)
    if message.status == Message.Status.FAILED:
        return formatting.plain_parts(message.note)
    if hasattr(message, "question") or hasattr(message, "arrival"):
        return formatting.plain_parts(message.text)
    if listing := forgetting.listing(message):
        return formatting.plain_parts(message.text + listing)
    return formatting.markdown_parts(message.text)


def _send_part(chat_id: str, part: formatting.MessagePart, extras: dict[str, Any]) -> int:
    # For a preview Telegram would fetch whatever address a model wrote.
    details = {"chat_id": chat_id, "disable_web_page_preview": True, **extras}
    try:
        sent = bot.call("send_message", text=part.html, parse_mode="HTML", **details)
    except MessageRefusedError:  # The words matter more than their look.
        sent = bot.call("send_message", text=part.source, **details)
    return int(sent.message_id)


def _reply_to(message: Message, chat_id: str) -> Any:
    from telegram import ReplyParameters

    prefix, _, number = (message.reply_to.request_id if message.reply_to else "").rpartition(":")
    if prefix != f"telegram:{chat_id}":
        return None
    return ReplyParameters(int(number), allow_sending_without_reply=True)


def _keyboard(message: Message) -> Any:
    from telegram import InlineKeyboardButton, InlineKeyboardMarkup

    with speaking_at(message):
        offered = buttons.under(message)
    row = []
    for button in offered:
        row.append(InlineKeyboardButton(button.label, callback_data=buttons.data_of(button, message)))
    return InlineKeyboardMarkup([row]) if row else None
