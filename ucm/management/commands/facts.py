from argparse import ArgumentParser
from collections.abc import Callable, Iterable
from functools import partial
from typing import get_args

from core.commands import KithCommand, Result, count_argument, lines, text_argument
from core.forgetting import forget
from core.http import owned
from core.talk.projects import find_project
from ucm import curation, facts, recall
from ucm.models import UserFact
from ucm.schemas import FactOut, Facts, Remembered, StatusFilter


class Command(KithCommand):
    help = """List, add, recall and curate facts about a person.

  kith facts add "I'm allergic to peanuts"
  kith facts recall "what to cook" --json"""

    def add_arguments(self, parser: ArgumentParser) -> None:
        self.add_action(parser, self.show, "list").add_argument(
            "--status", choices=get_args(StatusFilter), default="active"
        )
        add = self.add_action(parser, self.add)
        add.add_argument("text", type=text_argument, help="a sentence, or - for standard input")
        add.add_argument("--project")
        recalling = self.add_action(parser, self.recall)
        recalling.add_argument("topic", type=text_argument)
        recalling.add_argument("--project")
        recalling.add_argument("-k", type=count_argument, default=5, help="how many at most")
        for method in (self.correct, self.confirm, self.pin, self.unpin, self.expire, self.forget):
            action = self.add_action(parser, method)
            action.add_argument("id", type=int)
            if method == self.correct:
                action.add_argument("text", type=text_argument)

    def show(self, status: str) -> Result:
        """List facts, with the words they came from."""
        return self._listing(UserFact.objects.filter(user=self.person).with_status(status))

    def add(self, text: str, project: str | None) -> Result:
        """Add a fact, which may reinforce or replace another."""
        fact, outcome = facts.remember(self.person, facts.Statement(text, find_project(self.person, project)))
        rows = [f"{outcome.title()}: {fact.pk}  {fact}"]
        if outcome == facts.Outcome.REPLACED:
            for earlier in fact.replaced:
                rows.append(f"It takes the place of {earlier.pk}  {earlier}")
        if fact.conflicts_with:
            rows.append(f"It may contradict {fact.conflicts_with.pk}  {fact.conflicts_with}")
        return Result(Remembered(fact=FactOut.of(fact), outcome=outcome), "\n".join(rows))

    def recall(self, topic: str, project: str | None, k: int) -> Result:
        """The facts that bear on a topic."""
        facts.require_enabled(self.person)
        return self._listing(recall.recall(self.person, topic, find_project(self.person, project), k))

    def correct(self, id: int, text: str) -> Result:
        """Reword a fact."""
        return self._change(id, lambda fact: curation.correct(fact, text))

    def confirm(self, id: int) -> Result:
        """Say that a fact is true now."""
        confirmed = FactOut.of(curation.confirm(owned(UserFact, self.person, pk=id)))
        return Result({"fact": confirmed}, _describe(confirmed))

    def pin(self, id: int) -> Result:
        """Put a fact in every prompt."""
        return self._change(id, curation.pin)

    def unpin(self, id: int) -> Result:
        """Stop putting a fact in every prompt."""
        return self._change(id, lambda fact: curation.pin(fact, pinned=False))

    def expire(self, id: int) -> Result:
        """Keep a fact only as history."""
        return self._change(id, curation.expire)

    def forget(self, id: int) -> Result:
        """Delete a fact, so that it is not learned again from the same words."""
        return self.delete_now(partial(forget, self.person, [owned(UserFact, self.person, pk=id)]))

    def _change(self, pk: int, change: Callable[[UserFact], None]) -> Result:
        fact = owned(UserFact, self.person, pk=pk)
        change(fact)
        return Result({"fact": FactOut.of(fact)}, _describe(FactOut.of(fact)))

    def _listing(self, rows: Iterable[UserFact]) -> Result:
        data = Facts.of(rows)
        empty = "No facts." if self.person.profile.learns_facts else "No facts: learning them is switched off."
        return Result(data, lines(map(_describe, data.facts), empty))


def _describe(fact: FactOut) -> str:
    marks = [fact.project, fact.status != "active" and fact.status, fact.pinned and "pinned", fact.review]
    if fact.happened_on:
        marks.append(f"refers to {fact.happened_on}")
    if fact.expires_at:
        marks.append(f"expires {fact.expires_at:%Y-%m-%d}")
    text = f"{fact.id:>5}  {fact.text}"
    for mark in marks:
        if mark:
            text += f"  [{mark}]"
    if fact.sources and fact.sources[0].quote:
        text += f"\n         from “{fact.sources[0].quote}”"
    return text
