import os
import sys
from typing import Any

from django.conf import settings

from core.access import accounts
from core.commands import Result
from core.models import User
from engines.python import module_command
from ops import example
from ops.management.commands import start


class Command(start.Command):
    help = """Run Kith on an invented, lived-in example, in a home of its own.

Your own data is not touched. The example is in the folder “demo” of Kith's home: delete that to start it afresh."""

    def run(self, **options: Any) -> Result:
        if not settings.KITH_IS_DEMO:
            home = settings.KITH_HOME / "demo"
            home.mkdir(mode=0o700, exist_ok=True)
            (home / "invented").touch()
            # With the real bot's token, it would take real people's messages.
            own = {"KITH_HOME": str(home), "DATABASE_URL": "", "KITH_URL": "", "KITH_TELEGRAM_TOKEN": ""}
            os.execve(sys.executable, [*module_command("config.cli"), *sys.argv[1:]], os.environ | own)
        return super().run(**options)

    def first_link(self) -> str:
        return accounts.make_link(User.objects.filter(username=example.NAME).first() or example.create())
