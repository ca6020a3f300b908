"""The judge alone, on cases that it never trained on: `python -m benchmarks.judge DATA_FOLDER`."""

import argparse
import os
import random
import re
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import fmean, quantiles

import platformdirs

from benchmarks.harness import Row, read
from engines.judge import Judge, Remark, prepare

Scores = list[tuple[float, bool]]

THRESHOLDS = (0.1, 0.3, 0.5, 0.7, 0.8, 0.9, 0.95)
LANGUAGES = ("en", "pt")
UNSEEN_CHATS = 200
SAMPLE = 500


def extraction(judge: Judge, rows: list[Row]) -> Iterator[tuple[str, Scores]]:
    """No language model runs here, so the candidates are the message's own sentences."""
    stated: Scores = []
    kept: Scores = []
    scoped: Scores = []
    for row in rows:
        remark = Remark(row["user"], row["assistant"] or "", row["project"] or "")
        verdicts = [judge.weigh_fact(remark, sentence) for sentence in sentences(remark.text)]
        best = max(verdicts, key=lambda verdict: verdict.keep)
        stated.append((judge.states_fact(remark), bool(row["facts"])))
        kept.append((best.keep, bool(row["facts"])))
        if remark.project and row["facts"]:
            scoped.append((best.project, row["facts"][0]["scope"] == "project"))
    yield from (("states a fact", stated), ("keep", kept), ("project", scoped))


def updates(judge: Judge, rows: list[Row]) -> Iterator[tuple[str, Scores]]:
    judged = [(judge.relate(row["old"], row["new"]), row["relation"]) for row in rows]
    for name in ("replaces", "same"):
        yield name, [(getattr(relation, name), label == name) for relation, label in judged]


def guard(judge: Judge, rows: list[Row]) -> Iterator[tuple[str, Scores]]:
    """A draft scores as its worst sentence against any of its claims."""

    def worst(row: Row) -> float:
        return max(judge.contradicts(c["text"], text) for c in row["claims"] for text in sentences(row["draft"]))

    yield "contradicts", [(worst(row), row["contradicts"]) for row in rows]


def chats(judge: Judge, rows: list[Row]) -> Scores:
    turns = [
        (Remark(turn["text"], sentences(before["text"])[-1]), bool(turn["fact"]))
        for row in rows[-UNSEEN_CHATS:]
        for before, turn in zip(row["dialog"], row["dialog"][1:], strict=False)
    ]
    return [(judge.states_fact(remark), label) for remark, label in random.Random(0).sample(turns, SAMPLE)]


def show(name: str, scores: Scores) -> None:
    yes = [score for score, label in scores if label]
    no = [score for score, label in scores if not label]
    if not yes or not no:
        return
    area = fmean((high > low) + (high == low) / 2 for high in yes for low in no)
    rates = [
        f"{fmean(s >= threshold for s in yes) * 100:.0f} / {fmean(s >= threshold for s in no) * 100:.0f}"
        for threshold in THRESHOLDS
    ]
    print(f"| {name} | {len(yes)} / {len(no)} | {area:.2f} | {' | '.join(rates)} |", flush=True)


def sentences(text: str) -> list[str]:
    return re.split(r"(?<=[.!?])\s+", text.strip())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds cases/ and public/")
    data = parser.parse_args().data
    cache = Path(os.environ.get("KITH_CACHE") or platformdirs.user_cache_path("kith"))
    prepare(cache)
    judge = Judge(cache)

    print("Under each threshold: the percentages of true and of false cases that reach it.\n")
    print(f"| Decision | True / false | AUC | {' | '.join(map(str, THRESHOLDS))} |")
    print("|---" * (3 + len(THRESHOLDS)) + "|")
    for measure in (extraction, updates, guard):
        rows = read(data / f"cases/{measure.__name__}.jsonl")
        for language in LANGUAGES:
            for name, scores in measure(judge, [row for row in rows if row["lang"] == language]):
                show(f"{name}, {language}", scores)
    show("states a fact, Multi-Session Chat", chats(judge, read(data / "public/msc-persona-facts.jsonl")))

    decode: Scores = []
    milliseconds = []
    for row in read(data / "public/decode-pairs.jsonl"):
        started = time.perf_counter()
        decode.append((judge.contradicts(row["earlier"], row["later"]), row["contradicts"]))
        milliseconds.append((time.perf_counter() - started) * 1000)
    show("contradicts, DECODE", decode)
    percentiles = quantiles(milliseconds, n=100)
    print(f"\nA DECODE pair takes {percentiles[49]:.0f} ms at the median and {percentiles[94]:.0f} ms at p95.")


if __name__ == "__main__":
    main()
