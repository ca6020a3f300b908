from argparse import ArgumentParser
from typing import Any

from core.background import jobs
from core.commands import KithCommand, Result, finish_jobs, text_argument
from core.talk.projects import find_project
from curiosity import explorations
from curiosity.schemas import ExplorationOut
from engines.errors import KithError


class Command(KithCommand):
    help = """Research a topic in a few steps, and print the findings.

  kith explore "rye starters\""""

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("topic", type=text_argument)
        parser.add_argument("--project", help="read this project's files too")
        parser.add_argument("--again", action="store_true", help="even if a like topic has been explored")

    def run(self, **options: Any) -> Result:
        user, topic = self.person, options["topic"]
        project = find_project(user, options["project"])
        earlier = None if options["again"] else explorations.earlier_like(user, topic, project)
        run = earlier or explorations.start(user, topic, project)
        pending = explorations.next_step(run)
        jobs.retry(pending.filter(parked=True))
        finish_jobs(pending)
        run.refresh_from_db()
        if run.note is None:
            raise KithError(pending.values_list("error", flat=True).first() or "The exploration was cancelled.")
        lead = f"Explored before, as “{run.topic}”; --again starts afresh.\n\n" if earlier else ""
        return Result(
            {"exploration": ExplorationOut.of(run), "earlier": bool(earlier)},
            f"{lead}{run.note.text}\n\n(Written by the model.)",
        )
