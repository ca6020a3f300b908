import sys
from argparse import ArgumentParser
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import Any

from archive import bundles, importing, learning, undoing
from archive.guessing import ChoiceNeededError
from archive.models import Format, Import
from archive.recognition import TEXT_FORMATS
from archive.schemas import ImportOut
from core.commands import KithCommand, Result, lines
from core.errors import InvalidError
from core.http import owned
from core.schemas import Success


class Command(KithCommand):
    help = """Import chats, memories, notes, facts, interests, a calendar, a character card or a Kith archive.

It reads the exports of ChatGPT, Claude, Open WebUI and SillyTavern, a list of memories, Markdown or text notes, a CSV
with a “fact” column, an iCalendar file, user-interests.md, interest-graph.json, character cards (JSON, PNG or .charx),
curiosity.json and Kith's own export, and tells them apart by their content. Run it again to resume; nothing is added
twice.

  kith import ~/Downloads/chatgpt-export.zip
  kith import ~/notes --no-learn
  kith import --undo 3"""

    def add_arguments(self, parser: ArgumentParser) -> None:
        what = parser.add_mutually_exclusive_group(required=True)
        what.add_argument("path", nargs="?", help="a file, zip or folder, or - for standard input")
        what.add_argument("--list", action="store_true", help="show earlier imports and their progress")
        what.add_argument("--pause", metavar="ID", type=int, help="pause learning from an import")
        what.add_argument("--resume", metavar="ID", type=int, help="start or resume learning from an import")
        what.add_argument("--undo", metavar="ID", type=int, help="take back an import and what was learned from it")
        parser.add_argument("--no-learn", action="store_true", help="only store and index; --resume learns later")
        kinds = [kind.value for kind in TEXT_FORMATS]
        parser.add_argument("--as", dest="read_as", choices=kinds, default="", help="what a text file is, if in doubt")
        parser.add_argument(
            "--replace",
            dest="read_as",
            action="store_const",
            const=Format.CARD.value,
            help="let a character card take the place of an earlier one",
        )

    def run(self, **options: Any) -> Result:
        if options["list"]:
            found = ImportOut.of_all(list(Import.objects.filter(user=self.person)))
            return Result({"imports": found}, lines(map(_describe, found), "No imports."))
        if options["undo"] is not None:
            undoing.undo(owned(Import, self.person, pk=options["undo"]))
            return Result(Success(), "Undone.")
        if options["pause"] is not None:
            learning.pause(batch := owned(Import, self.person, pk=options["pause"]))
        elif options["resume"] is not None:
            learning.start(batch := owned(Import, self.person, pk=options["resume"]))
        else:
            batch = self._import(options["path"], options["read_as"])
            if not options["no_learn"] and (calls := ImportOut.of(batch).learning.model_calls):
                self.stderr.write(f"Learning from it will take up to {calls:,} model calls.", str)
                learning.start(batch)
        return Result(data := ImportOut.of(batch), _describe(data))

    def _import(self, path: str, read_as: str) -> Import:
        user = self.person
        with ExitStack() as stack:
            if path == "-":
                chunks = iter(partial(sys.stdin.buffer.read, bundles.CHUNK), b"")
                bundle = bundles.from_file(bundles.spool(chunks, stack, "Standard input"), stack)
            else:
                bundle = bundles.from_path(Path(path).expanduser(), stack)
            try:
                return importing.import_now(user, bundle, read_as)
            except ChoiceNeededError as question:
                flags = [_flag_for(choice) for choice in question.choices]
                raise InvalidError(f"{str(question).rstrip('.')} ({' or '.join(flags)}).") from None


def _flag_for(choice: str) -> str:
    return "--replace" if choice == Format.CARD else f"--as {choice}"


def _describe(batch: ImportOut) -> str:
    rows = []
    for name, counts in batch.totals:
        rows.append(f"{name}: {counts}.")
    for replacement in batch.replaced:
        rows.append(f"Replaced: “{replacement.old}” by “{replacement.new}”")
    for skipped in batch.skipped:
        rows.append(f"Skipped {skipped.count:,} ({', '.join(skipped.examples)}): {skipped.reason}")
    for remark in batch.remarks:
        rows.append(f"Note ({', '.join(remark.examples)}): {remark.reason}")
    state = batch.learning
    left = f"{state.done:,} of {state.total:,} done, up to {state.model_calls:,} model calls to go"
    if state.queued:
        rows.append(f"Learning: {left}. It runs while Kith does, or now with `kith work`.")
        rows.append(f"To pause it: `kith import --pause {batch.id}`.")
    elif state.held:
        rows.append(f"Learning waits: {left}. To start it: `kith import --resume {batch.id}`.")
    head = f"Import {batch.id}, {batch.name} ({batch.format.label}): {batch.status}. {batch.error}".rstrip()
    return "\n  ".join([head, *rows])
