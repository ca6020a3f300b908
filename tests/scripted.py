"""An OpenAI-compatible server on loopback that says what it is told to."""

import json
import threading
import time
from collections import defaultdict, deque
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

# What each kind of request gets when nothing is scripted. A kind is the name of the answer's shape, or "chat".
DEFAULTS = {
    "chat": "That is good to hear. Tell me more.",
    "Found": {"facts": []},
    "Topics": {"topics": []},
    "Summarised": {"notes": []},
    "Opinion": {"replaces": False},
    "Asked": {"request": "none"},
    "Drafted": {"question": "Is it?"},
    "Finding": {"finding": "There is little to say.", "next": "", "done": True},
    "Variant": {"instruction": "Give one worked example."},
}


@dataclass
class Refusal:
    status: int
    message: str = "No."
    headers: dict = field(default_factory=dict)
    # The whole answer, where a provider has a shape of its own.
    body: object = None


@dataclass
class Stream:
    """Deltas are text, raw delta objects, or events to wait for. With no `finish` it is cut short."""

    deltas: list
    finish: str | None = "stop"
    pause: float = 0
    usage: dict = field(default_factory=lambda: {"prompt_tokens": 11, "completion_tokens": 7, "total_tokens": 18})


class ScriptedModel(ThreadingHTTPServer):
    daemon_threads = True
    request_queue_size = 256

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.root = f"http://127.0.0.1:{self.server_port}"
        self.url = f"{self.root}/v1"
        # What it says of itself, by path. `tests/providers.py` makes it pass for one server or another.
        self.pages = {"/v1/models": {"data": [{"id": "scripted"}]}}
        self.requests = []
        self.defaults = dict(DEFAULTS)
        self._queues = defaultdict(deque)
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def will(self, kind, *answers):
        """Queue answers: text, an object to send as JSON, a Stream, a Refusal, or a function of the request."""
        self._queues[kind].extend(answers)

    def asked(self, kind):
        return [body for body in self.requests if kind_of(body) == kind]

    def prompt(self, kind="chat"):
        """All the text of the last request of a kind."""
        return "\n".join(turn["content"] or "" for turn in self.asked(kind)[-1]["messages"])

    def answer(self, body):
        self.requests.append(body)
        queue = self._queues[kind_of(body)]
        answer = queue.popleft() if queue else self.defaults[kind_of(body)]
        return answer(body) if callable(answer) else answer

    def handle_error(self, request, client_address):
        """Clients hang up on purpose."""

    def close(self):
        self.shutdown()
        self.server_close()


def kind_of(body):
    return body.get("response_format", {}).get("json_schema", {}).get("name", "chat")


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        page = self.server.pages.get(self.path)
        self._begin(404 if page is None else 200, "application/json")
        self.wfile.write(json.dumps(page).encode())

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if not (self.path.startswith("/v1/") and self.path.endswith("/chat/completions")):
            self.do_GET()
            return
        answer = self.server.answer(body)
        if isinstance(answer, Refusal):
            self._begin(answer.status, "application/json", answer.headers)
            self.wfile.write(json.dumps(answer.body or {"error": {"message": answer.message}}).encode())
            return
        if not isinstance(answer, Stream):
            text = answer if isinstance(answer, str) else json.dumps(answer)
            answer = Stream([text[start : start + 16] for start in range(0, len(text), 16)])
        self._begin(200, "text/event-stream")
        for delta in answer.deltas:
            time.sleep(answer.pause)
            if isinstance(delta, threading.Event):
                delta.wait(30)
            else:
                self._chunk([{"index": 0, "delta": {"content": delta} if isinstance(delta, str) else delta}])
        if answer.finish:
            self._chunk([{"index": 0, "delta": {}, "finish_reason": answer.finish}])
            self._chunk([], usage=answer.usage)
            self.wfile.write(b"data: [DONE]\n\n")

    def log_message(self, *args):
        pass

    def _begin(self, status, content_type, headers=None):
        self.send_response(status)
        for name, value in {"Content-Type": content_type, **(headers or {})}.items():
            self.send_header(name, value)
        self.end_headers()

    def _chunk(self, choices, **more):
        self.wfile.write(f"data: {json.dumps({'id': '1', 'choices': choices, **more})}\n\n".encode())
