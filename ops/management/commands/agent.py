import sys
import time
from argparse import ArgumentParser

from core.background import agents, monitor, runs
from core.commands import KithCommand, Result, lines
from core.models import Agent, User
from engines.text.cleaning import printable


class Command(KithCommand):
    help = """Run and watch the background agents.

  kith agent run curiosity --force
  kith agent status --json"""

    def add_arguments(self, parser: ArgumentParser) -> None:
        self.add_action(parser, self.status)
        run = self.add_action(parser, self.run_now, "run")
        run.add_argument("name")
        run.add_argument("--force", action="store_true", help="skip the idle, pacing and quiet-hour checks")
        self.add_action(parser, self.monitor)
        self.add_action(parser, self.ps)

    def run_now(self, name: str, force: bool) -> Result:
        """Run an agent once, for everyone or for --user."""
        people = User.objects.filter(pk=self.person.pk) if self.options.get("user") else User.objects.all()
        record, outcomes = agents.run(name, people, force=force)
        rows, notes = [], []
        for outcome in outcomes:
            rows.append({"user": outcome.user.username, "note": outcome.note, "failed": outcome.failed})
            notes.append(f"{outcome.user}: {outcome.note}")
        data = {"success": not record.error, "agent": name, "error": record.error or None, "outcomes": rows}
        text = lines(notes, record.error or "Nothing to do.")
        return Result(data, text, failed=bool(record.error))

    def status(self) -> Result:
        """Each agent's last run, its success rate, and what it last did for the person."""
        if not Agent.objects.exists():
            agents.install()
        alone = self.options.get("user") or User.objects.count() == 1
        statuses = monitor.statuses(self.person if alone else None)
        return Result({"agents": statuses}, "\n".join(map(_describe, statuses)))

    def monitor(self) -> Result:
        """Keep showing the status until Ctrl-C. Outside a terminal, show it once."""
        while sys.stdout.isatty() and not self.wants_json:
            self.stdout.write(f"\x1b[H\x1b[2J{printable(self.status().text)}\n\n{self.ps().text}")
            time.sleep(2)
        return self.status()

    def ps(self) -> Result:
        """The agents that are running now."""
        rows, descriptions = [], []
        for run in runs.running():
            rows.append({"agent": run.agent.name, "process": run.process, "startedAt": run.started_at})
            descriptions.append(f"{run.agent.name}  {run.process}  since {run.started_at:%H:%M:%S} UTC")
        return Result({"running": rows}, lines(descriptions, "No agent is running."))


def _describe(status: monitor.AgentStatus) -> str:
    schedule = f"every {status.interval_minutes} min" if status.enabled else "disabled"
    record = (
        f"last {status.last_run:%Y-%m-%d %H:%M} UTC, {status.success_rate or 0:.0%} of {status.runs} ok"
        if status.last_run
        else "never run"
    )
    return f"{status.name:<26}{schedule:<16}{record}" + (f"\n    {status.note}" if status.note else "")
