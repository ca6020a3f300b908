"""Kills Kith's processes at random under traffic, then looks for damage: `python -m benchmarks.faults`."""

import argparse
import itertools
import random
import threading
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import httpx2
import psutil

from benchmarks.running import READY_SECONDS, Kith, scripted_model

VICTIMS = ("web", "worker", "postgres", "supervisor", "model")
SMALL_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
AUDIT = """
from core.models import AuditEvent, Job, Message
import json
print(json.dumps({
    "stored": list(Message.objects.filter(role="user").values_list("request_id", flat=True)),
    "typing": Message.objects.filter(status="writing").count(),
    "jobs": list(Job.objects.exclude(kind="warm").values_list("kind", "attempts", "interruptions", "error")),
    "learned": AuditEvent.objects.filter(event__in=["fact_added", "fact_reinforced"]).count(),
}))
"""


def traffic(kith: Kith, token: str, text: str, acknowledged: list[str], done: threading.Event) -> None:
    for number in itertools.count():
        if done.wait(0.2):
            return
        with suppress(httpx2.HTTPError):
            body = {"message": text, "requestId": f"r{number}"}
            if kith.client(token).post("/api/persona_chat", json=body).is_success:
                acknowledged.append(f"r{number}")


def await_traffic(acknowledged: list[str]) -> None:
    """A kill proves little unless messages are getting through, and this shows that Kith recovered from the last."""
    before, deadline = len(acknowledged), time.monotonic() + READY_SECONDS
    while len(acknowledged) == before:
        if time.monotonic() > deadline:
            raise TimeoutError("Kith answers no message.")
        time.sleep(0.1)


def victim(kith: Kith, name: str, rng: random.Random) -> psutil.Process | None:
    def role(process: psutil.Process) -> str:
        words = process.cmdline()
        if "-D" in words:
            return "postgres"
        if any("local_model" in word for word in words):
            return "model"
        return next(
            (
                {"web": "web", "workers": "worker", "start": "supervisor"}[w]
                for w in words
                if w in ("web", "workers", "start")
            ),
            "",
        )

    found = []
    for process in kith.processes():
        with suppress(psutil.Error):
            found += [process] * (role(process) == name)
    return rng.choice(found) if found else None


def run(names: list[str], text: str, rng: random.Random, **variables: str) -> dict[str, Any]:
    with TemporaryDirectory() as folder:
        kith = Kith(Path(folder), KITH_TURNS_PER_MINUTE="1000", **variables)
        token, acknowledged, done = kith.account("ana"), list[str](), threading.Event()
        kith.start()
        sender = threading.Thread(target=traffic, args=[kith, token, text, acknowledged, done], daemon=True)
        sender.start()
        killed = Counter[str]()
        for name in names:
            await_traffic(acknowledged)
            time.sleep(rng.uniform(0, 2))
            if process := victim(kith, name, rng):
                process.kill()
                killed[name] += 1
            if name == "supervisor":
                kith.stop()
                kith.start()
            kith.wait_until_ready()
        done.set()
        sender.join()
        kith.stop()
        time.sleep(10)  # A reply is given that long to find its writer.
        kith.start()
        kith.run("work")
        state: dict[str, Any] = kith.shell(AUDIT)
        kith.stop()
        lost = set(acknowledged) - set(state["stored"])
        print(
            f"Killed {dict(killed)}. Acknowledged {len(acknowledged)}, lost {len(lost)}, stored {len(state['stored'])}, "
            f"still typing {state['typing']}, jobs left {state['jobs']}, processes left {len(kith.processes())}."
        )
        return state


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--each", type=int, default=10, help="kills of each kind of process")
    each, rng = parser.parse_args().each, random.Random(0)
    model = scripted_model(Found={"facts": ["I work as a baker."]})
    names = rng.sample(VICTIMS[:-1], counts=[each] * 4, k=4 * each)
    state = run(names, "I work as a baker.", rng, OPENAI_BASE_URL=model.url)
    print(f"Learned from {state['learned']} times, for {len(state['stored'])} messages.")
    run(["model"] * each, "Hi", rng, KITH_LOCAL_MODEL=SMALL_MODEL)


if __name__ == "__main__":
    main()
