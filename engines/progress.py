"""Progress of long steps: on standard error, and for whoever else listens."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace

from rich.console import Console
from rich.progress import Progress

SECONDS_BETWEEN_LINES = 5


@dataclass(frozen=True)
class Step:
    label: str
    done: int = 0
    total: int | None = None


listeners: list[Callable[[Step], None]] = []


@contextmanager
def step(label: str, total: int | None = None) -> Iterator[Callable[[int], None]]:
    """Announce a step, and yield a function that takes how much of `total` is done."""
    console = Console(stderr=True, highlight=False, markup=False, soft_wrap=True)
    current, printed_at = Step(label, 0, total), time.monotonic()
    console.print(f"{label}…")
    with Progress(console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task("", total=total)

        def advance(done: int) -> None:
            nonlocal printed_at
            bar.update(task, completed=done)
            for listener in listeners:
                listener(replace(current, done=done))
            if total and not console.is_terminal and time.monotonic() - printed_at > SECONDS_BETWEEN_LINES:
                console.print(f"{label}: {done / total:.0%}")
                printed_at = time.monotonic()

        advance(0)
        yield advance
