"""The cases in training/cases/people-*.txt: who and where a message speaks of, and which words mean one person."""

import random
from collections.abc import Iterator
from itertools import combinations, product

from engines.judge import tasks
from engines.judge.tasks import Tag, Task
from training import marked
from training.example import TrainingExample

TAGS = (Tag.NAME, Tag.KIN, Tag.PLACE)
PAIRS = 3  # Of a message, in each round.


def examples(rng: random.Random, *, held_out: bool = False) -> Iterator[TrainingExample]:
    for _, message, *joins in marked.read("people"):
        if marked.is_held_out(message) != held_out:
            continue
        text, marks = marked.unmark(message)
        yield TrainingExample(tasks.plain(text), {}, {tag: marks[tag] for tag in TAGS})
        names = sorted({text[mark.start : mark.stop] for mark in marks[Tag.NAME]})
        relation_words = sorted({text[mark.start : mark.stop] for mark in marks[Tag.KIN]})
        pairs = list(_pairs(text, names, relation_words, joins))
        yield from rng.sample(pairs, min(len(pairs), PAIRS))


def _pairs(text: str, names: list[str], relation_words: list[str], joins: list[str]) -> Iterator[TrainingExample]:
    def label(one: str, other: str) -> dict[Task, str]:
        is_joined = f"{one} = {other}" in joins or f"{other} = {one}" in joins
        return {Task.SAME_PERSON: "one" if is_joined else "two"}

    for name, word in product(names, relation_words):
        yield TrainingExample(tasks.is_related(text, name, word), label(name, word))
    for name, other in combinations(names, 2):
        yield TrainingExample(tasks.is_also_called(text, name, other), label(name, other))
