from argparse import ArgumentParser
from typing import Any

from core.commands import KithCommand, Result, text_argument
from core.forgetting.subjects import Forgetting, FoundOut, forget_subject
from engines.text.cleaning import clip


class Command(KithCommand):
    help = """Forget a subject: take all that bears on it out of search, learning and prompts.

Without --confirm it only shows what it found.

  kith forget "my asthma"
  kith forget "my asthma" --confirm --ids fact:3 message:12 --delete"""

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("about", type=text_argument, help="the subject, or - for standard input")
        parser.add_argument("--confirm", "--yes", action="store_true", help="forget it")
        parser.add_argument("--ids", nargs="+", metavar="ID", help="only these, which may be related ones too")
        parser.add_argument("--delete", action="store_true", help="delete the messages, which otherwise stay visible")

    def run(self, **options: Any) -> Result:
        result = forget_subject(
            self.person, options["about"], confirm=options["confirm"], ids=options["ids"], delete=options["delete"]
        )
        return Result(result, _describe(result, options["confirm"]))


def _describe(result: Forgetting, confirmed: bool) -> str:
    rows = _listed("Found:", result.found) or ["Kith holds nothing that is plainly about that."]
    rows += _listed("Related, and forgotten only if named with --ids:", result.related)
    if result.files:
        rows.append(f"These files mention it, and stay: {', '.join(result.files)}.")
    if result.forgotten:
        rows.append(f"Forgotten. {result.plan}")
    elif not confirmed and not result.plan.is_empty:
        rows.append(f"Nothing has changed, so add --confirm to go on. {result.plan.as_warning}")
    return "\n".join(rows)


def _listed(heading: str, found: list[FoundOut]) -> list[str]:
    rows = [f"  {each.id:<16}{clip(each.text, 100)}" for each in found]
    return [heading, *rows] if rows else []
