from argparse import ArgumentParser
from functools import partial

from core.commands import KithCommand, Result, lines
from core.forgetting import forget
from core.http import owned
from ucm import facts
from ucm.models import Person
from ucm.schemas import People, PersonOut


class Command(KithCommand):
    help = """List the people, pets and places in a person's life, or forget one.

  kith people
  kith people forget 12"""

    def add_arguments(self, parser: ArgumentParser) -> None:
        self.add_action(parser, self.show, "list")
        self.add_action(parser, self.forget).add_argument("id", type=int)

    def show(self) -> Result:
        """List them, each with what is known of them."""
        facts.require_enabled(self.person)
        data = People.of(self.person)
        return Result(data, lines(map(_describe, data.people), "Nobody has come up yet."))

    def forget(self, id: int) -> Result:
        """Delete every fact about them, and withhold every message that speaks of them."""
        return self.delete_now(partial(forget, self.person, [owned(Person, self.person, pk=id)]))


def _describe(person: PersonOut) -> str:
    rows = [f"{person.id:>5}  {person.name}  [{', '.join([person.kind, *person.aliases])}]"]
    for fact in person.facts:
        rows.append(f"         {fact.text}")
    return "\n".join(rows)
