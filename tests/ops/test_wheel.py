import subprocess
import sys
import zipfile

from django.conf import settings

SCRIPT = """
import sys; sys.path.insert(0, sys.argv.pop(1))
from config.cli import main
main()
"""
PAGE = """
from django.conf import settings
from django.test import Client
client = Client(headers={"Host": "localhost"})
print(settings.BASE_DIR, *(client.get(path).status_code for path in ("/login/", "/static/kith/chat.js")))
"""


def test_the_wheel_runs_a_turn_and_serves_pages_outside_the_checkout(tmp_path, model, monkeypatch):
    build = [sys.executable, "-m", "hatchling", "build", "--target", "wheel", "--directory", tmp_path]
    subprocess.run(build, cwd=settings.BASE_DIR, check=True)
    zipfile.ZipFile(next(tmp_path.glob("*.whl"))).extractall(tmp_path / "site")
    monkeypatch.setenv("KITH_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("OPENAI_BASE_URL", model.url)
    model.will("chat", "Hello from the wheel.")

    def kith(*arguments):
        command = [sys.executable, "-P", "-c", SCRIPT, tmp_path / "site", *arguments]
        return subprocess.check_output(command, cwd=tmp_path, text=True).strip()

    kith("users", "add", "ana")
    assert kith("say", "Hello") == "Hello from the wheel."
    assert kith("shell", "-v0", "-c", PAGE) == f"{tmp_path / 'site'} 200 200"
