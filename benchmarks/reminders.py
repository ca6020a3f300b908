"""Whether reminders are set for the right minute, and arrive once: `python -m benchmarks.reminders DATA [PART …]`."""

import os
import random
import time
from collections import Counter, defaultdict
from datetime import UTC, datetime, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.faults import kill
from benchmarks.harness import Row, person, read, run_parts, share
from benchmarks.running import Kith, scripted_model

KILLS = 50
VICTIMS = ("worker", "worker", "worker", "postgres", "supervisor")
# Before each kill this many are set, to fall due in the seconds around it.
DUE_AT_EACH_KILL = 8
ARRIVED = """
from core.models import Message
import json
print(json.dumps(list(Message.objects.values_list("text", flat=True))))
"""


def asked(data: Path) -> None:
    """Each message is a whole turn, by a person of its own."""
    right: dict[str, list[bool]] = defaultdict(list)
    mistimed, set_by_mistake = [], []
    for number, row in enumerate(read(data / "cases/requests.jsonl")):
        if row["intent"] == "none":
            times = _times_set(f"person-{number}", row)
            set_by_mistake.append(is_wrong := bool(times))
        elif row["intent"] == "remind":
            times = _times_set(f"person-{number}", row)
            is_wrong = times != ([(row["due"], row["repeats"])] if row["due"] else [])
            right["English" if row["lang"] == "en" else "Other languages"].append(not is_wrong)
            mistimed.append(is_wrong and bool(times))
        else:
            continue
        if is_wrong:
            print(f"  “{row['text']}” set {times}", flush=True)
    for languages, hits in right.items():
        print(f"{languages}, at the right minute: {share(hits)}")
    print(f"Set for a wrong time: {share(mistimed)}")
    print(f"Near misses that set one: {share(set_by_mistake)}")


def _times_set(name: str, row: Row) -> list[tuple[str, str | None]]:
    import time_machine

    from chat import turn
    from reminders.models import Reminder

    user = person(name)
    now = datetime.fromisoformat(row["now"]) if "now" in row else datetime.now(UTC)
    with time_machine.travel(now.replace(tzinfo=user.profile.zone)):
        list(turn.answer(turn.accept(user, turn.Utterance(row["text"], "chat"))))
    return [(f"{each.local_at:%Y-%m-%dT%H:%M}", each.repeats or None) for each in Reminder.objects.filter(user=user)]


def kills(data: Path) -> None:
    rng, texts = random.Random(0), list[str]()
    with TemporaryDirectory() as folder:
        kith = Kith(Path(folder))
        token = kith.account("ana")
        kith.start()
        try:
            for _ in range(KILLS):
                for _ in range(DUE_AT_EACH_KILL):
                    texts.append(f"errand {len(texts):04}")
                    at = datetime.now(UTC) + timedelta(seconds=rng.uniform(0, 3))
                    body = {"text": texts[-1], "at": at.isoformat()}
                    kith.client(token).post("/api/reminders", json=body).raise_for_status()
                time.sleep(rng.uniform(0, 2))
                kill(kith, victim := rng.choice(VICTIMS), rng)
                if victim == "supervisor":
                    kith.stop()
                    kith.start()
                kith.wait_until_ready()
            time.sleep(60)  # As long as a reminder may take.
            messages = kith.shell(ARRIVED)
        finally:
            kith.stop()
    arrivals = Counter(sum(text in message for message in messages) for text in texts)
    twice = len(texts) - arrivals[0] - arrivals[1]
    print(f"{len(texts)} reminders over {KILLS} kills: {arrivals[0]} lost, {twice} shown more than once")


if __name__ == "__main__":
    # Like the default model it has no tools, so its words cannot set a reminder, and need not be waited for.
    os.environ |= {"OPENAI_BASE_URL": scripted_model().url, "KITH_MODEL_PROFILE": "needs_help=true,tools=false"}
    run_parts(__doc__, asked, kills)
