from argparse import ArgumentParser
from typing import Any

from archive import home_file
from channels import deliveries
from core.background import jobs
from core.commands import KithCommand, Result, finish_jobs
from core.models import Job
from core.search.indexing import queue_embedding
from reminders import clock


class Command(KithCommand):
    help = "Do all pending learning, indexing and delivering now, or wait for whoever is doing it."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--retry", action="store_true", help="also the jobs that were parked for failing")

    def run(self, **options: Any) -> Result:
        home_file.sync()
        queue_embedding()
        clock.tick()
        pending = Job.objects.filter(user=self.person) if options.get("user") else Job.objects.all()
        pending = pending.exclude(kind="warm")  # It only saves time in a running Kith.
        if options["retry"]:
            jobs.retry(pending.filter(parked=True))
        done = finish_jobs(pending)
        deliveries.send_all_due()
        errors = list(pending.exclude(error="").values_list("error", flat=True))
        data = {"success": not errors, "done": done, "failed": len(errors)}
        if errors:
            return Result(data | {"error": errors[0]}, f"Jobs left undone: {len(errors)}. {errors[0]}", failed=True)
        return Result(data, f"Jobs done: {done}.")
