from typing import Any

from core.commands import KithCommand, Result
from ops.checkup import examine


class Command(KithCommand):
    help = "Check the database, models, workers, queue and disk, and say what to do."
    takes_user = False

    def prepare(self) -> None:
        """It only looks."""

    def run(self, **options: Any) -> Result:
        findings = examine()
        healthy = all(finding.ok for finding in findings)
        text = "\n".join(f"{'ok' if each.ok else 'PROBLEM':<9}{each.name:<10}{each.detail}" for each in findings)
        return Result({"success": healthy, "checks": findings}, text, failed=not healthy)
