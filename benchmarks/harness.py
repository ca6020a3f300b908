"""What the benchmarks share. Each runs in a home of its own, with the models that the environment names."""

import argparse
import atexit
import json
import os
import shutil
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import django

if TYPE_CHECKING:
    from django.db.models import QuerySet

    from core.models import Job, User

Row = dict[str, Any]
PROMPTS = Path(__file__).with_name("prompts")


@contextmanager
def installation() -> Iterator[Path]:
    """Set Django up on a new private database. Import Kith's apps only inside this."""
    home = Path(tempfile.mkdtemp(prefix="kith-benchmark-"))
    atexit.register(shutil.rmtree, home, ignore_errors=True)  # Runs last, once the servers have stopped.
    os.environ.update(KITH_HOME=str(home), DATABASE_URL="", DJANGO_SETTINGS_MODULE="config.settings")
    django.setup()

    from core.db.schema import migrate_if_needed
    from core.inference import runtime

    runtime.may_set_up = True
    migrate_if_needed()
    yield home


def run_parts(description: str | None, *parts: Callable[[Path], None]) -> None:
    """The parts that the command line names, or all, each given the folder of data."""
    by_name = {part.__name__: part for part in parts}
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data", type=Path, help="the folder that holds cases/ and public/")
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of {', '.join(by_name)}")
    options = parser.parse_args()
    with installation():
        for name in options.parts or by_name:
            by_name[name](options.data)


def person(name: str) -> "User":
    """A new account that has agreed to everything."""
    from core.access import accounts, consent

    user = accounts.add_account(name)
    consent.agree(user, facts=True)
    return user


def work(pending: "QuerySet[Job] | None" = None) -> None:
    from core.background import jobs
    from core.models import Job

    for job in jobs.finish(Job.objects.all() if pending is None else pending):
        if job.error:
            print(f"A {job.kind} job failed: {job.error}")


def read(path: Path) -> list[Row]:
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


def lines(name: str) -> list[str]:
    return (PROMPTS / f"{name}.txt").read_text(encoding="utf-8").splitlines()


def share(hits: Sequence[bool]) -> str:
    return f"{sum(hits) / max(len(hits), 1):.1%} ({sum(hits)} of {len(hits)})"


def percentile(values: Sequence[float], percent: int) -> float:
    return sorted(values)[min(len(values) * percent // 100, len(values) - 1)]
