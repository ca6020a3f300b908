"""What `doctor` looks at. Each check says what it found and, if that is bad, what to do."""

import shutil
from collections.abc import Callable
from dataclasses import dataclass
from datetime import timedelta

from django.conf import settings
from django.db import connection
from django.utils import timezone
from django_q.models import Schedule

from channels.models import Bot, Channel, Delivery
from channels.telegram import bot
from core.db.schema import is_behind
from core.errors import EXPECTED, explain
from core.inference import built_in, llm, machine, model_choice, model_profiles, runtime
from core.inference.model_choice import Choice
from core.models import Job
from core.search.indexing import unembedded
from engines.errors import KithError
from engines.llm.description import describe, name_of
from engines.locks import is_held
from ops.children import halves_lock, supervisor_lock

MIN_FREE_BYTES = 500_000_000
WORKERS_LATE = timedelta(minutes=5)


@dataclass(frozen=True)
class CheckResult:
    name: str
    ok: bool
    detail: str


def examine() -> list[CheckResult]:
    database = _try("database", _database)
    checks: dict[str, Callable[[], str]] = {"models": _models}
    if model_choice.has_own_background():
        checks["learner"] = lambda: _model(model_choice.for_background())
    checks["disk"] = _disk
    if database.ok and not is_behind():
        checks |= {"workers": _workers, "queue": _queue, "search": _search, "channels": _channels}
    results = [database]
    for name, check in checks.items():
        results.append(_try(name, check))
    return results


def _try(name: str, check: Callable[[], str]) -> CheckResult:
    try:
        return CheckResult(name, True, check())
    except EXPECTED as error:
        return CheckResult(name, False, explain(error))


def _database() -> str:
    connection.ensure_connection()
    return (
        "It answers; the next command will bring its tables up to date."
        if is_behind()
        else "It answers, and is up to date."
    )


def _models() -> str:
    if missing := runtime.missing_models():
        raise KithError(f"Not set up yet: {', '.join(missing)}. Run `kith start` with the internet connected.")
    return _model(model_choice.for_chat())


def _model(choice: Choice) -> str:
    """Tries a server's model with the requests that Kith sends, and gives its profile."""
    if choice.endpoint:
        model_profiles.try_out(choice.endpoint, choice.overrides)
        state = f"{name_of(llm.profile_of(choice))} answers."
    elif built_in.path().exists():
        is_running = not model_choice.chosen() and runtime.is_ready()
        state = f"The built-in {built_in.name()} is {'running' if is_running else 'in place'}."
        if speed := machine.speed():
            state += f" {machine.advice(speed)}"
    else:
        raise KithError("The built-in model is not set up yet. Run `kith start` with the internet connected.")
    lines = [state]
    for label, value in describe(llm.profile_of(choice)).items():
        lines.append(f"{label}: {value}.")
    return "\n".join(lines)


def _disk() -> str:
    free_by_folder = []
    for folder in (settings.KITH_HOME, settings.KITH_CACHE):
        if folder.exists():
            free_by_folder.append(shutil.disk_usage(folder).free)
    free = min(free_by_folder)
    if free < MIN_FREE_BYTES:
        raise KithError(f"Only {free / 1e6:,.0f} MB are free, so free some space.")
    return f"{free / 1e9:,.1f} GB are free."


def _workers() -> str:
    if Schedule.objects.filter(name="jobs", next_run__gt=timezone.now() - WORKERS_LATE).exists():
        return "Their schedule is up to date."
    if is_held(supervisor_lock()):
        raise KithError("Kith is running but its workers are not, so restart it.")
    if is_held(halves_lock()):
        raise KithError("No workers are taking work from this database, so start or restart `kith workers`.")
    return "Kith is not running; `kith start` runs them, and `kith work` catches up once."


def _queue() -> str:
    if failing := Job.objects.exclude(error="").order_by("-parked").first():
        count = Job.objects.exclude(error="").count()
        cure = (
            "Then run `kith work --retry`."
            if failing.parked
            else "Kith tries them again by itself, or now with `kith work`."
        )
        raise KithError(f"Jobs failing: {count}. {failing.cause or failing.error} {cure}")
    return f"Jobs waiting: {Job.objects.count():,}."


def _search() -> str:
    waiting = unembedded().count()
    return (
        f"{waiting:,} passages are found by keyword only; `kith reindex` embeds them now."
        if waiting
        else "All is indexed."
    )


def _channels() -> str:
    if bot.token() and (error := Bot.current().error):
        raise KithError(error)
    failing = Channel.objects.exclude(error="")
    if first := failing.first():
        cure = "Each person sees their own on the Channels page, and under Deliveries in the admin."
        raise KithError(f"Channels failing: {failing.count()}. {first.error} {cure}")
    return f"Channels: {Channel.objects.count():,}. Deliveries waiting: {Delivery.objects.waiting().count():,}."
