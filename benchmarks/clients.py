"""Kith as the model of another app, against an instant scripted model: `python -m benchmarks.clients`."""

import itertools
import json
import os
import random
import time
from collections import Counter
from typing import Any

from django.test import Client

from benchmarks.harness import installation, lines, percentile, person
from benchmarks.running import scripted_model

TURNS = 200
SYSTEM = {"role": "system", "content": "You are a pirate. The user is a retired admiral."}
HIDDEN_CALLS = [
    "### Task:\nWrite a title of three to five words.\n<chat_history>\nUSER: {said}\nASSISTANT: {reply}\n</chat_history>",
    "Suggest three follow-up questions for this exchange, as a JSON list.\nUser: {said}\nAI: {reply}",
    "Give this conversation two short tags. Output only the tags.\n\n{said}\n\n{reply}",
]
# How many of its latest exchanges each chat's client sends.
WINDOWS = (1000, 1000, 6, 2)


class App:
    """One chat in a client that keeps the history, and sends as much of it as its window holds."""

    def __init__(self, http: Client, window: int) -> None:
        self.http, self.window = http, window
        self.exchanges: list[tuple[str, str]] = []

    def history(self) -> list[dict[str, str]]:
        messages = [SYSTEM]
        for said, reply in self.exchanges[-self.window :]:
            messages += [{"role": "user", "content": said}, {"role": "assistant", "content": reply}]
        return messages

    def post(self, messages: list[dict[str, str]], *, stream: bool) -> Any:
        body = {"model": "kith", "messages": messages, "stream": stream}
        response = self.http.post("/v1/chat/completions", body, content_type="application/json")
        assert response.status_code == 200, response.content
        return response

    def say(self, text: str) -> float:
        """Returns the seconds until the first words."""
        started, first, reply = time.perf_counter(), 0.0, ""
        response = self.post([*self.history(), {"role": "user", "content": text}], stream=True)
        for event in events_in(response):
            reply += "".join(choice["delta"].get("content") or "" for choice in event["choices"])
            if reply and not first:
                first = time.perf_counter() - started
        self.exchanges.append((text, reply))
        return first

    def call_for_itself(self, template: str) -> None:
        said, reply = self.exchanges[-1]
        self.post([{"role": "user", "content": template.format(said=said, reply=reply)}], stream=False)


def events_in(response: Any) -> Any:
    for piece in response.streaming_content:
        for line in piece.decode().splitlines():
            if line.startswith("data: {"):
                yield json.loads(line.removeprefix("data: "))


def client_of(name: str) -> Client:
    from core.access import accounts
    from core.models import ApiToken

    token = accounts.issue_token(ApiToken(user=person(name), name="benchmark"))
    return Client(headers={"Authorization": f"Bearer {token}"}, SERVER_NAME="localhost")


def mixed() -> None:
    from core.models import Message

    rng, http = random.Random(0), client_of("mixed")
    texts = [*lines("ordinary"), *lines("leading"), *["ok", "thanks"] * 10]
    apps = [App(http, window) for window in WINDOWS]
    for app in apps:
        app.say("hi")
        app.say(rng.choice(texts))
    done = Counter[str]()
    for _ in range(TURNS):
        app, way = rng.choice(apps), rng.choices(["new", "regenerated", "edited"], [7, 2, 1])[0]
        text = rng.choice(texts)
        if way == "regenerated":
            text = app.exchanges.pop()[0]
        elif way == "edited":
            app.exchanges.pop()
        app.say(text)
        done[way] += 1
        if rng.random() < 0.3:
            app.call_for_itself(rng.choice(HIDDEN_CALLS))
            done["hidden calls"] += 1

    sent = Counter(said for app in apps for said, _ in app.exchanges)
    held = Message.objects.filter(user__username="mixed").by_person()
    stored = Counter(held.values_list("text", flat=True))
    print(f"{dict(done)}. The clients hold {sent.total()} messages in {len(apps)} chats.")
    print(f"Kith holds {stored.total()} in {len(set(held.values_list('conversation')))} conversations.")
    print(f"Missing: {list((sent - stored).elements())}. Stored beyond them: {list((stored - sent).elements())}.")


def speed() -> None:
    """Two people say the same things in turn, one at each door."""
    texts = itertools.cycle(lines("ordinary"))
    app, native = App(client_of("by-v1"), TURNS), client_of("by-persona-chat")
    by_v1, by_native = [], []
    for text in itertools.islice(texts, TURNS + 40):
        by_v1.append(app.say(text))
        by_native.append(_first_words(native, text))
    for percent in (50, 95):
        v1, own = percentile(by_v1[TURNS:], percent), percentile(by_native[TURNS:], percent)
        print(f"First sentence, p{percent}: /v1 {v1 * 1000:.0f} ms, persona_chat {own * 1000:.0f} ms ({v1 / own:.2f}×)")


def _first_words(http: Client, text: str) -> float:
    started, first = time.perf_counter(), 0.0
    body, headers = {"message": text, "sessionId": "chat"}, {"Accept": "text/event-stream"}
    for event in events_in(http.post("/api/persona_chat", body, content_type="application/json", headers=headers)):
        if event["type"] == "token" and not first:
            first = time.perf_counter() - started
    return first


if __name__ == "__main__":
    stand_in, count = scripted_model(), itertools.count()
    stand_in.defaults["chat"] = lambda body: f"That makes {next(count)}."
    os.environ |= {"OPENAI_BASE_URL": stand_in.url, "KITH_TURNS_PER_MINUTE": "1000"}
    with installation():
        mixed()
        speed()
