from argparse import ArgumentParser
from datetime import datetime
from typing import Any

from core.commands import KithCommand, Result, text_argument
from core.talk.readings import ReadingOut


class Command(KithCommand):
    help = """Show how Kith reads a message. Nothing is changed.

  kith read "remind me on Friday at 9am to ring the plumber\""""

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("text", type=text_argument, help="the message, or - for standard input")
        parser.add_argument("--at", type=moment, help="stands in for now, such as 2027-03-10T09:00")

    def run(self, **options: Any) -> Result:
        data = ReadingOut.of(self.person, options["text"], options["at"])
        request = data.request
        rows = [
            ("language", data.language),
            ("request", request.kind),
            ("due", request.due and f"{request.due:%A %-d %B %Y, %H:%M %Z}"),
            ("repeats", request.repeats),
        ]
        for part in data.parts:
            rows.append((part.kind, part.text))
        lines = []
        for name, value in rows:
            if value:
                lines.append(f"{name:<10}{value}")
        return Result(data, "\n".join(lines))


def moment(text: str) -> datetime:
    """argparse names this function when the text is none."""
    return datetime.fromisoformat(text)
