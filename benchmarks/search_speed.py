"""How long a search takes: `python -m benchmarks.search_speed DATA_FOLDER [--mem0 PYTHON]`.

Times include embedding the query and reading the results from the database.
"""

import argparse
import json
import os
import subprocess
import time
from pathlib import Path
from statistics import fmean, median
from typing import TYPE_CHECKING

from benchmarks.harness import installation, percentile
from benchmarks.recall import LOCOMO, RecallQuestion, Search, SpokenTurn, conversations, kith, pgvector, store

if TYPE_CHECKING:
    from core.models import User

SMALL, LARGE = 600, (10_000, 100_000)
WARM_UP = 10

Answers = list[tuple[float, list[str]]]  # Seconds, and the turns found.

# Copies of the first passages, each set a year earlier and in conversations of its own. Embedding as many
# different messages would take a quarter of an hour, and a search scores every passage whatever it holds.
COPY = """
    INSERT INTO core_passage (user_id, content_type_id, object_id, kind, thread, speaker, at, title, text, terms,
                              embedding, embedding_model, revision)
    SELECT user_id, content_type_id, object_id, kind, thread + 1000 * copy, speaker, at - copy * interval '1 year',
           title, text, terms, embedding, embedding_model, revision
    FROM (SELECT * FROM core_passage ORDER BY id LIMIT %(small)s) AS first,
         generate_series(%(held)s / %(small)s + 1, %(size)s / %(small)s + 2) AS copy
    ORDER BY copy, id LIMIT %(size)s - %(held)s
"""


def timed(search: Search, questions: list[RecallQuestion]) -> Answers:
    answers = []
    for question in questions:
        started = time.perf_counter()
        found = search(question.text)
        answers.append((time.perf_counter() - started, found))
    return answers


def mem0(python: Path, home: Path, turns: list[SpokenTurn], questions: list[RecallQuestion]) -> Answers:
    from django.conf import settings
    from django.db import connection

    given = {
        "model": settings.KITH_EMBEDDING_MODEL,
        "cache": str(settings.KITH_CACHE),
        "database": connection.connection.info.dsn,
        "turns": [(turn.id, f"{turn.speaker}: {turn.text}") for turn in turns],
        "questions": [question.text for question in questions],
    }
    printed = subprocess.check_output(
        [python.absolute(), "-m", "benchmarks.mem0_side"],
        input=json.dumps(given).encode(),
        cwd=Path(__file__).parent.parent,
        env=os.environ | {"MEM0_TELEMETRY": "False", "MEM0_DIR": str(home / "mem0")},
    )
    return [(seconds, found) for seconds, found in json.loads(printed.splitlines()[-1])]


def grow(user: "User", size: int) -> None:
    from django.db import connection

    from core.models import Passage
    from core.search import snapshots

    with connection.cursor() as cursor:
        cursor.execute(COPY, {"small": SMALL, "size": size, "held": Passage.objects.count()})
        cursor.execute("VACUUM ANALYZE core_passage")
    assert Passage.objects.filter(user=user).count() == size
    snapshots._snapshots.clear()


def while_talking(user: "User", questions: list[RecallQuestion]) -> Answers:
    """As in a chat, where every search comes after a new message."""
    from core.talk.conversations import Said, record

    answers = []
    for question in questions:
        record(user, [Said("user", question.text, session_id="now")], learn=False)
        answers += timed(kith(user), [question])
    return answers


def show(name: str, size: int, answers: Answers, questions: list[RecallQuestion] | None = None) -> None:
    times = [1000 * seconds for seconds, _ in answers[WARM_UP:]]
    pairs = zip(questions or [], answers, strict=False)
    recall = f"{fmean(question.recall(found) for question, (_, found) in pairs):.3f}" if questions else ""
    print(f"| {name} | {size:,} | {median(times):.1f} | {percentile(times, 95):.1f} | {recall} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds public/")
    parser.add_argument("--mem0", type=Path, metavar="PYTHON", help="the interpreter of an environment with mem0ai")
    options = parser.parse_args()
    turns, questions = next(each for each in conversations(options.data / LOCOMO) if len(each[0]) >= SMALL)
    turns = turns[:SMALL]
    questions = [question for question in questions if question.evidence <= {turn.id for turn in turns}]
    with installation() as home:
        user = store("one", turns)
        print(f"{len(questions)} questions\n\n| Search | Messages | Median, ms | p95, ms | Recall@10 |\n{'|---' * 5}|")
        show("Kith", SMALL, timed(kith(user), questions), questions)
        if options.mem0:
            show("mem0", SMALL, mem0(options.mem0, home, turns, questions), questions)
        show("Plain pgvector", SMALL, timed(pgvector(turns), questions), questions)
        for size in LARGE:
            grow(user, size)
            answers = timed(kith(user), questions)
            print(f"| Kith, a process's first search | {size:,} | {1000 * answers[0][0]:.0f} | | |")
            show("Kith", size, answers)
            show("Kith, after each new message", size, while_talking(user, questions[:70]))


if __name__ == "__main__":
    main()
