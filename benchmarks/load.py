"""Kith's own cost, against a scripted model: `python -m benchmarks.load [overhead] [crowd] [two_of_each]`."""

import os
import random
import subprocess
import sys
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from django.db import connection

from benchmarks.harness import installation, percentile, person
from benchmarks.persona import lines
from benchmarks.running import KITH, Kith, scripted_model
from tests.scripted import Stream

PEOPLE, SECONDS, EVERY, MODEL_SECONDS = 50, 300, 10, 2
IDLE_SECONDS = 60
REPLY = "That sounds like a good plan for the week. Tell me how it goes."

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


def overhead(home: Path, model: Any) -> None:
    from chat import turn
    from core import conversations
    from core.models import IndexState, Job
    from core.search.indexing import index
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


def tokens(prefix: str, count: int) -> list[str]:
    from core import accounts
    from core.models import ApiToken

    return [accounts.issue_token(ApiToken(user=person(f"{prefix}-{n}"), name="benchmark")) for n in range(count)]


def crowd(home: Path, model: Any) -> None:
    model.defaults["chat"] = Stream([REPLY], pause=MODEL_SECONDS)
    kith, people = Kith(home), tokens("crowd", PEOPLE)
    kith.start()
    statuses, turns, pages = Counter[int](), list[float](), list[float]()

    def chat(token: str) -> None:
        http, due = kith.client(token), time.monotonic() + random.uniform(0, EVERY)
        for number, text in enumerate(random.sample(lines("ordinary"), SECONDS // EVERY)):
            time.sleep(max(due + number * EVERY - time.monotonic(), 0))
            for times, response in (
                (turns, http.post("/api/persona_chat", json={"message": text, "sessionId": "chat"})),
                (pages, http.get("/login/")),
            ):
                statuses[response.status_code] += 1
                times.append(response.elapsed.total_seconds())

    try:
        with ThreadPoolExecutor(PEOPLE) as pool:
            list(pool.map(chat, people))
        print(
            f"{PEOPLE} people: statuses {dict(statuses)}, turn p95 {percentile(turns, 95):.1f} s, page p95 {percentile(pages, 95):.2f} s",
            flush=True,
        )
        kith.run("work")
        idle(kith)
    finally:
        kith.stop()


def idle(kith: Kith) -> None:
    time.sleep(5)
    before = {process: sum(process.cpu_times()[:4]) for process in kith.processes()}
    time.sleep(IDLE_SECONDS)
    used = sum(sum(process.cpu_times()[:4]) - was for process, was in before.items() if process.is_running())
    memory = sum(process.memory_full_info().pss for process in kith.processes())
    print(f"Idle afterwards: {used / IDLE_SECONDS:.1%} of a core, {memory / 1e9:.2f} GB")


def two_of_each(home: Path, model: Any) -> None:
    from core import agents
    from core.models import AuditEvent, Job, User
    from curiosity.models import Question

    model.defaults |= {
        "chat": REPLY,
        "Found": {"facts": ["I work as a baker."]},
        "Drafted": {"question": "How did you come to work as a baker?"},
    }
    url = f"postgresql://kith@/postgres?host={connection.settings_dict['HOST']}"
    webs, people = [Kith(home, DATABASE_URL=url) for _ in range(2)], tokens("pair", 10)
    clusters = [subprocess.Popen([*KITH, "workers"], env=web.env) for web in webs]
    try:
        for web in webs:
            web.start("web")
        seen = []
        for token in people:
            webs[0].client(token).post("/api/persona_chat", json={"message": "I work as a baker."})
            seen.append(bool(webs[1].client(token).get("/api/search", params={"q": "baker"}).json()["results"]))
        own = User.objects.filter(username__startswith="pair-")
        while Job.objects.filter(user__in=own, kind="facts").exists():
            time.sleep(0.5)
        for _ in range(4):
            agents.run_soon("curiosity", force=True)
        time.sleep(30)
        learned = AuditEvent.objects.filter(user__in=own, event__in=["fact_added", "fact_reinforced"]).count()
        asked = Question.objects.filter(user__in=own).count()
        print(f"Two of each, {len(people)} people: seen by the other {sum(seen)}, learned {learned}, asked {asked}")
    finally:
        for process in (*clusters, *(web.process for web in webs)):
            process.terminate()
            process.wait()


if __name__ == "__main__":
    stand_in = scripted_model(chat=REPLY)
    os.environ["OPENAI_BASE_URL"] = stand_in.url
    with installation() as folder:
        for part in (overhead, two_of_each, crowd):
            if part.__name__ in (sys.argv[1:] or [part.__name__]):
                part(folder, stand_in)
