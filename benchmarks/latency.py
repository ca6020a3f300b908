"""Time to the first visible text over a chat with a running Kith, learning on: `python -m benchmarks.latency`."""

import argparse
import json
import subprocess
import sys
import time

import httpx2

from benchmarks.harness import installation, lines, percentile, person
from engines.python import module_command

TURNS = 20


def first_text(http: httpx2.Client, message: str) -> tuple[float, str]:
    started, first, text = time.monotonic(), 0.0, ""
    with http.stream("POST", "/api/persona_chat", json={"message": message, "sessionId": "chat"}) as reply:
        for line in filter(None, reply.iter_lines()):
            frame = json.loads(line.removeprefix("data: "))
            if frame["type"] == "error":
                sys.exit(frame["data"])
            if frame["type"] == "token":
                first, text = first or time.monotonic() - started, text + frame["data"]
    return first, text


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pause", type=float, default=5, help="seconds between a reply and the next message")
    pause = parser.parse_args().pause
    with installation():
        from core import accounts
        from core.models import ApiToken, ModelCall

        token = accounts.issue_token(ApiToken(user=person("ana"), name="benchmark"))
        headers = {"Authorization": f"Bearer {token}", "Accept": "text/event-stream"}
        started, times = time.monotonic(), []
        with subprocess.Popen(
            [*module_command("config.cli"), "start", "--port=0", "--json"], stdout=subprocess.PIPE
        ) as kith:
            try:
                assert kith.stdout
                http = httpx2.Client(base_url=json.loads(kith.stdout.readline())["url"], headers=headers, timeout=600)
                while not http.get("/api/health").json()["ready"]:
                    time.sleep(0.2)
                print(f"Ready in {time.monotonic() - started:.1f} s")
                for message in lines("ordinary")[:TURNS]:
                    time.sleep(pause)
                    seconds, text = first_text(http, message)
                    times.append(seconds)
                    print(f"{seconds:5.1f} s  {message}\n         {text!r}", flush=True)
            finally:
                kith.terminate()
        print(f"First text: median {percentile(times, 50):.1f} s, slowest {max(times):.1f} s")
        for call in ModelCall.objects.order_by("pk"):
            print(
                f"  {call.purpose:<10}{call.outcome:<10}{call.seconds:5.1f} s  {call.prompt_tokens} + {call.completion_tokens} tokens"
            )


if __name__ == "__main__":
    main()
