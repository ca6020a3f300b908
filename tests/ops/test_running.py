"""Kith as its own processes, started the way a person starts it."""

import json
import os
import re
import signal
import socket
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import httpx2
import psutil
import pytest
from django.conf import settings
from django.db import connection

from core.models import Passage
from core.search.indexing import unembedded
from tests.people import work
from tests.scripted import Refusal

SMALL_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
PATIENCE = 600  # The first run downloads the model.

# Python runs this in each process of a home. It notes every name that is looked up and address that is called.
WIRETAP = """
import os, sys

def note(event, arguments):
    if event in ("socket.getaddrinfo", "socket.gethostbyname"):
        host = arguments[0]
    elif event in ("socket.connect", "socket.sendto") and isinstance(arguments[1], tuple):
        host = arguments[1][0]
    else:
        return
    with open(os.path.join(os.path.dirname(__file__), "hosts"), "a") as file:
        print(host, file=file)

sys.addaudithook(note)
"""


class Home:
    def __init__(self, path, **variables):
        self.path, self.running = path, None
        self.env = os.environ | {"KITH_HOME": str(path), "KITH_LOCAL_MODEL": SMALL_MODEL, **variables}
        self.output, self._hosts = path.parent / "output.log", path.parent / "hosts"
        (path.parent / "sitecustomize.py").write_text(WIRETAP)
        self.env["PYTHONPATH"] = str(path.parent)

    def run(self, *arguments, stdin="", **variables):
        command = [sys.executable, settings.BASE_DIR / "manage.py", *map(str, arguments)]
        options = {"input": stdin, "capture_output": True, "text": True, "cwd": "/"}
        return subprocess.run(command, env=self.env | variables, timeout=PATIENCE, **options)

    def json(self, *arguments, **details):
        done = self.run(*arguments, "--json", **details)
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)

    def spawn(self, *arguments, **options):
        command = [sys.executable, settings.BASE_DIR / "manage.py", *map(str, arguments)]
        with self.output.open("a") as log:
            return subprocess.Popen(command, env=self.env, stdout=subprocess.PIPE, stderr=log, text=True, **options)

    def hosts_called(self):
        return set(self._hosts.read_text().split())

    def logs(self):
        return {path.name: path.read_text() for path in (self.output, *self.path.glob("logs/*"))}

    def start(self):
        self.running = self.spawn("start", "--port", "0", "--json")
        greeting = json.loads(self.running.stdout.readline())
        self.http = httpx2.Client(base_url=greeting["url"], timeout=PATIENCE, trust_env=False)
        eventually(lambda: self.http.get("/api/health").json()["ready"])
        return greeting

    def processes(self):
        """Every process of this home, whoever started it."""
        found = []
        for process in psutil.process_iter(["environ", "cwd", "status", "name"]):
            home, cwd = (process.info["environ"] or {}).get("KITH_HOME"), process.info["cwd"] or "/"
            if process.info["status"] != "zombie" and (home == str(self.path) or Path(cwd).is_relative_to(self.path)):
                found.append(process)
        return found


def eventually(condition):
    deadline = time.monotonic() + PATIENCE
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.2)
    return result


@pytest.fixture
def home(tmp_path):
    home = Home(tmp_path / "a home")
    yield home
    for process in home.processes():
        with suppress(psutil.NoSuchProcess):
            process.kill()


def test_a_real_turn_through_the_local_runtime_and_a_clean_stop(home):
    greeting = home.start()
    assert home.http.get(greeting["link"]).status_code == 200
    assert "already running" in home.run("start", "--port", "0").stderr

    home.json("users", "add", "ana")
    assert home.http.get(greeting["link"]).status_code == 410
    headers = {"Authorization": f"Bearer {home.json('users', 'token', 'ana')['token']}"}
    answer = home.http.post("/api/persona_chat", json={"message": "Say hello."}, headers=headers).json()
    assert re.search(r"\w", answer["response"])
    assert home.json("doctor")["success"]
    sockets = [each for process in home.processes() for each in process.net_connections()]
    assert {address.ip for each in sockets for address in (each.laddr, each.raddr) if address} == {"127.0.0.1"}

    home.running.send_signal(signal.SIGTERM)
    assert home.running.wait(60) == 0
    assert home.processes() == []


