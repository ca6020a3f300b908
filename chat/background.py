"""The page's replies are written in a thread each, so that closing the tab does not cut them short.

`chat.queue` bounds how many replies are unfinished, and so how many threads there are.
"""

import logging
import threading

from django.db import connection

from chat import turn
from chat.replies import WAITING, lock_name
from core.db.locks import taken_by_anyone
from core.models import Message
from engines.errors import KithError

logger = logging.getLogger(__name__)


def write(reply: Message) -> None:
    """A repeated request finds its reply finished or in hand, and needs no thread."""
    is_in_hand = not reply.is_waiting or reply.note == WAITING
    if reply.status == Message.Status.WRITING and not (is_in_hand and taken_by_anyone([lock_name(reply.pk)])):
        start(reply.pk)


def start(reply_id: int) -> threading.Thread:
    thread = threading.Thread(target=_write, args=[reply_id], name="reply", daemon=True)
    thread.start()
    return thread


def _write(reply_id: int) -> None:
    try:
        for reply in Message.objects.filter(pk=reply_id):
            list(turn.answer(reply))
    except KithError:
        pass  # The reply's own row says why.
    except Exception as error:  # A thread's default report would log the error's text, which may quote a person.
        logger.error("A reply failed with %s.", type(error).__name__)
    finally:
        connection.close()
