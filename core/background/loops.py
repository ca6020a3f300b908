"""Work that must come within seconds, which a queue behind slow jobs cannot promise."""

import logging
import threading
import time
from collections.abc import Callable

from django.db import OperationalError, connection

logger = logging.getLogger(__name__)


def keep_running(step: Callable[[], object], pause: float) -> None:
    """Call `step` again and again, in a thread that ends with the process."""
    threading.Thread(target=_repeat, args=[step, pause], name=step.__name__, daemon=True).start()


def _repeat(step: Callable[[], object], pause: float) -> None:
    while True:
        try:
            step()
        except OperationalError:  # The database is restarting.
            connection.close()
        except Exception:  # The next round may well succeed.
            logger.exception("%s failed.", step.__name__)
            connection.close()
        time.sleep(pause)
