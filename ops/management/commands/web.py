import socket
from argparse import SUPPRESS, ArgumentParser
from typing import Any

from core.commands import KithCommand, Result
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
        serving.serve(
            socket.socket(fileno=inherited) if inherited else serving.listen(options["host"], options["port"])
        )
        return Result(None, "")
