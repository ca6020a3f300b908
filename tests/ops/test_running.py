"""Kith as its own processes, started the way a person starts it."""

import json
import os
import re
import signal
import socket
import subprocess
import sys
import time
from pathlib import Path

import httpx2
import psutil
import pytest
from django.conf import settings

SMALL_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
PATIENCE = 600  # The first run downloads the model.


class Home:
    def __init__(self, path, **variables):
        self.path, self.running = path, None
        self.env = os.environ | {"KITH_HOME": str(path), "KITH_LOCAL_MODEL": SMALL_MODEL, **variables}

    def run(self, *arguments, stdin="", **variables):
        command = [sys.executable, settings.BASE_DIR / "manage.py", *map(str, arguments)]
        options = {"input": stdin, "capture_output": True, "text": True, "cwd": "/"}
        return subprocess.run(command, env=self.env | variables, timeout=PATIENCE, **options)

    def json(self, *arguments, **details):
        done = self.run(*arguments, "--json", **details)
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)

    def start(self):
        command = [sys.executable, settings.BASE_DIR / "manage.py", "start", "--port", "0", "--json"]
        self.running = subprocess.Popen(command, env=self.env, stdout=subprocess.PIPE, text=True)
        greeting = json.loads(self.running.stdout.readline())
        self.http = httpx2.Client(base_url=greeting["url"], timeout=PATIENCE, trust_env=False)
        eventually(lambda: self.http.get("/api/health").json()["ready"])
        return greeting

    def processes(self):
        """Every process of this home, whoever started it."""
        found = []
        for process in psutil.process_iter(["environ", "cwd", "status"]):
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


def test_workers_learn_and_a_killed_kith_recovers_and_is_restored(home, model, tmp_path):
    home.env |= {"OPENAI_BASE_URL": model.url, "UCM_ENABLED": "true"}
    model.will("Found", {"facts": ["I work as a baker."]})
    home.json("users", "add", "ana")
    headers = {"Authorization": f"Bearer {home.json('users', 'token', 'ana')['token']}"}
    assert home.processes() == []

    home.start()
    home.http.post("/api/persona_chat", json={"message": "I work as a baker."}, headers=headers)
    facts = eventually(lambda: home.http.get("/api/facts", headers=headers).json()["facts"])
    backup = home.json("backup", tmp_path / "kith.dump")["path"]
    assert "stop it" in home.run("restore", backup).stderr
    home.http.delete(f"/api/facts/{facts[0]['id']}", headers=headers)

    home.running.kill()
    eventually(lambda: {process.name() for process in home.processes()} == {"postgres"})
    home.json("restore", backup)
    assert [fact["sources"] for fact in home.json("facts")["facts"]] == [facts[0]["sources"]]
    assert home.processes() == []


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
