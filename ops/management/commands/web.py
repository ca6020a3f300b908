import socket
from argparse import SUPPRESS, ArgumentParser
from typing import Any

from django.conf import settings

from channels.telegram import polling
from core.access import accounts
from core.background import loops
from core.commands import KithCommand, Result
from core.models import User
from engines.locks import locked
from ops import children, serving


class Command(KithCommand):
    help = "Run the web server alone, for an installation on several machines."
    takes_user = False

    def add_arguments(self, parser: ArgumentParser) -> None:
        serving.add_address_arguments(parser)
        parser.add_argument("--socket", type=int, help=SUPPRESS)

    def prepare(self) -> None:
        children.prepare()

    def run(self, **options: Any) -> Result:
        inherited = options["socket"]
        listener = socket.socket(fileno=inherited) if inherited else serving.listen(options["host"], options["port"])
        name = serving.host_name(options["host"])
        settings.ALLOWED_HOSTS.append(name)  # A proxy's health check calls it by this address.
        with locked(children.halves_lock(), shared=True):
            children.announce(f"The web server listens at http://{name}:{listener.getsockname()[1]}")
            if not children.is_supervised() and not User.objects.exists():
                accounts.remember_address(f"http://{name}:{listener.getsockname()[1]}")
                children.announce(f"Open this link to begin: {accounts.make_link(None)}")
            loops.keep_running(polling.poll, pause=2)  # Here, since its turns need the models that this has open.
            serving.serve(listener)
        return Result(None, "")
