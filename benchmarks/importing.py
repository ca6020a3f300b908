"""Imports an invented ChatGPT export with the real command, and reports its speed and peak memory.

python -m benchmarks.importing [--megabytes 500]
"""

import argparse
import json
import os
import random
import subprocess
import sys
import time
from itertools import accumulate
from pathlib import Path
from typing import Any

from benchmarks import harness

# Much of a real export is what tools returned, which is read but not kept.
ROLES, TOOL_WORDS = ["user", "tool", "assistant"] * 10, 1500
# In words. The assistant says far more than the person.
LENGTHS = {"user": (5, 60), "assistant": (40, 400)}
NEEDLE = "quincewood"


def write_export(path: Path, megabytes: int) -> None:
    rng = random.Random(0)
    words = ["".join(rng.choices("etaoinshrdlucmfwyp", k=rng.randint(2, 8))) for _ in range(20_000)]
    zipf = list(accumulate(1 / rank for rank in range(1, len(words) + 1)))
    page = " ".join(words[:TOOL_WORDS])

    def conversation(number: int, last_word: str = "") -> bytes:
        mapping: dict[str, Any] = {}
        for turn, role in enumerate(ROLES):
            text = (
                page
                if role == "tool"
                else " ".join(rng.choices(words, cum_weights=zipf, k=rng.randint(*LENGTHS[role])))
            )
            message = {
                "id": f"{number:018}-{turn:017}",
                "author": {"role": role, "name": None, "metadata": {}},
                "create_time": 1.6e9 + 3600 * number + turn,
                "content": {"content_type": "text", "parts": [f"{text} {last_word}"]},
                "status": "finished_successfully",
                "metadata": {"model_slug": "invented", "citations": [], "finish_details": {"type": "stop"}},
                "recipient": "all",
            }
            mapping[str(turn)] = {"message": message, "parent": str(turn - 1), "children": [str(turn + 1)]}
        return json.dumps({"id": str(number), "title": f"Chat {number}", "mapping": mapping}).encode()

    with path.open("wb") as file:
        file.write(b"[")
        number = 0
        while file.tell() < megabytes * 1_000_000:
            file.write(conversation(number := number + 1) + b",")
        file.write(conversation(0, NEEDLE) + b"]")


def kith(*arguments: str) -> tuple[dict[str, Any], float, float, float]:
    """A command's JSON, its seconds by the clock and of processor time, and its peak memory in MB."""
    began = time.perf_counter()
    with subprocess.Popen([sys.executable, "-m", "config.cli", *arguments, "--json"], stdout=subprocess.PIPE) as child:
        assert child.stdout
        output, usage = child.stdout.read(), os.wait4(child.pid, 0)[2]
    peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6
    return json.loads(output), time.perf_counter() - began, usage.ru_utime + usage.ru_stime, peak


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--megabytes", type=int, default=500)
    megabytes = parser.parse_args().megabytes
    with harness.installation() as home:
        harness.person("ana")
        write_export(path := home / "conversations.json", megabytes)
        report, seconds, processor, peak = kith("import", str(path))
        count = report["added"]["messages"]
        print(f"{path.stat().st_size / 1e6:,.0f} MB, {count:,} messages in {seconds:.0f} s ({processor:.0f} s of CPU)")
        print(f"{count / seconds:,.0f} messages a second, {peak:.0f} MB of memory at the peak")
        print(f"Load average over five minutes: {os.getloadavg()[1]:.1f} on {os.cpu_count()} cores")
        results = kith("search", NEEDLE)[0]["results"]
        print(f"The last conversation is found by keyword: {bool(results) and NEEDLE in results[0]['text']}")


if __name__ == "__main__":
    main()
