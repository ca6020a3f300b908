from argparse import ArgumentParser
from typing import Any

from core.commands import KithCommand, Result


class Command(KithCommand):
    help = """Serve a person's memory to another assistant, by the Model Context Protocol on stdio.

The assistant starts this itself. In its settings:

  {"mcpServers": {"kith": {"command": "kith", "args": ["mcp", "--user", "ana"]}}}"""

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--read-only", action="store_true", help="leave out the tools that change anything")

    def run(self, **options: Any) -> Result:
        from channels.mcp import server_for  # The SDK is slow to import, and `kith help` loads every command.

        server_for(self.person, read_only=options["read_only"]).run()
        return Result(None, "")
