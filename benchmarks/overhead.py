"""Kith's own time to the first sentence, against an instant scripted model: `python -m benchmarks.overhead`."""

import os
import time
from typing import Any

from django.db import connection

from benchmarks.harness import installation, lines, percentile, person
from benchmarks.running import scripted_model

# Half of the replies open with a sentence about the companion, which the guard is likelier to read twice.
REPLIES = ["That sounds like a good plan for the week.", "I think that is a good plan for the week."]

# Copies share their original's words and vector, which saves hours of embedding and costs a search the same.
COPY = """
    WITH new AS (
        INSERT INTO {table} ({columns}) SELECT {columns} FROM {table}, generate_series(1, %s)
        WHERE id = %s RETURNING id
    )
    INSERT INTO core_passage (object_id, revision, {passage})
    SELECT new.id, %s, {passage} FROM new, core_passage p WHERE p.id = %s
"""


def multiply(item: Any, times: int, revision: int) -> None:
    passage = item.passages.first()

    def columns(row: Any, *left_out: str) -> str:
        return ", ".join(f'"{f.column}"' for f in row._meta.concrete_fields if f.column not in ("id", *left_out))

    query = COPY.format(
        table=item._meta.db_table, columns=columns(item), passage=columns(passage, "object_id", "revision")
    )
    with connection.cursor() as cursor:
        cursor.execute(query, [times, item.pk, revision, passage.pk])


def measure(model: Any) -> None:
    from chat import turn
    from core.models import IndexState, Job
    from core.search.indexing import index
    from core.talk import conversations
    from ucm.models import UserFact

    texts = lines("ordinary")
    for size in (10_000, 100_000):
        user = person(f"person-{size}")
        originals: list[Any] = []
        for number, text in enumerate(texts):
            originals += conversations.record(
                user, [conversations.Said("user", text, session_id=str(number))], learn=False
            )
            index(user, [fact := UserFact.objects.create(user=user, text=text)])
            originals.append(fact)
        revision = IndexState.objects.get(user=user).revision
        for item in originals:
            multiply(item, (size // 10 if isinstance(item, UserFact) else size) // len(texts) - 1, revision)
        connection.cursor().execute("ANALYZE")
        times = []
        model.will("chat", *(f"{reply} Tell me how it goes." for reply in REPLIES * len(texts)))
        for text in ["Hello", *texts, *lines("leading")]:
            started = time.perf_counter()
            sentences = turn.answer(turn.accept(user, turn.Utterance(text, "chat")))
            next(sentences)
            times.append(1000 * (time.perf_counter() - started))
            list(sentences)
        Job.objects.all().delete()
        cold, *warm = times
        print(
            f"{size:,} messages, {size // 10:,} facts: first sentence at median {percentile(warm, 50):.0f} ms, "
            f"p95 {percentile(warm, 95):.0f} ms; a process's first turn {cold:.0f} ms",
            flush=True,
        )


if __name__ == "__main__":
    stand_in = scripted_model()
    os.environ |= {"OPENAI_BASE_URL": stand_in.url, "KITH_TURNS_PER_MINUTE": "1000"}
    with installation():
        measure(stand_in)
