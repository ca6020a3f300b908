"""Fetches the bot's updates. Kith calls out, so it works behind a home router."""

import logging
import time
from typing import Any

from django.db import OperationalError, connection

from channels.errors import DeliveryError, SlowDownError
from channels.telegram import bot, receiving
from core.db.locks import advisory_lock

WAIT_SECONDS = 25
PAUSE_AFTER_FAILURE, PAUSE_WHEN_EMPTY = 3, 0.2
# After a quiet week Telegram numbers its updates anew, and an old offset could pass over them.
FORGET_OFFSET_AFTER = 24 * 3600
KINDS = ["message", "callback_query", "my_chat_member"]

logger = logging.getLogger(__name__)


def poll() -> None:
    """Until something goes wrong or the token changes. It returns at once in every process but one."""
    if not bot.token():
        return
    with advisory_lock("telegram") as taken:
        if taken:
            try:
                _poll_while_held()
            except SlowDownError as refusal:
                time.sleep(refusal.seconds)
            except DeliveryError as error:
                bot.note_health(str(error))
                time.sleep(PAUSE_AFTER_FAILURE)


def fetch(offset: int | None, wait: int = WAIT_SECONDS) -> int | None:
    """Take in what has come, and return the offset that tells Telegram so. Until then it keeps them."""
    for update in bot.call("get_updates", offset=offset, timeout=wait, allowed_updates=KINDS):
        _receive(update)
        offset = update.update_id + 1
    bot.note_health("")
    return offset


def _poll_while_held() -> None:
    token, holder = bot.token(), connection.connection
    bot.introduce()
    offset, heard_at = None, time.monotonic()
    while bot.token() == token and connection.connection is holder:  # The lock goes with its connection.
        before, offset = offset, fetch(offset)
        if offset != before:
            heard_at = time.monotonic()
            continue
        time.sleep(PAUSE_WHEN_EMPTY)
        if time.monotonic() - heard_at > FORGET_OFFSET_AFTER:
            offset = None


def _receive(update: Any) -> None:
    try:
        receiving.receive(update)
    except OperationalError:  # It is fetched again once the database is back.
        raise
    except Exception:  # One update must not stand in the way of all that follow it.
        logger.exception("An update from Telegram could not be taken in.")
