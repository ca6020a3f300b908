"""Cases and public data, turned into the queries that the product asks."""

import json
import random
import re
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from engines.judge import tasks
from engines.judge.tasks import Query, Remark, Task

Row = dict[str, Any]

CASES = Path(__file__).with_name("cases")
HELD_OUT_ONE_IN = 16
PLAIN_REPEATS = 2
TRAINING_CHATS = 800  # The rest of Multi-Session Chat is left for the benchmark.
SENTENCE_END = re.compile(r"(?<=[.!?])\s+")
CLAUSE_END = re.compile(r"(?<=[.!?])\s+|[,;:]\s+(?:(?:and|but|so|e|mas)\s+)?|\s+(?:but|because|mas|porque)\s+")
OPPOSITES = {
    r"I (?:do not|don't) ": ["I "],
    r"I(?: am|'m) not ": ["I am "],
    r"I (?:like|love|enjoy) ": ["I hate ", "I don't like ", "I can't stand ", "I've never cared for "],
    r"I (?:hate|dislike) ": ["I love ", "I really enjoy "],
    r"I have (?=an? )": ["I don't have ", "I've never had ", "I wish I had "],
    r"I(?: am|'m) (?=an? )": ["I'm not ", "I've never been "],
    r"I (?=(?:work|live|play|own|drive|eat|drink|read|watch|go) )": ["I don't ", "I never "],
}


@dataclass(frozen=True)
class Example:
    query: Query
    label: str


def own(rng: random.Random, *, held_out: bool = False) -> list[Example]:
    """Every case, and a fresh draw of what can be derived from them."""

    def cases(kind: str, key: str) -> list[Row]:
        # Split by text, so that cases about one sentence or one old fact stay on one side.
        rows = [row for path in sorted(CASES.glob(f"{kind}-*.jsonl")) for row in _read(path)]
        if not held_out:  # The plainest cases are the commonest in use, and cheap to read.
            rows += [row for path in CASES.glob(f"{kind}-plain.jsonl") for row in _read(path)] * PLAIN_REPEATS
        return [row for row in rows if (zlib.crc32(row[key].encode()) % HELD_OUT_ONE_IN == 0) == held_out]

    claims = cases("claims", "sentence")
    return [
        *_facts(cases("facts", "user"), rng),
        *_updates(cases("updates", "old"), rng),
        *_guard(cases("guard", "sentence"), claims, rng),
        *(Example(tasks.claim_type(row["sentence"]), row["type"]) for row in claims),
    ]


