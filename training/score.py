"""Score the judge on the sixteenth of the cases that training leaves out. It runs in Kith's own environment."""

import argparse
import random
from collections import Counter, defaultdict
from collections.abc import Iterable
from pathlib import Path

from engines import reader
from engines.judge import Judge, likeliest, prepare
from engines.judge.tasks import Tag
from training import lives, marked, people
from training.example import TrainingExample


def labels(judge: Judge, examples: Iterable[TrainingExample]) -> None:
    right = defaultdict(list)
    for example in examples:
        for task, label in example.labels.items():
            right[task.name].append(likeliest(judge.ask(task, example.query)) == label)
    for name, hits in right.items():
        print(f"{name:<12} {sum(hits) / len(hits):.0%} of {len(hits)}")


def tags(judge: Judge, messages: list[tuple[str, str]], known: Iterable[Tag]) -> None:
    """By characters: how much of what is marked is found, and how much of what is found is marked."""
    both, wanted, found = Counter[Tag](), Counter[Tag](), Counter[Tag]()
    for message, prompt in messages:
        if marked.is_held_out(message):
            text, marks = marked.unmark(message)
            read = reader.read(judge, text, prompt)
            for tag in Tag:
                true = {place for mark in marks[tag] for place in mark}
                got = {place for part in read.tagged(tag) for place in range(part.start, part.end)}
                both[tag] += len(true & got)
                wanted[tag] += len(true)
                found[tag] += len(got)
    for tag in known:
        print(f"{tag:<12} recall {both[tag] / max(wanted[tag], 1):.0%}, precision {both[tag] / max(found[tag], 1):.0%}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cache", type=Path, help="Kith's cache")
    cache = parser.parse_args().cache
    prepare(cache)
    judge = Judge(cache)
    labels(judge, marked.examples(random.Random(0), held_out=True))
    messages = [(message, "".join(prompt)) for _, _, message, *prompt in marked.read("messages")]
    tags(judge, messages, [tag for tag in Tag if tag != Tag.PLACE])
    print("People")
    labels(judge, people.examples(random.Random(0), held_out=True))
    tags(judge, [(message, "") for _, message, *_ in marked.read("people")], people.TAGS)
    print("Whole lives")
    labels(judge, lives.unseen(random.Random(0)))


if __name__ == "__main__":
    main()
