from typing import Any

from core.commands import KithCommand, Result
from ops.checkup import CheckResult, examine


class Command(KithCommand):
    help = "Check the database, models, workers, queue and disk, and say what to do."
    takes_user = False

    def prepare(self) -> None:
        """It only looks."""

    def run(self, **options: Any) -> Result:
        findings = examine()
        healthy = all(finding.ok for finding in findings)
        text = "\n".join(_lines(finding) for finding in findings)
        return Result({"success": healthy, "checks": findings}, text, failed=not healthy)


def _lines(finding: CheckResult) -> str:
    lead = f"{'ok' if finding.ok else 'PROBLEM':<9}{finding.name:<10}"
    return lead + finding.detail.replace("\n", "\n".ljust(len(lead) + 1))