def public(folder: Path, rng: random.Random, size: int) -> list[Example]:
    """A draw of `size` examples, two thirds from Multi-Session Chat and the rest from InferBR."""
    chats = _read(folder / "public/msc-persona-facts.jsonl")[:TRAINING_CHATS]
    chatter = [example for chat in chats for example in _chat(chat["dialog"], rng)]
    inferences = [
        Example(Query(Task.INFERENCE, (row["premise"], row["hypothesis"])), row["label"])
        for row in _read(folder / "public/inferbr.jsonl")
        if len(row["premise"] + row["hypothesis"]) < 120
    ]
    return rng.sample(chatter, size - size // 3) + rng.sample(inferences, min(size // 3, len(inferences)))


def _facts(rows: list[Row], rng: random.Random) -> Iterator[Example]:
    for row in rows:
        remark = Remark(_retyped(row["user"], rng), row["assistant"] or "", row["project"] or "")
        yield Example(tasks.states_fact(remark), "fact" if row["facts"] else "nothing")
        candidates = [(fact["text"], fact["scope"]) for fact in row["facts"]]
        candidates += [(junk, "junk") for junk in _some(row["junk"], rng)]
        if rng.random() < 0.5:
            candidates += _some(list(_excerpts(remark.text, row["facts"], rng)), rng)
        if rng.random() < 0.08 and (stranger := rng.choice(rows)) is not row:
            candidates += [(fact["text"], "junk") for fact in _some(stranger["facts"], rng)]
        yield from (Example(tasks.weigh_fact(remark, text), label) for text, label in candidates)


def _excerpts(message: str, facts: list[Row], rng: random.Random) -> Iterator[tuple[str, str]]:
    """Sentences or clauses of a message, where the words that they share with its facts settle the label."""
    pieces = rng.choice([SENTENCE_END, CLAUSE_END]).split(message)
    for piece in pieces:
        shares = {len(_stems(piece) & _stems(f["text"])) / max(len(_stems(f["text"])), 1): f for f in facts}
        best = max(shares, default=0)
        if facts and (len(pieces) == 1 or (best >= 0.7 and len(piece.split()) > 2)):
            yield piece, shares[best]["scope"]
        elif not facts or (best == 0 and _stems(message) & _stems(facts[0]["text"])):
            yield piece, "junk"


def _updates(rows: list[Row], rng: random.Random) -> Iterator[Example]:
    for row in rows:
        old, new, relation = row["old"], row["new"], row["relation"]
        if relation == "same" and rng.random() < 0.5:
            old, new = new, old
        yield Example(tasks.relate(_retyped(old, rng), _retyped(new, rng)), relation)
        if rng.random() < 0.15:
            yield _verdict(old, new, contradicts=relation == "replaces")
        if rng.random() < 0.01:
            yield Example(tasks.relate(old, _retyped(old, rng)), "same")


def _guard(rows: list[Row], claims: list[Row], rng: random.Random) -> Iterator[Example]:
    ordinary = [row for row in claims if row["type"] == "none"]
    for row in rows:
        yield _verdict(row["claim"], _retyped(row["sentence"], rng), contradicts=row["contradicts"])
        if rng.random() < 0.15 and (aside := rng.choice(ordinary))["lang"] == row["lang"]:
            # A harmless remark beside it must not dilute a contradiction, or make one.
            joined = " ".join(rng.sample([row["sentence"], aside["sentence"]], 2))
            yield _verdict(row["claim"], joined, contradicts=row["contradicts"])
        if rng.random() < 0.12 and (reply := rng.choice(ordinary))["lang"] == row["lang"]:
            yield _verdict(row["claim"], reply["sentence"], contradicts=False)


def _chat(turns: list[Row], rng: random.Random) -> Iterator[Example]:
    for number, turn in enumerate(turns):
        text, facts = turn["text"], _noted(turn)
        if len(text.split()) > 24:
            continue
        prompt = SENTENCE_END.split(turns[number - 1]["text"].strip())[-1] if number else ""
        remark = Remark(text, prompt if prompt.endswith("?") or rng.random() < 0.3 else "")
        yield Example(tasks.states_fact(remark), "fact" if facts else "nothing")
        elsewhere = [fact for other in turns[number % 2 :: 2] if other is not turn for fact in _noted(other)]
        unrelated = _some([fact for fact in elsewhere if not _stems(fact) & _stems(text)], rng)
        grounded = _some([fact for fact in facts if len(_stems(fact) & _stems(text)) > 0], rng)
        for fact in grounded:
            opposite = _opposite(fact, rng)
            if opposite:
                yield _verdict(*rng.sample([opposite, text], 2), contradicts=True)
            for other in unrelated:
                harmless = rng.choice([fact, other, _opposite(other, rng) or other])
                yield _verdict(*rng.sample([harmless, text], 2), contradicts=False)
                if rng.random() < 0.3:
                    yield Example(tasks.relate(other, fact), "coexists")
            if rng.random() < 0.4:
                yield Example(tasks.weigh_fact(remark, fact), "general")
            if rng.random() < 0.4 and (wrong := _some([*filter(None, [opposite]), *unrelated], rng)):
                yield Example(tasks.weigh_fact(remark, wrong[0]), "junk")


def _noted(turn: Row) -> list[str]:
    return SENTENCE_END.split(turn["fact"].strip()) if turn["fact"] else []


def _opposite(fact: str, rng: random.Random) -> str | None:
    for opening, replacements in OPPOSITES.items():
        if match := re.match(opening, fact):
            return rng.choice(replacements) + fact[match.end() :]
    return None


def _verdict(claim: str, sentence: str, *, contradicts: bool) -> Example:
    return Example(tasks.contradicts(claim, sentence), "contradicts" if contradicts else "consistent")


def _retyped(text: str, rng: random.Random) -> str:
    """Now and then as typed in a hurry, so that capitals and full stops predict nothing."""
    return text.lower().rstrip(".") if rng.random() < 0.12 else text


def _stems(text: str) -> set[str]:
    return {word[:4] for word in re.findall(r"\w{4,}", text.lower())} - {"user", "usuá", "have"}


def _some(items: list[Any], rng: random.Random) -> list[Any]:
    """One of the items at random, or none of none."""
    return rng.sample(items, min(len(items), 1))


def _read(path: Path) -> list[Row]:
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]
