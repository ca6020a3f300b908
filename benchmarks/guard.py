"""The guard, through the check that `POST /api/persona/check` makes: `python -m benchmarks.guard DATA`."""

import argparse
import time
from pathlib import Path

from benchmarks.harness import Row, installation, percentile, read, share

CLAIMS = 200


def probability_of_conflict(claims: list[Row], draft: str) -> float:
    from abm.guard import Guard
    from abm.models import MAX_LENGTH, ABMItem
    from engines.text.cleaning import clip

    guard = Guard([ABMItem(type=claim["type"], text=clip(claim["text"], MAX_LENGTH)) for claim in claims])
    guard.correct(draft)
    return max((finding.odds for finding in guard.findings), default=0)


def report(name: str, results: list[tuple[float, bool]]) -> None:
    from abm.thresholds import HOLD_BACK, NOTE

    for bar in sorted({NOTE, HOLD_BACK, 0.35, 0.4, 0.5, 0.6}):
        caught, flagged = ([score >= bar for score, label in results if label is side] for side in (True, False))
        mark = "*" if bar == HOLD_BACK else " "
        print(f"{mark} {name} at {bar}: caught {share(caught)}, consistent flagged {share(flagged)}", flush=True)


def speed(cases: list[Row]) -> None:
    from abm.guard import Guard
    from abm.models import ABMItem
    from engines.text.sentences import split_sentences

    texts = list(dict.fromkeys(claim["text"] for row in cases for claim in row["claims"]))[:CLAIMS]
    claims = [ABMItem(type="C-PET", text=text) for text in texts]
    Guard(claims).objection("This loads the models.")
    times = []
    for sentence in (each for row in cases for each in split_sentences(f"Well, {row['draft']}")):
        started = time.perf_counter()
        Guard(claims).objection(sentence)
        times.append(1000 * (time.perf_counter() - started))
    print(
        f"A sentence against {len(claims)} claims: median {percentile(times, 50):.0f} ms, p95 {percentile(times, 95):.0f} ms"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds cases/ and public/")
    data = parser.parse_args().data
    cases = read(data / "cases/guard.jsonl")
    with installation():
        print("A star marks the product's own bar.")
        for language in ("en", "pt"):
            own = [row for row in cases if row["lang"] == language]
            report(
                language, [(probability_of_conflict(row["claims"], row["draft"]), row["contradicts"]) for row in own]
            )
        others = read(data / "cases/guard-languages.jsonl")
        report(
            "es, fr, de, it, zh",
            [(probability_of_conflict(row["claims"], row["draft"]), row["contradicts"]) for row in others],
        )
        replies = read(data / "public/rgm-contradictions.jsonl")
        report(
            "Real chatbots",
            [
                (probability_of_conflict([{"type": "C-PET", "text": row["claim"]}], row["draft"]), row["contradicts"])
                for row in replies
            ],
        )
        pairs = read(data / "public/decode-pairs.jsonl")
        report(
            "DECODE",
            [
                (probability_of_conflict([{"type": "C-PET", "text": row["earlier"]}], row["later"]), row["contradicts"])
                for row in pairs
            ],
        )
        speed(cases)


if __name__ == "__main__":
    main()
