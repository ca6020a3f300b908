"""One thing for the judge to learn."""

import random
from dataclasses import dataclass, field

from engines.judge import tasks
from engines.judge.tasks import Query, Tag, Task

Marks = dict[Tag, list[range]]


@dataclass(frozen=True)
class TrainingExample:
    query: Query
    labels: dict[Task, str]
    marks: Marks = field(default_factory=dict)
    """The characters that each tag covers. A tag that is left out is not known, and one with none is absent."""


def verdict(claim: str, sentence: str, *, contradicts: bool) -> TrainingExample:
    label = "contradicts" if contradicts else "consistent"
    return TrainingExample(tasks.contradicts(claim, sentence), {Task.CONTRADICTS: label})


def retyped(text: str, rng: random.Random) -> str:
    """Now and then as typed in a hurry, so that capitals and full stops predict nothing."""
    return text.lower().rstrip(".") if rng.random() < 0.12 else text
