"""A stand-in on loopback for Telegram's Bot API, with its documented shapes, limits and errors."""

import json
import threading
import time
from collections import defaultdict, deque
from html.parser import HTMLParser
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count
from urllib.parse import parse_qsl

TOKEN = "4242:stand-in_token"
TAGS = {"b", "strong", "i", "em", "u", "s", "a", "code", "pre"}
TOO_MANY = (429, "Too Many Requests: retry after 30", {"retry_after": 30})
BLOCKED = (403, "Forbidden: bot was blocked by the user", None)
DOWN = (502, "Bad Gateway", None)


class Refusal(Exception):
    pass


class Entities(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.text, self.open = "", []
        self.feed(html)
        if self.open:
            raise Refusal(400, "Bad Request: can't parse entities", None)

    def handle_starttag(self, tag, attributes):
        if tag not in TAGS:
            raise Refusal(400, f'Bad Request: can\'t parse entities: Unsupported start tag "{tag}"', None)
        self.open.append(tag)

    def handle_endtag(self, tag):
        if not self.open or self.open.pop() != tag:
            raise Refusal(400, "Bad Request: can't parse entities: Unmatched end tag", None)

    def handle_data(self, data):
        self.text += data


class Telegram(ThreadingHTTPServer):
    daemon_threads = True

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.updates, self.sent, self.calls = [], [], []
        self.failures = defaultdict(deque)
        self._update_ids, self._message_ids = count(700), count(1)
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def write(self, chat_id, text=None, *, reply_to=None, kind="private", **content):
        """As a person in Telegram. Returns the message."""
        message = self._message(chat_id, kind) | content | ({"text": text} if text else {})
        if reply_to:
            message["reply_to_message"] = self._message(chat_id) | {"message_id": reply_to["message_id"]}
        self.push(message=message)
        return message

    def press(self, message, label, chat_id=None):
        [button] = [each for each in message["reply_markup"]["inline_keyboard"][0] if each["text"] == label]
        shown = self._message(chat_id or message["chat"]["id"]) | {"message_id": message["message_id"]}
        query = {"id": "1", "from": shown["from"], "chat_instance": "1", "message": shown}
        self.push(callback_query=query | {"data": button["callback_data"]})

    def push(self, **content):
        self.updates.append({"update_id": next(self._update_ids), **content})

    def texts(self):
        return [message["text"] for message in self.sent]

    def asked(self, method):
        return [arguments for name, arguments in self.calls if name == method]

    def answer(self, method, arguments):
        self.calls.append((method, arguments))
        if self.failures[method] and (failure := self.failures[method].popleft()):
            raise Refusal(*failure)
        if method == "getMe":
            return {"id": 4242, "is_bot": True, "first_name": "Kith", "username": "stand_in_bot"}
        if method == "getUpdates":
            return self._updates(int(arguments.get("offset", 0)), float(arguments.get("timeout", 0)))
        return self._send(arguments) if method == "sendMessage" else True

    def close(self):
        self.shutdown()
        self.server_close()

    def handle_error(self, request, client_address):
        """Kith hangs up when it stops."""

    def _updates(self, offset, timeout):
        self.updates[:] = [update for update in self.updates if update["update_id"] >= offset]
        deadline = time.monotonic() + timeout
        while not self.updates and time.monotonic() < deadline:
            time.sleep(0.02)
        return list(self.updates)

    def _send(self, arguments):
        text = Entities(arguments["text"]).text if arguments.get("parse_mode") == "HTML" else arguments["text"]
        if not 0 < len(text.strip().encode("utf-16-le")) // 2 <= 4096:
            raise Refusal(400, "Bad Request: message is too long", None)
        message = self._message(int(arguments["chat_id"])) | {"text": text}
        extras = {
            name: json.loads(arguments[name]) for name in ("reply_markup", "reply_parameters") if name in arguments
        }
        self.sent.append(message | extras | {"html": arguments["text"]})
        return message

    def _message(self, chat_id, kind="private"):
        chat = {"id": chat_id, "type": kind, "first_name": "Invented"}
        sender = {"id": chat_id, "is_bot": False, "first_name": "Invented"}
        return {"message_id": next(self._message_ids), "date": int(time.time()), "chat": chat, "from": sender}


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        _, token, method = self.path.split("/")
        arguments = dict(parse_qsl(self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()))
        try:
            if token != f"bot{TOKEN}":
                raise Refusal(401, "Unauthorized", None)
            status, body = 200, {"ok": True, "result": self.server.answer(method, arguments)}
        except Refusal as refusal:
            status, description, parameters = refusal.args
            body = {"ok": False, "error_code": status, "description": description}
            body |= {"parameters": parameters} if parameters else {}
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def log_message(self, *args):
        pass
