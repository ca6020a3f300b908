"""How often search finds the right memory, and how seldom a wrong one: `python -m benchmarks.recall DATA_FOLDER`."""

import argparse
import json
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cache
from pathlib import Path
from statistics import fmean
from typing import TYPE_CHECKING

from benchmarks.harness import Row, installation, person, read, share, work

if TYPE_CHECKING:
    from core.models import User

LOCOMO, PREFEVAL = "public/locomo-first-five.json", "public/prefeval-explicit.jsonl"
REALTALK = "public/realtalk-half.jsonl"
REALTALK_CATEGORIES = {1: "Multi-hop", 2: "Temporal", 3: "Commonsense"}
CATEGORIES = {1: "Multi-hop", 2: "Temporal", 3: "Open-domain", 4: "Single-hop", 5: "Adversarial"}
BARS = (0.15, 0.2, 0.25, 0.3, 0.35, 0.4)
# Written by a model, to have nothing to do with anyone in the two sets.
UNRELATED = Path(__file__).with_name("unrelated.txt").read_text(encoding="utf-8").splitlines()

Search = Callable[[str], list[str]]  # From a question to the ids of ten turns, best first.


@dataclass(frozen=True)
class SpokenTurn:
    id: str
    sitting: str
    at: datetime
    speaker: str
    text: str


@dataclass(frozen=True)
class RecallQuestion:
    text: str
    category: int
    evidence: frozenset[str]

    def recall(self, found: Sequence[str]) -> float:
        return len(self.evidence & set(found)) / len(self.evidence)


def conversations(path: Path) -> Iterator[tuple[list[SpokenTurn], list[RecallQuestion]]]:
    for sample in json.loads(path.read_text(encoding="utf-8")):
        chat = sample["conversation"]
        turns = [
            SpokenTurn(
                turn["dia_id"],
                sitting,
                datetime.strptime(chat[f"{sitting}_date_time"], "%I:%M %p on %d %B, %Y").replace(tzinfo=UTC),
                turn["speaker"],
                f"{turn['text']} {turn.get('blip_caption', '')}".strip(),
            )
            for sitting in chat
            if re.fullmatch(r"session_\d+", sitting)
            for turn in chat[sitting]
        ]
        ids = frozenset(turn.id for turn in turns)
        questions = [RecallQuestion(qa["question"], qa["category"], ids & set(qa["evidence"])) for qa in sample["qa"]]
        yield turns, [question for question in questions if question.evidence]


def store(
    name: str, turns: list[SpokenTurn], session: Callable[[SpokenTurn], str | None] = lambda turn: turn.sitting
) -> "User":
    from core.talk.conversations import Said, record

    user = person(name)
    said = [
        Said("user" if t.speaker == turns[0].speaker else "assistant", t.text, t.at, session(t), t.speaker, t.id)
        for t in turns
    ]
    record(user, said, learn=False)
    work()
    return user


def kith(user: "User") -> Search:
    """What `GET /api/search` does."""
    from core.schemas import Results
    from core.search.query import Query

    return lambda text: [each.external_id or "" for each in Results.of(Query(user, text).search(k=10)).results]


def pgvector(turns: list[SpokenTurn]) -> Search:
    """The nearest ten by cosine distance, with the same embedder."""
    from django.db import connection

    from core.inference import runtime

    embedder = runtime.embedder()
    vectors = [str(vector.tolist()) for vector in embedder.passages([f"{t.speaker}: {t.text}" for t in turns])]
    with connection.cursor() as cursor:
        cursor.execute("DROP TABLE IF EXISTS plain")
        cursor.execute(
            "CREATE TABLE plain AS SELECT * FROM unnest(%s::text[], %s::vector[]) AS turn (id, embedding)",
            [[turn.id for turn in turns], vectors],
        )

    def search(text: str) -> list[str]:
        with connection.cursor() as cursor:
            vector = str(embedder.query(text).tolist())
            cursor.execute("SELECT id FROM plain ORDER BY embedding <=> %s::vector LIMIT 10", [vector])
            return [row[0] for row in cursor.fetchall()]

    return search


