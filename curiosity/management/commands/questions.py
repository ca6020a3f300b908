from argparse import ArgumentParser
from datetime import timedelta
from typing import get_args

from core.commands import KithCommand, Result, count_argument, lines
from core.errors import InvalidError, NotFoundError
from core.http import owned
from core.schemas import Success
from curiosity import asking, questions
from curiosity.models import Note, Question
from curiosity.schemas import Questions, StatusFilter


class Command(KithCommand):
    help = """List and manage the questions that Kith has asked.

  kith questions
  kith say "My grandmother taught me" --reply-to cur-q-1767225600000-4f2a9c"""

    def add_arguments(self, parser: ArgumentParser) -> None:
        self.add_action(parser, self.show, "list").add_argument(
            "--status", choices=get_args(StatusFilter), default="pending"
        )
        self.add_action(parser, self.ask)
        for method in (self.dismiss, self.expire, self.notes):
            self.add_action(parser, method).add_argument("id")
        vote = self.add_action(parser, self.vote)
        vote.add_argument("id")
        vote.add_argument("direction", choices=["up", "down"])
        self.add_action(parser, self.snooze).add_argument("minutes", type=count_argument)
        self.add_action(parser, self.unsnooze)

    def show(self, status: str) -> Result:
        """List questions, oldest first."""
        data = Questions.of(Question.objects.filter(user=self.person).with_status(status))
        rows = []
        for each in data.questions:
            mark = "" if each.status == Question.Status.PENDING else f"  [{each.status}]"
            rows.append(f"{each.id}  {each.question}{mark}")
        return Result(data, lines(rows, "No questions."))

    def ask(self) -> Result:
        """Have Kith think of a question now."""
        outcome, pending = asking.ask(self.person), self.show("pending")
        return Result({"outcome": outcome, "questions": pending.data.questions}, f"{outcome}\n{pending.text}")

    def dismiss(self, id: str) -> Result:
        """Put a question away unanswered."""
        if (question := owned(Question, self.person, key=id)).status == Question.Status.ANSWERED:
            raise InvalidError("That question has been answered, so there is nothing to dismiss.")
        questions.dismiss(question)
        return Result(Success(), "Dismissed.")

    def expire(self, id: str) -> Result:
        """Expire a question before its week is up."""
        question = owned(Question, self.person, key=id)
        if not questions.expire(Question.objects.filter(pk=question.pk)):
            raise InvalidError(f"That question is {question.status}, and only a pending one can expire.")
        return Result(Success(), "Expired.")

    def notes(self, id: str) -> Result:
        """Print a question's research notes."""
        if note := Note.objects.filter(question=owned(Question, self.person, key=id)).first():
            return Result({"notes": note.text}, note.text)
        raise NotFoundError("That question has no notes yet; `kith agent run curiosity-researcher` writes them.")

    def vote(self, id: str, direction: str) -> Result:
        """Say whether a question was a good one."""
        questions.vote(owned(Question, self.person, key=id), 1 if direction == "up" else -1)
        return Result(Success(), "Counted.")

    def snooze(self, minutes: int) -> Result:
        """Ask nothing for a while."""
        questions.snooze(self.person, timedelta(minutes=minutes))
        return Result(Success(), f"No questions for {minutes} minutes.")

    def unsnooze(self) -> Result:
        """End a snooze early."""
        questions.snooze(self.person, timedelta())
        return Result(Success(), "Questions may come again.")
