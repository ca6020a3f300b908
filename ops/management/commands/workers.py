from typing import Any

from django.db import connection
from django_q.cluster import Cluster

from channels import deliveries
from core.background import agents, loops
from core.commands import KithCommand, Result
from engines.locks import locked
from ops import children
from reminders import clock


class Command(KithCommand):
    help = "Run the background workers alone, for an installation on several machines."
    takes_user = False

    def prepare(self) -> None:
        children.prepare()

    def run(self, **options: Any) -> Result:
        agents.install()
        connection.close()  # A connection must not cross a fork.
        with locked(children.halves_lock(), shared=True):
            cluster = Cluster()
            cluster.start()
            loops.keep_running(clock.tick, pause=2)
            loops.keep_running(deliveries.hand_out, pause=2)
            children.announce("The workers are running.")
            cluster.sentinel.join()
        return Result(None, "")