def locomo(path: Path) -> None:
    from core.models import Kind

    results: dict[str, list[tuple[RecallQuestion, list[str]]]] = {}
    related: list[float] = []
    unrelated: list[float] = []
    for number, (turns, questions) in enumerate(conversations(path)):
        user = store(f"sittings{number}", turns)
        searches = {
            "Kith": kith(user),
            "Kith, one `sessionId` for all": kith(store(f"one{number}", turns, lambda turn: "all")),
            "Kith, a new conversation for each turn": kith(store(f"none{number}", turns, lambda turn: turn.id)),
            "Plain pgvector": pgvector(turns),
        }
        for name, search in searches.items():
            results.setdefault(name, []).extend((question, search(question.text)) for question in questions)
        related += [_relevance(user, question.text, Kind.MESSAGE, 12) for question in questions]
        unrelated += [_relevance(user, text, Kind.MESSAGE, 12) for text in UNRELATED]
    print(f"LoCoMo evidence recall@5 / @10, {len(related)} questions\n")
    _table(["Search", "All", *CATEGORIES.values()])
    for name, answers in results.items():
        _recall_row(name, answers, CATEGORIES)
    _bars("messages", {"LoCoMo questions": related, "Unrelated messages": unrelated})


def realtalk(chats: list[Row]) -> None:
    answers: list[tuple[RecallQuestion, list[str]]] = []
    for chat in chats:
        turns = [
            SpokenTurn(
                each["externalId"], each["sessionId"], datetime.fromisoformat(each["at"]), each["speaker"], each["text"]
            )
            for each in chat["messages"]
        ]
        ids = frozenset(turn.id for turn in turns)
        questions = [
            RecallQuestion(qa["question"], qa["category"], ids & set(qa["evidence"])) for qa in chat["questions"]
        ]
        search = kith(store(f"real{chat['chat']}", turns))
        answers += [(question, search(question.text)) for question in questions if question.evidence]
    print(f"\nREALTALK evidence recall@5 / @10, {len(answers)} questions\n")
    _table(["Search", "All", *REALTALK_CATEGORIES.values()])
    _recall_row("Kith", answers, REALTALK_CATEGORIES)


def _recall_row(name: str, answers: list[tuple[RecallQuestion, list[str]]], categories: dict[int, str]) -> None:
    groups = [answers, *([each for each in answers if each[0].category == number] for number in categories)]
    cells = [" / ".join(f"{fmean(q.recall(found[:k]) for q, found in g):.3f}" for k in (5, 10)) for g in groups]
    print(f"| {name} | {' | '.join(cells)} |")


def prefeval(rows: list[Row]) -> None:
    from core.inference import runtime
    from core.models import Kind
    from core.search.query import Query
    from ucm import facts, recall
    from ucm.models import UserFact

    hits, plain, own, unrelated = [], [], [], []
    for number in range(5):
        user, dealt = person(f"prefers{number}"), rows[number::5]
        kept = [facts.remember(user, facts.Statement(row["preference"]))[0] for row in dealt]
        active = list(UserFact.objects.filter(user=user).active())
        vectors = runtime.embedder().passages([fact.text for fact in active])
        for row, fact in zip(dealt, kept, strict=True):
            if fact in active:
                found = {each: hit.relevance for each, hit in recall.ranked(Query(user, row["question"]), 5)}
                hits.append(fact in found)
                own += [found[fact]] if fact in found else []
                nearest = (vectors @ runtime.embedder().query(row["question"])).argsort()[-5:]
                plain.append(active.index(fact) in nearest)
        unrelated += [_relevance(user, text, Kind.FACT, 4) for text in UNRELATED]
    print(f"\nPrefEval hit@5: {share(hits)}; embeddings alone: {share(plain)}.")
    print(f"{len(rows) - len(hits)} preferences were replaced by a later one, and are not scored.")
    _bars("facts", {"The right preference, when among the five": own, "Unrelated messages": unrelated})


def _relevance(user: "User", text: str, kind: str, k: int) -> float:
    from core.search.query import Query

    return max((hit.relevance for hit in Query(user, text).search([kind], k, floor=0)), default=0)


def _bars(kind: str, groups: dict[str, list[float]]) -> None:
    print(f"\nHow often {kind} pass each bar of relevance\n")
    _table(["", *map(str, BARS)])
    for name, values in groups.items():
        print(f"| {name} ({len(values)}) | {' | '.join(f'{fmean(v >= bar for v in values):.0%}' for bar in BARS)} |")


def _table(headings: list[str]) -> None:
    print(f"| {' | '.join(headings)} |\n{'|---' * len(headings)}|")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds public/")
    parser.add_argument("--only", choices=["locomo", "realtalk", "prefeval"])
    options = parser.parse_args()
    with installation():
        from core.inference import runtime

        embedder = runtime.embedder()
        # Each text is used several times, and nothing here is timed.
        vars(embedder)["_embed"] = cache(embedder._embed)
        if options.only in (None, "locomo"):
            locomo(options.data / LOCOMO)
        if options.only in (None, "realtalk"):
            realtalk(read(options.data / REALTALK))
        if options.only in (None, "prefeval"):
            prefeval(read(options.data / PREFEVAL))


if __name__ == "__main__":
    main()
