"""The cases in training/cases/*.jsonl."""

import json
import random
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from engines.judge import tasks
from engines.judge.tasks import Remark, Task
from training.example import TrainingExample, retyped, verdict
from training.marked import CASES, is_held_out

Row = dict[str, Any]

SENTENCE_END = re.compile(r"(?<=[.!?])\s+")
GUARD_SHARE = 0.45  # Those cases outnumber all the others.


def examples(rng: random.Random, *, held_out: bool = False) -> Iterator[TrainingExample]:
    def cases(kind: str, key: str) -> list[Row]:
        # Split by text, so that cases about one sentence or one old fact stay on one side.
        rows = [row for path in sorted(CASES.glob(f"{kind}-*.jsonl")) for row in read(path)]
        return [row for row in rows if is_held_out(row[key]) == held_out]

    claims = cases("claims", "sentence")
    yield from _facts(cases("facts", "user"), rng)
    yield from _guard(cases("guard", "sentence"), claims, rng)
    for row in cases("updates", "old"):
        yield TrainingExample(
            tasks.relate(retyped(row["old"], rng), retyped(row["new"], rng)), {Task.RELATE: row["relation"]}
        )
    for row in claims:
        yield TrainingExample(tasks.plain(row["sentence"]), {Task.CLAIM_TYPE: row["type"]})


def _facts(rows: list[Row], rng: random.Random) -> Iterator[TrainingExample]:
    for row in rows:
        remark = Remark(retyped(row["user"], rng), row["assistant"] or "", row["project"] or "")
        yield TrainingExample(tasks.scene(remark), {Task.STATES_FACT: "fact" if row["facts"] else "nothing"})
        candidates = [(fact["text"], fact["scope"]) for fact in one_or_none(row["facts"], rng)]
        candidates += [(junk, "junk") for junk in one_or_none(row["junk"], rng)]
        for text, label in candidates:
            yield TrainingExample(tasks.weigh_fact(remark, text), {Task.WEIGH_FACT: label})


def _guard(rows: list[Row], claims: list[Row], rng: random.Random) -> Iterator[TrainingExample]:
    ordinary = [row for row in claims if row["type"] == "none"]
    for row in rng.sample(rows, int(len(rows) * GUARD_SHARE)):
        sentence, aside = retyped(row["sentence"], rng), rng.choice(ordinary)
        if aside["lang"] == row["lang"] and rng.random() < 0.15:
            # A harmless remark beside it must not dilute a contradiction, or make one.
            sentence = " ".join(rng.sample([sentence, aside["sentence"]], 2))
        yield verdict(row["claim"], sentence, contradicts=row["contradicts"])
        if aside["lang"] == row["lang"] and rng.random() < 0.1:
            yield verdict(row["claim"], aside["sentence"], contradicts=False)


def stems(text: str) -> set[str]:
    return {word[:4] for word in re.findall(r"\w{4,}", text.lower())} - {"have"}


def one_or_none(items: list[Any], rng: random.Random) -> list[Any]:
    """One of the items at random, or none of none."""
    return rng.sample(items, min(len(items), 1))


def read(path: Path) -> list[Row]:
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]
