"""The page's replies are written in a thread of their own, so that closing the tab does not cut them short."""

import logging
import threading

from django.db import connection

from chat import turn
from core.models import Message
from engines.errors import KithError

logger = logging.getLogger(__name__)


def write(reply: Message) -> None:
    threading.Thread(target=_write, args=[reply.pk], name="reply", daemon=True).start()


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
