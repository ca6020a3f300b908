"""What every Kith command shares: --json, --user, actions, and failures as one sentence."""

import json
import sys
from argparse import SUPPRESS, ArgumentParser, ArgumentTypeError, RawDescriptionHelpFormatter
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

from django.core.management.base import BaseCommand, CommandParser, DjangoHelpFormatter
from django.db.models import QuerySet
from pydantic_core import to_jsonable_python

from core.access.accounts import find_account
from core.background import jobs
from core.db.schema import migrate_if_needed
from core.errors import EXPECTED, UsageError, explain
from core.forgetting import plans
from core.inference import runtime
from core.models import Job, User
from core.search.indexing import EMBED_BATCH, unembedded
from engines import progress
from engines.errors import KithError
from engines.text.cleaning import printable, storable
from engines.text.decoding import decode


@dataclass(frozen=True)
class Result:
    """`data` is printed with --json, and `text` without."""

    data: Any
    text: str
    failed: bool = False


class HelpFormatter(DjangoHelpFormatter, RawDescriptionHelpFormatter):
    pass


class KithCommand(BaseCommand):
    """Override `run`, or declare actions with `add_action`. The first action is the default."""

    requires_system_checks = []
    suppressed_base_arguments = {
        "--version",
        "--verbosity",
        "--settings",
        "--pythonpath",
        "--traceback",
        "--no-color",
        "--force-color",
    }
    takes_user = True
    options: dict[str, Any]

    def create_parser(self, prog_name: str, subcommand: str, **kwargs: Any) -> CommandParser:
        self._actions: Any = None
        parser = super().create_parser(prog_name, subcommand, formatter_class=HelpFormatter, **kwargs)
        self._add_shared(parser)
        return parser

    def add_action(self, parser: ArgumentParser, method: Callable[..., Result], name: str = "") -> ArgumentParser:
        """An action is named after its method, is described by its docstring, and is passed its arguments."""
        name = name or method.__name__
        if self._actions is None:
            self._actions = parser.add_subparsers(title="actions", dest="action", metavar="ACTION")
            self._methods: dict[str, Callable[..., Result]] = {}
        self._methods[name] = method
        action: ArgumentParser = self._actions.add_parser(name, help=method.__doc__, description=method.__doc__)
        self._add_shared(action)
        return action

    def run(self, **options: Any) -> Result:
        name = options["action"] or next(iter(self._methods))
        arguments = self._actions.choices[name]._actions
        own = [argument for argument in arguments if argument.default is not SUPPRESS]
        if not options["action"] and any(argument.required for argument in own):
            raise UsageError(f"Choose an action: {', '.join(self._methods)}.")
        values = {}
        for argument in own:
            values[argument.dest] = options.get(argument.dest, argument.default)
        return self._methods[name](**values)

    def run_from_argv(self, argv: list[str]) -> None:
        try:
            super().run_from_argv(argv)
        except SystemExit as ended:
            if ended.code == 2 and "--json" in argv and not hasattr(self, "options"):  # The parser refused them.
                self.stdout.write(
                    json.dumps({"success": False, "error": "The arguments are wrong; --help explains them."})
                )
            raise

    def prepare(self) -> None:
        runtime.may_set_up = True
        migrate_if_needed()

    def handle(self, *args: Any, **options: Any) -> None:
        self.options = options
        try:
            self.prepare()
            result = self.run(**options)
        except EXPECTED as error:
            reason = explain(error)
            if self.wants_json:
                self.stdout.write(json.dumps({"success": False, "error": reason}))
            self.stderr.write(printable(reason))
            sys.exit(2 if isinstance(error, UsageError) else 1)
        if self.wants_json and result.data is not None:
            self.stdout.write(json.dumps(to_jsonable_python(result.data, by_alias=True)))
        elif result.text:
            (self.stderr if result.failed and "\n" not in result.text else self.stdout).write(printable(result.text))
        if result.failed:
            sys.exit(1)

    @property
    def wants_json(self) -> bool:
        return bool(self.options.get("json"))

    @property
    def person(self) -> User:
        if name := self.options.get("user"):
            return find_account(name)
        people = list(User.objects.all()[:2])
        if not people:
            raise KithError("There is no account yet, so make one with `kith users add NAME`.")
        if len(people) > 1:
            raise UsageError("There are several accounts, so choose one with --user NAME.")
        return people[0]

    def delete_now(self, deletion: plans.Deletion) -> Result:
        """Carry out a deletion, and say what went."""
        deleted = plans.Deleted(plan=plans.carry_out(self.person, deletion))
        return Result(deleted, str(deleted.plan))

    def _add_shared(self, parser: ArgumentParser) -> None:
        # With no default, so that they may stand before or after an action.
        parser.add_argument("--json", action="store_true", default=SUPPRESS, help="print one JSON document")
        if self.takes_user:
            parser.add_argument("--user", metavar="NAME", default=SUPPRESS, help="whose; needed if there are several")


def text_argument(value: str) -> str:
    """Text as given, or from standard input for a dash."""
    text = decode(sys.stdin.buffer.read()) if value == "-" else storable(value)
    if text is None:
        raise ArgumentTypeError("standard input is not text")
    return text


def count_argument(value: str) -> int:
    if not value.isdecimal() or not 0 < int(value) <= 1_000_000:
        raise ArgumentTypeError("give a whole number from 1 to 1000000")
    return int(value)


def lines(rows: Iterable[str], empty: str) -> str:
    return "\n".join(rows) or empty


def finish_jobs(pending: QuerySet[Job]) -> int:
    """Run jobs to their end, with progress, and return how many were done here."""
    total, done = pending.filter(parked=False).count(), 0
    if total:
        waiting = unembedded().filter(user__in=pending.filter(kind="embed").values("user"))
        total += waiting.count() // EMBED_BATCH
        with progress.step("Learning and indexing", total) as advance:
            for job in jobs.finish(pending):
                done += not job.error
                advance(min(done, total))
    return done
