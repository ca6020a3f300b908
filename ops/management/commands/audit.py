import json
from argparse import ArgumentParser
from typing import Any

from django.db.models import Q

from core.commands import KithCommand, Result, count_argument
from core.models import AuditEvent


class Command(KithCommand):
    help = """Print the audit log as NDJSON, oldest first. It holds ids, and nobody's words.

  kith audit --event curiosity_question_asked"""

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--event", help="only events whose name begins like this")
        parser.add_argument("--limit", type=count_argument, default=1000, help="how many of the latest")

    def run(self, **options: Any) -> Result:
        user = self.person
        shared = Q(user=None) if user.is_superuser else Q(user=None, metadata={})
        events = AuditEvent.objects.filter(Q(user=user) | shared, event__startswith=options["event"] or "")
        latest = list(events[: options["limit"]])
        rows = []
        for entry in reversed(latest):
            timestamp = entry.at.isoformat()
            rows.append(
                {"timestamp": timestamp, "event": entry.event, "actor": entry.actor, "metadata": entry.metadata}
            )
        return Result({"events": rows}, "\n".join(map(json.dumps, rows)))
