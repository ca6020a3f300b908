import sys
from argparse import ArgumentParser
from typing import Any

from chat.management.commands import say
from chat.schemas import Answered
from core.commands import Result
from core.models.conversations import new_session_id
from curiosity import questions
from curiosity.models import Question
from engines.errors import KithError
from engines.text.cleaning import printable

HELP = "/questions lists what Kith has asked, /reply ID TEXT answers, /new starts afresh, /quit leaves."


class Command(say.Command):
    help = f"Chat in the terminal.\n\n{HELP}"

    def add_arguments(self, parser: ArgumentParser) -> None:
        self.add_conversation_arguments(parser)

    def run(self, **options: Any) -> Result:
        pending = Question.objects.filter(user=self.person).pending()
        session_id, turns, failed = options["session"] or new_session_id(), [], False
        self._tell(HELP)
        while (line := self._read()) not in (None, "/quit", "/exit"):
            command, reference, text = [*(line or "").split(maxsplit=2), "", "", ""][:3]
            try:
                if command == "/new":
                    session_id = new_session_id()
                elif command == "/questions":
                    rows = [f"{question.key}  {question}" for question in pending.all()]
                    self._tell("\n".join(rows) or "No questions.")
                    questions.mark_displayed(pending)
                elif command == "/reply":
                    turns.append(Answered.of(self.say(text, session_id, reference)))
                elif line:
                    turns.append(Answered.of(self.say(line, session_id)))
            except KithError as error:
                self._tell(str(error))
                failed = not sys.stdin.isatty()
        return Result({"success": not failed, "turns": turns}, "", failed)

    def _read(self) -> str | None:
        if sys.stdin.isatty():
            self.stderr.write("> ", style_func=str, ending="")
            self.stderr.flush()
        line = sys.stdin.buffer.readline()
        return line.decode(errors="replace").strip() if line else None

    def _tell(self, text: str) -> None:
        self.stderr.write(printable(text), style_func=str)
