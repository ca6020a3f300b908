from typing import Any

from django.db import connection
from django_q.cluster import Cluster

from core import agents
from core.commands import KithCommand, Result
from ops import children


class Command(KithCommand):
    help = "Run the background workers alone, for an installation on several machines."
    takes_user = False

    def prepare(self) -> None:
        children.prepare()

    def run(self, **options: Any) -> Result:
        agents.install()
        connection.close()  # A connection must not cross a fork.
        cluster = Cluster()
        cluster.start()
        cluster.sentinel.join()
        return Result(None, "")
