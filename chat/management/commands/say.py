from argparse import ArgumentParser
from typing import Any

from chat import turn
from chat.schemas import Answered, replied_to
from core.commands import KithCommand, Result, text_argument
from core.models import Message
from core.talk.projects import find_project
from engines.text.cleaning import printable


class Command(KithCommand):
    help = """Say one thing, and print the reply.

  kith say "I've been getting into sourdough" --session kitchen
  echo "What is my dog called?" | kith say - --json"""

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "text", type=text_argument, nargs="?", default="-", help="a message, or - for standard input"
        )
        parser.add_argument("--reply-to", metavar="ID", help="the id of a message or question")
        self.add_conversation_arguments(parser)

    def add_conversation_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--session", metavar="ID", help="any name for a conversation; without it a new one starts")
        parser.add_argument("--project", metavar="NAME")
        parser.add_argument("--off-record", action="store_true", help="learn and index nothing")

    def run(self, **options: Any) -> Result:
        reply = self.say(options["text"], options["session"], options["reply_to"])
        return Result(Answered.of(reply), "")

    def say(self, text: str, session_id: str | None, reply_to: str | None = None) -> Message:
        user = self.person
        project = find_project(user, self.options["project"])
        said = turn.Utterance(
            text, session_id, project, replied_to(user, reply_to), off_record=self.options["off_record"]
        )
        reply = turn.accept(user, said)
        try:
            for sentence in turn.answer(reply):
                if not self.wants_json:
                    self.stdout.write(printable(sentence), ending="")
                    self.stdout.flush()
        finally:
            if reply.text and not self.wants_json:
                self.stdout.write("")
        if reply.is_cut:
            self.stderr.write(f"The reply was cut short at the model's limit; say “{turn.GO_ON}” for the rest.", str)
        return reply
