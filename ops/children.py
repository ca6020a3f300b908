"""The processes that `start` runs, and what ends them if it is killed."""

import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import psutil
from django.conf import settings

from core.db.schema import migrate_if_needed
from core.inference import runtime
from engines.python import module_command
from engines.shared_server import end
from ops import preparation

# Each child reads this pipe, whose other end closes when the supervisor dies, however it dies.
SUPERVISED = "KITH_SUPERVISED"
# Otherwise glibc keeps an arena for each of the web server's threads, and never gives a closed model's memory back.
FRUGAL_MALLOC = {"MALLOC_ARENA_MAX": "2", "MALLOC_MMAP_THRESHOLD_": "262144", "MALLOC_TRIM_THRESHOLD_": "8000000"}
STOP_SECONDS = 2
RESTART_PAUSE = 1


class Child:
    """A Kith command, in a process group of its own so that its workers can be ended with it."""

    def __init__(self, *arguments: str, pass_fds: Sequence[int] = ()) -> None:
        self._arguments, self._pass_fds = arguments, pass_fds
        self._start()

    def keep_running(self) -> None:
        if self._process.poll() is not None:
            self.kill()
            time.sleep(RESTART_PAUSE)
            self._start()

    def ask_to_stop(self) -> None:
        self._process.terminate()

    def kill(self, patience: float = 0) -> None:
        """Returns once the whole group has gone, and with it their shares in the database and the model."""
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(patience)
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self._process.pid, signal.SIGKILL)
        for process in psutil.process_iter():
            with suppress(OSError):
                if os.getpgid(process.pid) == self._process.pid and process.pid != self._process.pid:
                    end(process, signal.SIGKILL)
        self._process.communicate()

    def _start(self) -> None:
        self._process = subprocess.Popen(
            [*module_command("config.cli"), *self._arguments],
            stdin=subprocess.PIPE,
            env=FRUGAL_MALLOC | os.environ | {SUPERVISED: "1"},
            pass_fds=self._pass_fds,
            start_new_session=True,
        )


def supervisor_lock() -> Path:
    """Held for as long as `start` runs from this home."""
    return Path(settings.KITH_HOME) / "run" / "start.lock"


def halves_lock() -> Path:
    """Shared by every `web` and `workers` that runs from this home."""
    return Path(settings.KITH_HOME) / "run" / "halves.lock"


def is_supervised() -> bool:
    return bool(os.environ.get(SUPERVISED))


def announce(text: str) -> None:
    """Under `start`, which speaks for its children, say nothing."""
    if not is_supervised():
        sys.stderr.write(f"{text}\n")


def prepare() -> None:
    """Under `start`, end when it does. Alone, set up what it would have."""
    if is_supervised():
        threading.Thread(target=_wait_for_supervisor, args=[os.dup(0)], daemon=True).start()
    else:
        runtime.may_set_up = True
        migrate_if_needed()
        preparation.prepare_models()
        preparation.resume_work()


def _wait_for_supervisor(pipe: int) -> None:
    os.read(pipe, 1)
    os.killpg(0, signal.SIGKILL)
