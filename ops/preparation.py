"""Gets the models ready while the pages are already being served, and keeps the built-in one running."""

import sys
import threading
import time
from contextlib import suppress

from django.conf import settings
from django.db import connection

from core.background import jobs
from core.errors import EXPECTED, explain
from core.inference import built_in, machine, model_choice, runtime, setup_status
from core.search.indexing import queue_embedding
from engines import progress
from engines.local_model import catalogue, weights

LOOK_EVERY, RETRY_AFTER = 2, 30


def begin() -> None:
    setup_status.write(setup_status.Status())
    progress.listeners.append(lambda step: setup_status.write(setup_status.Status(step.label, step.done, step.total)))
    threading.Thread(target=_keep_ready, name="models", daemon=True).start()


def prepare_models() -> None:
    runtime.prepare_encoders()
    # The owner can choose another model at any time.
    if model_choice.uses_built_in():
        runtime.model_server()
    else:
        runtime.release_model_server()


def resume_work() -> None:
    """Queue what waited for the models, or for a change of them."""
    try:
        queue_embedding()
        jobs.resume()
        jobs.wake_workers()
    finally:
        connection.close()  # Or the next try would get a broken one, and a fork a shared one.


def _offer_default_model() -> None:
    if built_in.is_from_earlier_release() and not model_choice.chosen():
        sys.stderr.write(
            f"This home keeps {catalogue.SMALLER.title}. {catalogue.DEFAULT.title} gives better replies, more slowly: "
            "choose it on the page /setup/built-in/.\n"
        )


def _fit_model_to_machine() -> None:
    """Fetch the built-in model that the owner has chosen, or else time the one in use if that has not been done."""
    if not model_choice.uses_built_in():
        return
    if awaited := built_in.awaited():
        weights.prepare(awaited, settings.KITH_CACHE)
        setup_status.write(setup_status.Status())
    elif machine.speed() is None:
        sys.stderr.write(f"{machine.advice(machine.measure())}\n")


def _keep_ready() -> None:
    announced, failure = False, ""
    while True:
        try:
            prepare_models()
            if not announced:
                resume_work()
                sys.stderr.write("Kith is ready.\n")
                announced = True
                _offer_default_model()
            _fit_model_to_machine()
            time.sleep(LOOK_EVERY)
        except EXPECTED as error:
            if (reason := explain(error)) != failure:
                sys.stderr.write(f"{reason} Kith will keep trying.\n")
            failure = reason
            with suppress(OSError):  # The failure may be a full disk.
                setup_status.write(setup_status.Status(reason, failed=True))
            time.sleep(RETRY_AFTER)
