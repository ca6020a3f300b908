"""A server that belongs to no one process: the first client in starts it, and the last one out stops it."""

import atexit
import fcntl
import json
import os
import shutil
import signal
import subprocess
import threading
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import IO

import psutil

from engines.errors import KithError
from engines.files import write_private
from engines.locks import is_held, locked

START_SECONDS = 300
STOP_SECONDS = 20


class SharedServer(ABC):
    label: str
    stop_signal = signal.SIGTERM

    def __init__(self, home: Path, name: str) -> None:
        self.folder = home / "run" / name
        self.log = home / "logs" / f"{name}.log"
        self._share: IO[str] | None = None

    @abstractmethod
    def start(self) -> None:
        """Call `spawn`. Only one process at a time gets here."""

    def join(self) -> None:
        """Use the server until `leave` or exit, starting it if it is not running."""
        with locked(self.folder / "control.lock"):
            # A background thread must not start it again behind a process that has already left.
            if not threading.main_thread().is_alive() and threading.current_thread().daemon:
                raise SystemExit
            if self._share is None:
                self._share = (self.folder / "clients.lock").open("a")
                fcntl.flock(self._share, fcntl.LOCK_SH)
                atexit.register(self.leave)
            if self.process() is None:
                self.start()

    def leave(self) -> None:
        if self._share is None:
            return
        with locked(self.folder / "control.lock"):
            self._share.close()
            self._share = None
            if not is_held(self.folder / "clients.lock") and (process := self.process()):
                end(process, self.stop_signal)

    def process(self) -> psutil.Process | None:
        with suppress(FileNotFoundError, psutil.Error):
            pid, born = json.loads((self.folder / "process.json").read_text())
            process = psutil.Process(pid)
            # The birth time tells the server from a stranger that was given its id.
            if abs(_birth(process) - born) < 0.1 and is_alive(process):
                return process
        return None

    def spawn(self, command: Sequence[str | Path], is_ready: Callable[[], bool]) -> None:
        self.log.parent.mkdir(parents=True, exist_ok=True)
        with self.log.open("wb") as log:
            # In a session of its own, so that Ctrl-C in one client's terminal does not reach it.
            child = subprocess.Popen(
                command, stdin=subprocess.DEVNULL, stdout=log, stderr=log, cwd="/", start_new_session=True
            )
        write_private(self.folder / "process.json", json.dumps([child.pid, _birth(psutil.Process(child.pid))]))
        deadline = time.monotonic() + START_SECONDS
        while not is_ready():
            if child.poll() is not None or time.monotonic() > deadline:
                child.kill()
                raise self.failure(self.log.read_text(errors="replace"))
            time.sleep(0.03)

    def failure(self, output: str) -> KithError:
        # On a disk that is quite full, the log cannot say so.
        if "No space left on device" in output or shutil.disk_usage(self.folder).free < 1_000_000:
            return KithError(f"{self.label} could not start because the disk is full, so free some space.")
        return KithError(f"{self.label} could not start: the reason is at the end of {self.log}.")


def is_alive(process: psutil.Process) -> bool:
    try:
        # It shows as a zombie once its first thread has ended, but holds its locks until the last has.
        return process.is_running() and (process.status() != psutil.STATUS_ZOMBIE or process.num_threads() > 1)
    except psutil.NoSuchProcess:
        return False


def end(process: psutil.Process, polite: signal.Signals) -> None:
    """Stop a process, by force if it takes too long, and wait until it has gone."""
    for number in (polite, signal.SIGKILL):
        with suppress(psutil.NoSuchProcess):
            process.send_signal(number)
        deadline = time.monotonic() + STOP_SECONDS
        while is_alive(process) and time.monotonic() < deadline:
            time.sleep(0.02)
    with suppress(ChildProcessError):
        os.waitpid(process.pid, os.WNOHANG)


def _birth(process: psutil.Process) -> float:
    """Seconds since boot, which stay the same when the clock is set."""
    return process.create_time() - psutil.boot_time()
