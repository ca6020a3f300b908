from argparse import ArgumentParser
from contextlib import suppress
from datetime import datetime, timedelta
from typing import get_args

from django.utils import timezone

from core.commands import KithCommand, Result, count_argument, lines, text_argument
from core.errors import InvalidError
from core.http import owned
from core.schemas import Success
from engines.text.language import code_of
from engines.text.times import moment_of
from reminders import feed, scheduling, wording
from reminders.models import Reminder
from reminders.schemas import OneReminder, Reminders, StatusFilter

WHEN = "such as 2027-03-10T18:00 or “tomorrow at 6pm”, in the person's time zone"


class Command(KithCommand):
    help = """List, set, change, snooze and cancel reminders.

  kith reminders add "call the vet" --at "tomorrow at 6pm"
  kith reminders add "put the bins out" --at 2027-03-15T07:30 --repeats weekly"""

    def add_arguments(self, parser: ArgumentParser) -> None:
        listing = self.add_action(parser, self.show, "list")
        listing.add_argument("--status", choices=get_args(StatusFilter), default="pending")

        add = self.add_action(parser, self.add)
        add.add_argument("text", type=text_argument)
        add.add_argument("--at", required=True, help=WHEN)
        add.add_argument("--repeats", choices=Reminder.Repeats.values, default="")
        add.add_argument("--request", action="store_true", help="have the companion answer the text when it is due")

        change = self.add_action(parser, self.change)
        change.add_argument("id", type=int)
        change.add_argument("--text", type=text_argument)
        change.add_argument("--at", help=WHEN)
        change.add_argument("--repeats", choices=[*Reminder.Repeats.values, "never"])

        snooze = self.add_action(parser, self.snooze)
        snooze.add_argument("id", type=int)
        snooze.add_argument("--minutes", type=count_argument, default=10)

        self.add_action(parser, self.cancel).add_argument("id", type=int)
        self.add_action(parser, self.calendar, "new-calendar-address").add_argument(
            "--revoke", action="store_true", help="only end the present one"
        )

    def show(self, status: str) -> Result:
        """List them, soonest first."""
        own = Reminder.objects.filter(user=self.person).with_status(status).select_related("user__profile")
        return Result(Reminders.of(own), lines(map(_describe, own), "No reminders."))

    def add(self, text: str, at: str, repeats: str, request: bool) -> Result:
        """Set one."""
        return _result(scheduling.add(self.person, text, self._moment(at), repeats, is_request=request))

    def change(self, id: int, text: str | None, at: str | None, repeats: str | None) -> Result:
        """Change its words, its time or how it repeats."""
        reminder = owned(Reminder, self.person, pk=id)
        moment = self._moment(at) if at else None
        scheduling.change(reminder, text=text, at=moment, repeats="" if repeats == "never" else repeats)
        return _result(reminder)

    def snooze(self, id: int, minutes: int) -> Result:
        """Have it come once more, a little later."""
        reminder = owned(Reminder, self.person, pk=id)
        scheduling.snooze(reminder, scheduling.snoozes_from(reminder) + timedelta(minutes=minutes))
        return _result(reminder)

    def cancel(self, id: int) -> Result:
        """Cancel it, with all its repeats."""
        scheduling.cancel(reminder := owned(Reminder, self.person, pk=id))
        return Result(Success(), _describe(reminder))

    def calendar(self, revoke: bool) -> Result:
        """Make the calendar feed's secret address. The one before it stops working."""
        if revoke:
            feed.revoke_address(self.person)
            return Result(Success(), "The calendar's address no longer works.")
        address = feed.make_address(self.person)
        return Result({"url": address}, address)

    def _moment(self, words: str) -> datetime:
        with suppress(ValueError):
            given = datetime.fromisoformat(words)
            if len(words) > len("2027-03-10"):  # A day alone would be taken for its midnight.
                return given
        moment = moment_of(words, code_of(words), timezone.localtime(timezone=self.person.profile.zone))
        if moment is None:
            raise InvalidError(f"“{words}” is unclear or has passed, so give a day and a time, {WHEN}.")
        return moment


def _result(reminder: Reminder) -> Result:
    return Result(OneReminder.of(reminder), _describe(reminder))


def _describe(reminder: Reminder) -> str:
    return f"{reminder.pk:>5}  {wording.line_for(reminder)}  [{reminder.status}]"