def test_workers_learn_no_words_are_logged_or_sent_out_and_a_killed_kith_is_restored(home, model, tmp_path):
    home.env |= {"OPENAI_BASE_URL": model.url, "OPENAI_API_KEY": "sk-quillwort", "UCM_ENABLED": "true"}
    model.will("Found", {"facts": ["I work as a baker."]})
    home.json("users", "add", "ana")
    headers = {"Authorization": f"Bearer {home.json('users', 'token', 'ana')['token']}"}
    assert home.processes() == []

    home.start()
    home.http.post("/api/persona_chat", json={"message": "I work as a baker."}, headers=headers)
    facts = eventually(lambda: home.http.get("/api/facts", headers=headers).json()["facts"])
    backup = home.json("backup", tmp_path / "kith.dump")["path"]
    assert "stop it" in home.run("restore", backup).stderr

    model.will("chat", Refusal(500, "I cannot answer a baker with the key sk-quillwort."))
    assert home.http.post("/api/persona_chat", json={"message": "A baker!"}, headers=headers).status_code == 503
    home.json("users", "erase", "ana", "--yes")
    secrets = re.compile(f"baker|quillwort|{headers['Authorization'].split()[1]}")
    assert {name: secrets.findall(text) for name, text in home.logs().items()} == {"output.log": [], "postgres.log": []}
    assert "Status 503 at /api/persona_chat" in home.logs()["output.log"]
    assert home.hosts_called() - {"0.0.0.0"} == {"127.0.0.1"}  # waitress parses its default address.

    home.running.kill()
    eventually(lambda: {process.info["name"] for process in home.processes()} == {"postgres"})
    home.json("restore", backup)
    assert [fact["sources"] for fact in home.json("facts")["facts"]] == [facts[0]["sources"]]
    assert home.processes() == []


@pytest.mark.django_db(transaction=True)
def test_web_and_workers_run_apart_on_one_database_behind_a_proxy(ana, model, home):
    model.will("Found", {"facts": ["I work as a baker."]})
    ana.post("messages", messages=[{"role": "user", "text": "Hello."}], learn=False)
    work()
    Passage.objects.update(embedding_model="an earlier one")
    database = connection.settings_dict
    home.env |= {
        "DATABASE_URL": f"postgresql://{database['USER']}@/{database['NAME']}?host={database['HOST']}",
        "KITH_URL": "https://kith.invalid",
        "OPENAI_BASE_URL": model.url,
    }
    home.spawn("workers")
    with socket.create_server(("127.0.0.1", 0)) as listener:
        home.spawn("web", "--socket", listener.fileno(), pass_fds=[listener.fileno()])
        address = f"http://127.0.0.1:{listener.getsockname()[1]}"
    headers = {"Host": "kith.invalid", "Authorization": f"Bearer {ana.token}"}
    with httpx2.Client(base_url=address, headers=headers, timeout=PATIENCE, trust_env=False) as web:
        assert web.get("/api/facts").headers["Location"] == "https://kith.invalid/api/facts"
        web.headers["X-Forwarded-Proto"] = "https"
        eventually(lambda: not unembedded().exists())
        assert web.post("/api/persona_chat", json={"message": "I work as a baker."}).is_success
        assert len(eventually(lambda: web.get("/api/facts").json()["facts"])) == 1
    assert len(model.asked("Found")) == 1


def test_a_lone_web_answers_at_its_address_and_is_noticed_by_doctor_and_restore(home, model, tmp_path):
    home.env |= {"OPENAI_BASE_URL": model.url, "OPENAI_MODEL": "scripted"}
    backup = home.json("backup")["path"]
    home.spawn("web", "--host", "127.0.0.2", "--port", 0)
    address = eventually(lambda: re.search(r"listens at (\S+)", home.output.read_text()))[1]

    assert httpx2.get(f"{address}/api/health", trust_env=False).status_code == 200
    assert "restart `kith workers`" in home.run("doctor").stdout
    assert "stop it" in home.run("restore", backup).stderr


def test_a_busy_port_gets_one_sentence(home):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        done = home.run("start", "--port", port)
    assert (done.returncode, done.stderr.count("\n")) == (1, 1)
    assert f"Port {port} is in use" in done.stderr


@pytest.mark.parametrize(("name", "value"), [("UCM_ENABLED", "maybe"), ("DATABASE_URL", "mysql://x")])
def test_a_malformed_setting_is_named_with_what_it_accepts(home, name, value):
    done = home.run("start", **{name: value})
    assert done.returncode == 1
    assert done.stderr.startswith(f"{name} is malformed: it must be")


def test_the_https_set_up_passes_the_deployment_checks(home):
    done = home.run("check", "--deploy", "--fail-level", "WARNING", KITH_URL="https://kith.invalid")
    assert done.returncode == 0, done.stderr
