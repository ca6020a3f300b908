"""Fifty questions from the LoCoMo conversations, printed for reading: `python -m benchmarks.questions DATA`.

With --pairs it scores the bar for repeats on the STS question pairs instead.
"""

import argparse
import json
from collections import Counter
from pathlib import Path

from benchmarks.harness import installation, person, read, share

PER_PERSON, MAX_TRIES = 10, 20


def ask(data: Path) -> None:
    from core.talk import conversations
    from curiosity import asking
    from curiosity.models import Question

    outcomes = Counter[str]()
    for number, sample in enumerate(json.loads((data / "public/locomo-first-five.json").read_text())):
        user, talk = person(f"person-{number}"), sample["conversation"]
        for sitting in range(1, MAX_TRIES):
            if Question.objects.filter(user=user).count() == PER_PERSON:
                break
            said = [
                conversations.Said("user" if turn["speaker"] == talk["speaker_a"] else "assistant", turn["text"])
                for turn in talk.get(f"session_{sitting}", [])
            ]
            conversations.record(user, said, learn=False)
            outcomes[asking.ask(user)] += 1
        for question in Question.objects.filter(user=user):
            print(f"{question}\n    from: {' / '.join(source.quote for source in question.sources.all())}", flush=True)
    print(*(f"{count} × {outcome}" for outcome, count in outcomes.most_common()), sep="\n")


def pairs(data: Path) -> None:
    from core.search import meaning
    from curiosity.quality import REPEAT

    scored = [
        (meaning.closest(row["a"], [row["b"]]), row["score"]) for row in read(data / "public/sts-question-pairs.jsonl")
    ]
    for bar in sorted({REPEAT, 0.65, 0.7, 0.75, 0.8, 0.85}):
        same, other = [c >= bar for c, score in scored if score >= 4], [c >= bar for c, score in scored if score <= 2]
        print(
            f"{'*' if bar == REPEAT else ' '} At {bar}: repeats caught {share(same)}, different questions dropped {share(other)}"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds public/")
    parser.add_argument("--pairs", action="store_true")
    options = parser.parse_args()
    with installation():
        (pairs if options.pairs else ask)(options.data)


if __name__ == "__main__":
    main()
