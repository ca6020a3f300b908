import json
import os
import sys
import time
from argparse import ArgumentParser
from contextlib import ExitStack
from typing import Any

from django.conf import settings
from django.db import connection

from archive import home_file
from chat.replies import settle_abandoned
from core.access import accounts
from core.background import agents
from core.commands import KithCommand, Result
from core.db.schema import migrate_if_needed
from core.inference import model_choice, runtime
from core.models import Message, User
from engines.errors import KithError
from engines.locks import locked
from ops import preparation, serving
from ops.children import STOP_SECONDS, Child, supervisor_lock


class Command(KithCommand):
    help = """Run Kith: database, models, workers and web server. Ctrl-C stops it all.

The first run downloads what it needs, and prints a link to make your account with."""
    takes_user = False

    def add_arguments(self, parser: ArgumentParser) -> None:
        serving.add_address_arguments(parser)

    def prepare(self) -> None:
        runtime.may_set_up = True  # The database waits until the home and the port are known to be free.

    def run(self, **options: Any) -> Result:
        host = options["host"]
        with ExitStack() as stack:
            try:
                stack.enter_context(locked(supervisor_lock(), wait=False))
            except BlockingIOError:
                raise KithError(
                    f"Kith is already running from this home, at {accounts.site_address()}, so use that or set another KITH_HOME."
                ) from None
            listener = stack.enter_context(serving.listen(host, options["port"]))
            name = serving.host_name(host)
            accounts.remember_address(f"http://{name}:{listener.getsockname()[1]}")
            os.environ["KITH_ALLOWED_HOSTS"] = " ".join([*settings.ALLOWED_HOSTS, name])
            self._open_database()
            preparation.begin()
            self._supervise(
                [
                    Child("web", "--socket", str(listener.fileno()), pass_fds=[listener.fileno()]),
                    Child("workers"),
                ]
            )
        return Result(None, "")

    def first_link(self) -> str | None:
        return None if User.objects.exists() else accounts.make_link(None)

    def _open_database(self) -> None:
        migrate_if_needed()
        agents.install()
        home_file.sync()
        settle_abandoned(Message.objects.all())

    def _supervise(self, children: list[Child]) -> None:
        try:
            self._greet()
            connection.close()
            while True:
                time.sleep(0.5)
                for child in children:
                    child.keep_running()
        except (KeyboardInterrupt, SystemExit):
            sys.stderr.write("Stopping.\n")
        finally:
            for child in children:
                child.ask_to_stop()
            for child in children:
                child.kill(patience=STOP_SECONDS)

    def _greet(self) -> None:
        if settings.OPENAI_API_KEY and not model_choice.from_environment():
            sys.stderr.write(
                "OPENAI_API_KEY is set but OPENAI_MODEL is not, so the key is ignored. Set both to use it.\n"
            )
        address = accounts.site_address()
        link = self.first_link()
        if self.wants_json:
            self.stdout.write(json.dumps({"url": address, "link": link}))
        else:
            self.stdout.write(f"\nOpen this link to begin:\n\n  {link}\n" if link else f"Kith is at {address}")
        self.stdout.flush()
