"""What arrives from Telegram. Only a linked private chat is heard, and nobody else gets a word."""

import logging
import threading
from contextlib import suppress
from typing import TYPE_CHECKING

from django.db import connection
from django.utils import translation
from django.utils.translation import gettext, gettext_noop

from channels import deliveries, outbox
from channels.errors import BlockedError, DeliveryError
from channels.models import Channel
from channels.telegram import bot, buttons, linking
from channels.telegram.sending import request_id
from chat import background, turn
from core.models import Message
from core.talk.languages import LOOKS_BACK, language_among
from engines.errors import KithError
from engines.text.cleaning import clip, storable

if TYPE_CHECKING:
    import telegram

SESSION = "telegram"
# Telegram shows the sign for five seconds.
TYPING_EVERY = 4
MAX_TOAST = 200
WELCOME = gettext_noop(
    "This chat is linked to your Kith. Write to me here, and I will send you reminders and questions."
)
CANNOT_READ = gettext_noop("I can't read that yet. Please write it as text.")

logger = logging.getLogger(__name__)


def receive(update: "telegram.Update") -> None:
    chat = update.effective_chat
    if chat is None or chat.type != "private":
        return
    said = update.message
    command, _, code = (said.text or "").strip().partition(" ") if said else ("", "", "")
    # The code may be pasted by itself, too.
    linked = linking.link(code.strip() or command, chat.id, storable(chat.username or chat.first_name or ""))
    own = Channel.objects.filter(kind=Channel.Kind.TELEGRAM, address=chat.id, user__is_active=True)
    channel = own.select_related("user__profile").first()
    if channel is None:
        return
    is_blocked = bool(update.my_chat_member and update.my_chat_member.new_chat_member.status == "kicked")
    if is_blocked != channel.is_blocked:
        own.update(is_blocked=is_blocked, error=str(BlockedError()) if is_blocked else "")

    if update.callback_query:
        _press(channel, update.callback_query)
    elif said and (linked or command == "/start"):
        _tell(channel, WELCOME, said)
    elif said and said.text:
        _take_turn(channel, said, said.text)
    elif said and said.effective_attachment:
        _tell(channel, CANNOT_READ, said)


def _take_turn(channel: Channel, said: "telegram.Message", text: str) -> None:
    chosen = _message_behind(channel, said.reply_to_message.message_id) if said.reply_to_message else None
    guessed = None if chosen else _question_just_sent(channel)
    utterance = turn.Utterance(
        text,
        SESSION,
        reply_to=chosen or guessed,
        request_id=request_id(channel.address, said.message_id),
        is_reply_guessed=guessed is not None,
    )
    if channel.deliveries.filter(message__reply_to__request_id=utterance.request_id).exists():
        return
    try:
        reply = turn.accept(channel.user, utterance)
    except KithError as refusal:
        _tell(channel, str(refusal), said)
        return
    outbox.queue(channel, reply)  # Before it is written, so that even a crash gets its word.
    threading.Thread(target=_answer, args=[channel, reply.pk], name="telegram reply", daemon=True).start()


def _answer(channel: Channel, reply_id: int) -> None:
    writing = background.start(reply_id)
    try:
        while writing.is_alive():
            with suppress(DeliveryError):
                bot.call("send_chat_action", chat_id=channel.address, action="typing")
            writing.join(TYPING_EVERY)
        deliveries.send_due(channel.pk)
    except Exception:  # The workers send it instead.
        logger.exception("A reply could not be sent to Telegram.")
    finally:
        connection.close()


def _message_behind(channel: Channel, telegram_id: int) -> Message | None:
    if delivery := channel.deliveries.filter(sent_ids__contains=[telegram_id]).first():
        return delivery.message
    return Message.objects.filter(user=channel.user, request_id=request_id(channel.address, telegram_id)).first()


def _question_just_sent(channel: Channel) -> Message | None:
    """People answer the last message without Telegram's reply, as the page selects a new question for them."""
    last = channel.deliveries.exclude(sent_ids=[]).last()
    question = getattr(last.message, "question", None) if last else None
    return question.message if question and question.status == question.Status.PENDING else None


def _press(channel: Channel, query: "telegram.CallbackQuery") -> None:
    try:
        outcome = buttons.press(channel.user, storable(query.data or ""))
        # The pop-up is soon gone, and the message above would still read as if nothing had changed.
        outbox.queue_notice(channel, outcome, key=f"pressed:{query.data}")
    except KithError as refusal:
        outcome = str(refusal)
    with suppress(DeliveryError):  # It is done, whether or not they are told.
        bot.call("answer_callback_query", callback_query_id=query.id, text=clip(outcome, MAX_TOAST))
        if query.message:
            bot.call("edit_message_reply_markup", chat_id=channel.address, message_id=query.message.message_id)


def _tell(channel: Channel, notice: str, said: "telegram.Message") -> None:
    lately = Message.objects.by_person().filter(user=channel.user).order_by("-pk")
    with translation.override(language_among(lately.values_list("text", flat=True)[:LOOKS_BACK])):
        outbox.queue_notice(channel, gettext(notice), key=f"notice:{said.message_id}")
    deliveries.send_due(channel.pk)
