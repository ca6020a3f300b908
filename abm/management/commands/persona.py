from argparse import ArgumentParser

from abm import canon, claims, stats
from abm.guard import guard_for
from abm.models import ABMItem
from abm.persona import persona_of
from abm.schemas import CanonOut, ClaimOut, Claims, OneClaim, Verdict
from core.commands import KithCommand, Result, lines, text_argument
from core.http import owned


class Command(KithCommand):
    help = """Read and change what the companion says about itself.

  kith persona add "I never give medical advice." --type POLICY
  kith persona check "Take two of those tablets.\""""

    def add_arguments(self, parser: ArgumentParser) -> None:
        self.add_action(parser, self.canon)
        self.add_action(parser, self.claims).add_argument(
            "--status", choices=[*ABMItem.Status.values, "all"], default="active"
        )
        add = self.add_action(parser, self.add)
        add.add_argument("text", type=text_argument)
        add.add_argument("--type", dest="kind", choices=ABMItem.Type.values, default="C-PET")
        revise = self.add_action(parser, self.revise)
        revise.add_argument("id", type=int)
        revise.add_argument("text", type=text_argument)
        for method in (self.right, self.both, self.wrong, self.expire):
            self.add_action(parser, method).add_argument("id", type=int)
        self.add_action(parser, self.check_draft, "check").add_argument("draft", type=text_argument)
        self.add_action(parser, self.rename).add_argument("name")
        self.add_action(parser, self.reflect)
        self.add_action(parser, self.stats)

    def canon(self) -> Result:
        """Show the sentences that lead every prompt."""
        current = canon.current(self.person)
        return Result(CanonOut.model_validate(current), f"Version {current.version}\n{current.text}")

    def claims(self, status: str) -> Result:
        """List claims."""
        persona_of(self.person)
        rows = ABMItem.objects.filter(user=self.person, **({} if status == "all" else {"status": status}))
        data = Claims(claims=[ClaimOut.model_validate(claim) for claim in rows])
        return Result(data, lines(map(_describe, rows), "No claims."))

    def add(self, text: str, kind: str) -> Result:
        """Add a claim."""
        return _one(claims.add(self.person, kind, text))

    def revise(self, id: int, text: str) -> Result:
        """Reword a claim, keeping the old one as history."""
        return _one(claims.revise(owned(ABMItem, self.person, pk=id), text, "You reworded it."))

    def right(self, id: int) -> Result:
        """Mark a claim right."""
        claims.mark_right(claim := owned(ABMItem, self.person, pk=id))
        return _one(claim)

    def both(self, id: int) -> Result:
        """Keep a waiting claim, and the one that it seemed to go against."""
        claims.keep_both(claim := owned(ABMItem, self.person, pk=id))
        return _one(claim)

    def wrong(self, id: int) -> Result:
        """Mark a claim wrong."""
        claims.retire(claim := owned(ABMItem, self.person, pk=id), ABMItem.Status.REJECTED)
        return _one(claim)

    def expire(self, id: int) -> Result:
        """Keep a claim only as history."""
        claims.retire(claim := owned(ABMItem, self.person, pk=id))
        return _one(claim)

    def check_draft(self, draft: str) -> Result:
        """Check a draft against the claims."""
        verdict = Verdict.of(guard_for(self.person, always=True), draft)
        rows = []
        for issue in verdict.issues:
            rows.append(f"{issue.severity} {issue.kind}: “{issue.sentence}” against “{issue.claim}”")
        rows.append("Consistent." if verdict.consistent else verdict.corrected)
        return Result(verdict, "\n".join(rows))

    def rename(self, name: str) -> Result:
        """Give the companion another name."""
        claims.rename(self.person, name)
        return self.canon()

    def reflect(self) -> Result:
        """Prune faded claims, and rebuild the canon if it is due."""
        pruned, version = claims.reflect(self.person), canon.current(self.person).version
        return Result({"pruned": pruned, "version": version}, f"Pruned: {pruned}. The canon is at version {version}.")

    def stats(self) -> Result:
        """Count claims, patterns, checks and corrections."""
        data = stats.stats(self.person)
        counts = [f"{kind} {count}" for kind, count in data.active_claims.items()]
        shown = data.model_dump() | {"active_claims": ", ".join(counts), "issue_rate": f"{data.issue_rate:.1%}"}
        rows = []
        for name, value in shown.items():
            label = name.replace("_", " ")
            rows.append(f"{label:<15}{value}")
        return Result(data, "\n".join(rows))


def _one(claim: ABMItem) -> Result:
    text = _describe(claim)
    if claim.status == ABMItem.Status.REVIEW and claim.opposed_text:
        text += f"\n{claim.reason} Replace that with `kith persona right {claim.pk}`, or keep it with `kith persona both {claim.pk}`."
    return Result(OneClaim(claim=ClaimOut.model_validate(claim)), text)


def _describe(claim: ABMItem) -> str:
    line = f"{claim.pk:>5}  {claim.type:<12} {claim.text}"
    return line if claim.status == ABMItem.Status.ACTIVE else f"{line}  [{claim.status}]"
