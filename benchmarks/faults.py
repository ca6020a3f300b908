"""Kills Kith's processes at random under traffic, then looks for damage: `python -m benchmarks.faults`."""

import argparse
import itertools
import random
import string
import threading
import time
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import httpx2
import psutil

from benchmarks.running import READY_SECONDS, Kith, scripted_model

VICTIMS = ("web", "worker", "postgres", "supervisor", "model")
SMALL_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
FACT = "I work as a baker."
AUDIT = """
from core.models import Job, Message, Passage
from ucm.models import UserFact
import json
print(json.dumps({
    "stored": list(Message.objects.filter(role="user").values_list("request_id", flat=True)),
    "typing": Message.objects.filter(status="writing").count(),
    "jobs": list(Job.objects.exclude(kind="warm").values_list("kind", "attempts", "interruptions", "error")),
    "learned": list(UserFact.objects.filter(text__contains="baker").values_list("sources__message__request_id", flat=True)),
    "held": [
        *Passage.objects.values_list("text", flat=True),
        *Message.objects.usable().values_list("text", flat=True),
        *UserFact.objects.values_list("text", flat=True),
    ],
    "searchable": list(Message.objects.filter(role="user", passages__isnull=False).values_list("request_id", flat=True)),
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


@dataclass
class Secrets:
    """Made-up names. One that was told and never asked to be forgotten must stay."""

    kept: list[str] = field(default_factory=list)
    forgotten: list[str] = field(default_factory=list)


def forgetting_traffic(kith: Kith, token: str, secrets: Secrets, done: threading.Event) -> None:
    """Tells a secret, has it learned, and forgets three in four: by the API, with deletion, and in the chat."""
    rng = random.Random(1)
    for way in itertools.cycle(["api", "delete", "chat", "keep"]):
        if done.wait(2):
            return
        name, client = "".join(rng.choices(string.ascii_lowercase, k=10)).title(), kith.client(token)
        with suppress(httpx2.HTTPError):
            say(client, f"Remember that I know {name}.", name)
            if way == "keep":
                secrets.kept.append(name)
            elif forget(client, name, way):
                secrets.forgotten.append(name)


def say(client: httpx2.Client, text: str, session: str) -> str:
    body = {"message": text, "sessionId": session}
    return str(client.post("/api/persona_chat", json=body).raise_for_status().json()["response"])


def forget(client: httpx2.Client, name: str, way: str) -> bool:
    """Whether Kith said that it had."""
    if way == "chat":
        say(client, f"Forget what I said about {name}", name)
        return say(client, "Yes", name).startswith("Forgotten")
    body = {"about": name, "confirm": True, "delete": way == "delete"}
    return bool(client.post("/api/forget", json=body).raise_for_status().json()["forgotten"])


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
            if role(process) == name:
                found.append(process)
    return rng.choice(found) if found else None


def kill(kith: Kith, name: str, rng: random.Random) -> None:
    """The last one of its kind may still be starting again."""
    deadline = time.monotonic() + READY_SECONDS
    while time.monotonic() < deadline:
        with suppress(psutil.NoSuchProcess):
            if process := victim(kith, name, rng):
                process.kill()
                return
        time.sleep(0.2)
    raise TimeoutError(f"No {name} process is running.")


def run(names: list[str], text: str, rng: random.Random, **variables: str) -> bool:
    """Whether there was no damage."""
    with TemporaryDirectory() as folder:
        kith = Kith(Path(folder), KITH_TURNS_PER_MINUTE="1000", **variables)
        token, acknowledged, secrets, done = kith.account("ana"), list[str](), Secrets(), threading.Event()
        kith.start()
        senders = [
            threading.Thread(target=traffic, args=[kith, token, text, acknowledged, done], daemon=True),
            threading.Thread(target=forgetting_traffic, args=[kith, token, secrets, done], daemon=True),
        ]
        for sender in senders:
            sender.start()
        killed = Counter[str]()
        for name in names:
            await_traffic(acknowledged)
            time.sleep(rng.uniform(0, 2))
            kill(kith, name, rng)
            killed[name] += 1
            if name == "supervisor":
                kith.stop()
                kith.start()
            kith.wait_until_ready()
        done.set()
        for sender in senders:
            sender.join()
        kith.stop()
        time.sleep(10)  # A reply is given that long to find its writer.
        kith.start()
        kith.run("work")
        state: dict[str, Any] = kith.shell(AUDIT)
        kith.stop()
        print(f"Killed {dict(killed)}.")
        return report(state, acknowledged, secrets, text) and not kith.processes()


def report(state: dict[str, Any], acknowledged: list[str], secrets: Secrets, text: str) -> bool:
    held = " ".join(state["held"])
    stored = [each for each in state["stored"] if each]
    damage = {
        "lost": len(set(acknowledged) - set(state["stored"])),
        "not searchable": len(set(acknowledged) - set(state["searchable"])),
        "not learned once": sum(state["learned"].count(each) != 1 for each in stored) if text == FACT else 0,
        "forgotten but held": sum(name in held for name in secrets.forgotten),
        "kept but gone": sum(name not in held for name in secrets.kept),
        "still typing": state["typing"],
        "jobs left": len(state["jobs"]),
    }
    print(f"Acknowledged {len(acknowledged)} messages and stored {len(stored)}.")
    print(f"Forgot {len(secrets.forgotten)} secrets and kept {len(secrets.kept)}. Damage: {damage}. {state['jobs']}")
    return not any(damage.values())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--each", type=int, default=40, help="kills of each of the five kinds of process")
    each, rng = parser.parse_args().each, random.Random(0)
    model = scripted_model(Found=lambda request: {"facts": [FACT] if FACT in str(request) else []})
    names = rng.sample(VICTIMS[:-1], counts=[each] * 4, k=4 * each)
    passed = [
        run(names, FACT, rng, OPENAI_BASE_URL=model.url),
        run(["model"] * each, "Hi", rng, KITH_LOCAL_MODEL=SMALL_MODEL),
    ]
    raise SystemExit(0 if all(passed) else "There was damage, or a process was left running.")


if __name__ == "__main__":
    main()
