"""Gets the models ready while the pages are already being served, and keeps the built-in one running."""

import sys
import threading
import time

from django.db import connection

from core import jobs, model_choice, runtime, setup_status
from core.commands import explain
from core.models import Job
from core.search.indexing import queue_embedding
from engines import progress
from engines.errors import KithError

LOOK_EVERY, RETRY_AFTER = 2, 30


def begin() -> None:
    setup_status.write(setup_status.Status())
    progress.listeners.append(lambda step: setup_status.write(setup_status.Status(step.label, step.done, step.total)))
    threading.Thread(target=_keep_ready, name="models", daemon=True).start()


def _keep_ready() -> None:
    announced = failure = ""
    while True:
        try:
            runtime.prepare_encoders()
            # The owner can choose another model at any time.
            if model_choice.chosen():
                runtime.release_model_server()
            else:
                runtime.model_server()
        except (KithError, OSError) as error:
            setup_status.write(setup_status.Status(explain(error), failed=True))
            if failure != (failure := explain(error)):
                sys.stderr.write(f"{failure} Kith will keep trying.\n")
            time.sleep(RETRY_AFTER)
            continue
        if not announced:
            _resume_work()
            sys.stderr.write(announced := "Kith is ready.\n")
        time.sleep(LOOK_EVERY)


def _resume_work() -> None:
    queue_embedding()
    jobs.retry(Job.objects.filter(parked=False).exclude(error=""))
    jobs.wake_workers()
    connection.close()
