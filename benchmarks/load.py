"""A running Kith under load, with a scripted model: `python -m benchmarks.load two_of_each|busy|crowd|interests`."""

import os
import random
import subprocess
import sys
import time
from collections import Counter, defaultdict
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import cycle
from pathlib import Path
from statistics import median
from timeit import repeat
from typing import Any

from django.db import connection

from benchmarks.harness import installation, lines, percentile, person
from benchmarks.importing import write_export
from benchmarks.running import KITH, Kith, scripted_model
from tests.scripted import Stream

ACCOUNTS, PEOPLE, SECONDS, EVERY, MODEL_SECONDS = 1000, 50, 300, 10, 2
COMMANDS = ["facts", "search plan", "questions", "interests", "persona canon", "projects", "agent status", "audit"]
IDLE_SECONDS = 60
REPLY = "That sounds like a good plan for the week. Tell me how it goes."


def tokens(prefix: str, count: int) -> list[str]:
    from core.access import accounts
    from core.models import ApiToken

    return [accounts.issue_token(ApiToken(user=person(f"{prefix}-{n}"), name="benchmark")) for n in range(count)]


def cookie(token: str) -> dict[str, str]:
    """What the browser of the token's owner would send."""
    from django.test import Client

    from core.access import accounts

    browser, found = Client(), accounts.find_token(token)
    assert found
    browser.force_login(found.user)
    return {name: morsel.value for name, morsel in browser.cookies.items()}


def busy(home: Path, model: Any) -> None:
    """What an idle Kith uses, how fast commands answer, and then the chat while the same person imports and is learned from."""
    kith, [token] = Kith(home, KITH_TURNS_PER_MINUTE="1000"), tokens("busy", 1)
    kith.start()
    http, texts = kith.client(token), cycle(lines("ordinary"))

    def turns(while_: Callable[[], bool]) -> str:
        times = []
        while while_():
            response = http.post("/api/persona_chat", json={"message": next(texts), "sessionId": "chat"})
            times.append(response.raise_for_status().elapsed.total_seconds())
            time.sleep(1)
        return f"median {percentile(times, 50):.2f} s, p95 {percentile(times, 95):.2f} s, of {len(times)}"

    def seconds(count: int) -> Callable[[], bool]:
        end = time.monotonic() + count
        return lambda: time.monotonic() < end

    try:
        print(f"A whole turn with nothing else to do: {turns(seconds(25))}")
        kith.run("work")
        idle(kith)
        for command in COMMANDS:
            run = partial(subprocess.check_output, [*KITH, *command.split(), "--user=busy-0"], env=kith.env)
            print(f"kith {command}: {median(repeat(run, number=1, repeat=3)):.1f} s")
        write_export(path := home / "conversations.json", 100)
        with subprocess.Popen([*KITH, "import", path, "--user=busy-0"], env=kith.env, stdout=subprocess.DEVNULL) as job:
            print(f"During an import: {turns(lambda: job.poll() is None)}")
        print(f"While it is embedded and learned from: {turns(seconds(40))}", flush=True)
    finally:
        kith.stop()


def crowd(home: Path, model: Any) -> None:
    model.defaults["chat"] = Stream([REPLY], pause=MODEL_SECONDS)
    kith, people = Kith(home), tokens("crowd", ACCOUNTS)[:PEOPLE]
    cookies = {token: cookie(token) for token in people}
    kith.start()
    statuses, turns, pages = Counter[int](), list[float](), list[float]()

    def chat(token: str) -> None:
        http, due = kith.client(token), time.monotonic() + random.uniform(0, EVERY)
        browser = kith.client()
        browser.cookies.update(cookies[token])
        for number, text in enumerate(random.sample(lines("ordinary"), SECONDS // EVERY)):
            time.sleep(max(due + number * EVERY - time.monotonic(), 0))
            reply = http.post("/api/persona_chat", json={"message": text, "sessionId": "chat"})
            page = browser.get("/", follow_redirects=True)
            for times, response in ((turns, reply), (pages, page)):
                statuses[401 if "login" in response.url.path else response.status_code] += 1
                times.append(response.elapsed.total_seconds())

    try:
        with ThreadPoolExecutor(PEOPLE) as pool:
            list(pool.map(chat, people))
        print(
            f"{PEOPLE} people: statuses {dict(statuses)}, turn p95 {percentile(turns, 95):.1f} s, page p95 {percentile(pages, 95):.2f} s",
            flush=True,
        )
        print(f"Memory: {gigabytes(kith):.2f} GB", flush=True)
        kith.run("work")
        idle(kith)
        quiet = []
        for token in people:
            quiet += page_times(kith, cookies[token], "/", 2)
        print(f"The same pages on the idle server: p95 {percentile(quiet, 95):.2f} s")
    finally:
        kith.stop()


def page_times(kith: Kith, cookies: dict[str, str], path: str, count: int) -> list[float]:
    browser = kith.client()
    browser.cookies.update(cookies)
    times = []
    for _ in range(count):
        times.append(browser.get(path, follow_redirects=True).raise_for_status().elapsed.total_seconds())
    return times


def idle(kith: Kith) -> None:
    time.sleep(5)
    before = {process: sum(process.cpu_times()[:4]) for process in kith.processes()}
    time.sleep(IDLE_SECONDS)
    used = sum(sum(process.cpu_times()[:4]) - was for process, was in before.items() if process.is_running())
    print(f"Idle afterwards: {used / IDLE_SECONDS:.1%} of a core, {gigabytes(kith):.2f} GB")


def gigabytes(kith: Kith) -> float:
    return float(sum(process.memory_full_info().pss for process in kith.processes()) / 1e9)


def interests(home: Path, model: Any) -> None:
    """The Interests page for a person with few and one with many, in turn."""
    from core.models import User

    kith, sizes = Kith(home), (200, 2000)
    cookies = {}
    for size in sizes:
        [token] = tokens(f"interests-{size}", 1)
        cookies[size] = cookie(token)
        _add_interests(User.objects.get(username=f"interests-{size}-0"), size)
    kith.start()
    try:
        times: dict[int, list[float]] = defaultdict(list)
        for size in sizes * 15:
            times[size] += page_times(kith, cookies[size], "/interests/", 1)
        for size in sizes:
            print(f"The page with {size:,} interests: median {median(times[size]):.3f} s")
    finally:
        kith.stop()


def _add_interests(user: Any, count: int) -> None:
    """In groups of twenty. Each is linked to three others of its group, and one in four to any other."""
    from interests.models import Concept, Edge

    dice = random.Random(0)
    concepts = []
    for number in range(count):
        weight = 1 + dice.expovariate(0.5)
        concepts.append(Concept(user=user, slug=f"t-{number}", label=f"Topic {number}", weight=weight, session_count=2))
    Concept.objects.bulk_create(concepts)
    pairs = set()
    for number, concept in enumerate(concepts):
        first = number - number % 20
        others = dice.sample(concepts[first : first + 20], 3)
        if number % 4 == 0:
            others.append(dice.choice(concepts))
        for other in others:
            if other != concept:
                pairs.add((min(concept.pk, other.pk), max(concept.pk, other.pk)))
    Edge.objects.bulk_create(Edge(user=user, source_id=one, target_id=other, weight=1) for one, other in pairs)


def two_of_each(home: Path, model: Any) -> None:
    from core.background import agents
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
        {part.__name__: part for part in (two_of_each, busy, crowd, interests)}[sys.argv[1]](folder, stand_in)
