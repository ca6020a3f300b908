"""Keeps a worker free. Only one at a time may wait on the model for a job, and one for an agent."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from django.conf import settings

from engines.locks import locked

MODEL_JOBS, MODEL_AGENTS = "model-jobs", "model-agents"


@contextmanager
def try_lane(name: str) -> Iterator[bool]:
    """Yield whether the lane was free. It is a file lock, so the workers of another machine have lanes of their own."""
    with ExitStack() as stack:
        try:
            stack.enter_context(locked(Path(settings.KITH_HOME) / "run" / f"{name}.lock", wait=False))
        except BlockingIOError:
            is_free = False
        else:
            is_free = True
        yield is_free
