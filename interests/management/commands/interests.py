from argparse import ArgumentParser
from functools import partial

from core.commands import KithCommand, Result, count_argument, lines
from core.forgetting import forget
from interests import curation, graph, structure, suggestions
from interests.models import Concept
from interests.schemas import Interests, Suggestions


class Command(KithCommand):
    help = """Read and change the graph of a person's interests.

  kith interests suggest -n 3
  kith interests merge kubernetes kube"""

    def add_arguments(self, parser: ArgumentParser) -> None:
        self.add_action(parser, self.show, "list")
        self.add_action(parser, self.suggest).add_argument("-n", type=count_argument, default=5)
        for method in (self.add, self.engaged, self.ignored, self.mute, self.unmute, self.expire, self.forget):
            self.add_action(parser, method).add_argument("name")
        rename = self.add_action(parser, self.rename)
        rename.add_argument("name")
        rename.add_argument("label")
        self.add_action(parser, self.merge).add_argument("names", nargs="+")
        for report in (self.communities, self.bridges, self.decay):
            self.add_action(parser, report)

    def show(self) -> Result:
        """List interests, with today's weights."""
        data = Interests.of(self.person)
        rows = []
        for each in data.concepts:
            mark = "  [muted]" if each.muted else ""
            rows.append(f"{each.weight:6.2f}  {each.label}{mark}")
        return Result(data, lines(rows, "No interests."))

    def suggest(self, n: int) -> Result:
        """Draw topics to talk about."""
        data = Suggestions.of(suggestions.suggest(self.person, n))
        rows = [f"{suggestion.label}: {suggestion.reason}" for suggestion in data.suggestions]
        return Result(data, lines(rows, "Nothing yet."))

    def add(self, name: str) -> Result:
        """Add an interest."""
        return _done(graph.add(self.person, name), "Added")

    def engaged(self, name: str) -> Result:
        """Record that a suggestion was taken up."""
        suggestions.feedback(concept := graph.require(self.person, name), engaged=True)
        return _done(concept, "Engaged")

    def ignored(self, name: str) -> Result:
        """Record that a suggestion was passed over."""
        suggestions.feedback(concept := graph.require(self.person, name), engaged=False)
        return _done(concept, "Ignored")

    def mute(self, name: str) -> Result:
        """Never suggest an interest."""
        curation.mute(concept := graph.require(self.person, name))
        return _done(concept, "Muted")

    def unmute(self, name: str) -> Result:
        """Suggest an interest again."""
        curation.mute(concept := graph.require(self.person, name), muted=False)
        return _done(concept, "Unmuted")

    def expire(self, name: str) -> Result:
        """Keep an interest only as history."""
        curation.expire(concept := graph.require(self.person, name))
        return _done(concept, "Expired")

    def forget(self, name: str) -> Result:
        """Delete an interest."""
        return self.delete_now(partial(forget, self.person, [graph.require(self.person, name)]))

    def rename(self, name: str, label: str) -> Result:
        """Rename an interest. The old name becomes an alias."""
        curation.rename(concept := graph.require(self.person, name), label)
        return _done(concept, "Renamed")

    def merge(self, names: list[str]) -> Result:
        """Fold the other interests into the first."""
        group = [graph.require(self.person, name) for name in names]
        return _done(curation.merge(group), "Merged into")

    def communities(self) -> Result:
        """List the groups of interests that come up together."""
        slugs, rows = [], []
        for group in structure.communities(structure.network(self.person)):
            slugs.append([concept.slug for concept in group])
            rows.append(", ".join(map(str, group)))
        return Result({"communities": slugs}, lines(rows, "No interests."))

    def bridges(self) -> Result:
        """List interests that share neighbours but never met."""
        found, rows = [], []
        for bridge in structure.bridges(structure.network(self.person)):
            found.append({"ids": [bridge.one.slug, bridge.other.slug], "reason": bridge.reason})
            rows.append(f"{bridge.one} and {bridge.other}: {bridge.reason}")
        return Result({"bridges": found}, lines(rows, "No bridges."))

    def decay(self) -> Result:
        """Prune interests that came up once and have faded. Running it again changes nothing."""
        pruned = graph.prune(self.person)
        return Result({"pruned": pruned}, f"Pruned: {pruned}.")


def _done(concept: Concept, verb: str) -> Result:
    return Result({"success": True, "id": concept.slug}, f"{verb}: {concept}")
