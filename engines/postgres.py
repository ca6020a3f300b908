"""A private PostgreSQL with pgvector, reached only through a socket that its owner alone can open."""

import os
import re
import shutil
import signal
import subprocess
from contextlib import suppress
from pathlib import Path

import psutil
import psycopg

from engines import conda, progress
from engines.errors import KithError
from engines.files import build_once, fingerprint, require_space
from engines.shared_server import SharedServer, end

MAJOR_VERSION = 18  # A data folder belongs to one major version.
USER = "kith"
DATABASE = "postgres"
OPTIONS = {
    "listen_addresses": "",
    "max_connections": "200",
    "jit": "off",
    # Failed statements and their details would put people's words in the log.
    "log_min_error_statement": "panic",
    "log_error_verbosity": "terse",
}

# PostgreSQL refuses to run as root, and root's home is closed to other accounts. In a user namespace it
# only looks like another account. Where those are forbidden it becomes one that keeps root's file access.
IN_NAMESPACE = ["unshare", "--user", "--map-user=nobody"]
AS_NOBODY = [
    *("setpriv", "--reuid=nobody", "--clear-groups", "--securebits=+no_setuid_fixup"),
    *("--inh-caps=+dac_override", "--ambient-caps=+dac_override"),
]


class Cluster(SharedServer):
    label = "The database"
    stop_signal = signal.SIGINT  # "Fast" shutdown: it does not wait for clients.

    def __init__(self, home: Path, cache: Path) -> None:
        super().__init__(home, "postgres")
        self.cache = cache
        self.data = home / "postgres"
        # A socket's path is limited to about 100 bytes, and libpq splits it at commas.
        fits = re.fullmatch(r"[\w./-]{1,80}", str(self.folder), re.ASCII)
        self.sockets = self.folder if fits else Path(f"/tmp/kith-{os.getuid()}-{fingerprint(str(home))}")

    def programs(self) -> Path:
        return conda.install(
            self.cache / f"postgres-{MAJOR_VERSION}",
            [f"postgresql {MAJOR_VERSION}.*", "pgvector >=0.8"],
            label="PostgreSQL",
            size=400_000_000,
            downloads=self.cache / "conda",
        )

    def start(self) -> None:
        postgres = self.programs() / "postgres"
        build_once(self.data, self._create)
        self._close_socket_folder()
        self._clear_crash()
        options = [f"--{name}={value}" for name, value in OPTIONS.items()]
        command: list[str | Path] = [*self._unprivileged(self.data), postgres, "-D", self.data, "-k", self.sockets]
        self.spawn([*command, "-p", "5432", *options], self._accepts_connections)

    def _create(self, data: Path) -> None:
        require_space(data.parent, 150_000_000, "the database")
        data.mkdir(mode=0o700)
        if os.geteuid() == 0 and not _works(IN_NAMESPACE):
            shutil.chown(data, "nobody")
        command: list[str | Path] = [*self._unprivileged(data), self.programs() / "initdb", "-D", data, "-U", USER]
        options = ["--auth=trust", "--encoding=UTF8", "--locale=C", "--locale-provider=builtin"]
        self.log.parent.mkdir(exist_ok=True)
        with progress.step("Creating the database"), self.log.open("wb") as log:
            done = subprocess.run([*command, *options, "--builtin-locale=C.UTF-8"], stdout=log, stderr=log, cwd="/")
        if done.returncode:
            raise self.failure(self.log.read_text(errors="replace"))

    def _unprivileged(self, data: Path) -> list[str]:
        if os.geteuid() != 0:
            return []
        prefix = IN_NAMESPACE if data.stat().st_uid == 0 else AS_NOBODY
        if not _works(prefix):
            raise KithError(
                "PostgreSQL cannot run as root on this machine, so run Kith as an ordinary user or set DATABASE_URL."
            )
        return prefix

    def _close_socket_folder(self) -> None:
        self.sockets.mkdir(mode=0o700, exist_ok=True)
        if self.sockets.is_symlink() or self.sockets.stat().st_uid != os.geteuid():
            raise KithError(f"{self.sockets} belongs to someone else, so remove it or move KITH_HOME.")
        self.sockets.chmod(0o700)

    def _clear_crash(self) -> None:
        """A killed server leaves its backends and lock files in the way of the next one."""
        if (self.data / "postmaster.pid").exists():
            for process in psutil.process_iter():
                with suppress(psutil.Error):
                    if process.name() == "postgres" and process.cwd() == str(self.data.resolve()):
                        end(process, signal.SIGQUIT)
            (self.data / "postmaster.pid").unlink(missing_ok=True)
        (self.sockets / ".s.PGSQL.5432.lock").unlink(missing_ok=True)

    def _accepts_connections(self) -> bool:
        try:
            psycopg.connect(host=str(self.sockets), port=5432, user=USER, dbname=DATABASE).close()
        except psycopg.OperationalError:
            return False
        return True


def _works(prefix: list[str]) -> bool:
    found = shutil.which(prefix[0])
    return bool(found) and subprocess.run([*prefix, "true"], capture_output=True).returncode == 0
