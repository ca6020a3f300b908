"""The cases in training/cases/lives-*.txt: whole lives, in which later messages change some facts and leave the rest."""

import random
from collections.abc import Iterator
from dataclasses import dataclass

from engines.judge import tasks
from engines.judge.tasks import Remark, Request, Tag, Task
from training import marked
from training.example import TrainingExample, retyped
from training.rows import one_or_none, stems

CANDIDATES = 2  # Of the right facts and of the wrong ones, in each round.


@dataclass(frozen=True)
class LifeMessage:
    marked: str
    text: str
    right: list[str]
    wrong: list[str]
    changes: dict[str, str]
    """Each fact that it outdates, and how that fact now stands."""


def examples(rng: random.Random, *, held_out: bool = False) -> Iterator[TrainingExample]:
    for life in read():
        if marked.is_held_out(life[0].text) == held_out:
            yield from _life(life, rng)


def unseen(rng: random.Random) -> Iterator[TrainingExample]:
    """Of lives from a writer whose cases are never trained on."""
    for life in read("unseen-lives.txt"):
        yield from _life(life, rng)


def read(files: str = "lives-*.txt") -> Iterator[list[LifeMessage]]:
    for path in sorted(marked.CASES.glob(files)):
        for life in path.read_text(encoding="utf-8").split("# life\n")[1:]:
            yield [_said(line) for line in life.strip().splitlines()]


def _said(line: str) -> LifeMessage:
    _, message, *fields = line.split(" | ")
    right, wrong, changes = ([field[2:] for field in fields if field[0] == sign] for sign in "+-x")
    return LifeMessage(message, marked.unmark(message)[0], right, wrong, dict(each.split(" => ") for each in changes))


def _life(life: list[LifeMessage], rng: random.Random) -> Iterator[TrainingExample]:
    held: list[str] = []
    people: list[str] = []
    for said in life:
        held = [fact for fact in held if fact not in said.changes]
        yield marked.message(Request.NONE, said.marked, "")
        yield from _candidates(said, people, rng)
        yield from _changes(said, rng)
        if held:
            yield from _still_true(said, held, rng)
        held += [*said.right, *said.changes.values()]
        people = list(dict.fromkeys([*people, *_people_in(said)]))


def _people_in(said: LifeMessage) -> list[str]:
    _, marks = marked.unmark(said.marked)
    return [said.text[mark.start : mark.stop] for mark in [*marks[Tag.KIN], *marks[Tag.NAME]]]


def _candidates(said: LifeMessage, people: list[str], rng: random.Random) -> Iterator[TrainingExample]:
    remark = Remark(said.text, project=rng.choice(marked.PROJECTS) if rng.random() < 0.15 else "")
    for facts, label in ((said.right, "general"), (said.wrong, "junk")):
        for fact in rng.sample(facts, min(len(facts), CANDIDATES)):
            setting = tasks.after_people(people, remark, fact)
            yield TrainingExample(tasks.weigh_fact(setting, fact), {Task.WEIGH_FACT: label})


def _changes(said: LifeMessage, rng: random.Random) -> Iterator[TrainingExample]:
    for old, new in said.changes.items():
        for later in (said.text, new):
            yield TrainingExample(tasks.relate(retyped(old, rng), later), {Task.RELATE: "replaces"})
        remark = tasks.after(old, Remark(said.text))
        yield TrainingExample(tasks.weigh_fact(remark, new), {Task.WEIGH_FACT: "general"})
        if rng.random() < 0.5:
            yield TrainingExample(tasks.weigh_fact(remark, rng.choice([old, *said.wrong])), {Task.WEIGH_FACT: "junk"})


def _still_true(said: LifeMessage, held: list[str], rng: random.Random) -> Iterator[TrainingExample]:
    """Most facts that a new one meets have nothing to do with it, and some only share its words."""
    for later in (said.text, *one_or_none([*said.right, *said.changes.values()], rng)):
        alike = [fact for fact in held if stems(fact) & stems(later)]
        earlier = rng.choice(alike if alike and rng.random() < 0.6 else held)
        yield TrainingExample(tasks.relate(retyped(earlier, rng), later), {Task.RELATE: "coexists"})
    for junk in one_or_none(said.wrong, rng):  # Some junk gets stored, and must do no harm.
        other = rng.choice(held)
        if not stems(other) & stems(junk) and rng.random() < 0.6:
            yield TrainingExample(tasks.relate(*rng.sample([other, junk], 2)), {Task.RELATE: "coexists"})
