from argparse import ArgumentParser
from typing import Any

from core.commands import KithCommand, Result, count_argument, lines, text_argument
from core.models import Kind
from core.schemas import Results
from core.search.query import Query
from core.talk.projects import find_project
from engines.text.cleaning import clip


class Command(KithCommand):
    help = """Search messages, facts, files and notes.

  kith search "what did I say about Lisbon last March" -k 5"""

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("text", type=text_argument, help="what to look for, or - for standard input")
        parser.add_argument("-k", "--k", type=count_argument, default=10, help="how many at most")
        parser.add_argument("--kind", choices=Kind.values)
        parser.add_argument("--project", metavar="NAME", help="search this project too")

    def run(self, **options: Any) -> Result:
        query = Query(self.person, options["text"], find_project(self.person, options["project"]))
        data = Results.of(query.search([options["kind"]] if options["kind"] else Kind.values, options["k"]))
        rows = []
        for each in data.results:
            title = f"{each.title}: " if each.title else ""
            mark = "  [outdated]" if each.outdated else ""
            rows.append(f"{each.at:%Y-%m-%d}  {each.kind:<8} {title}{clip(each.text, 160)}{mark}")
        return Result(data, lines(rows, "Nothing found."))
