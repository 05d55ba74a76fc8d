"""`mlflow server` on PostgreSQL, which wants a password."""

import os
import secrets
import shutil
import subprocess
import sys
import tempfile
import urllib.request
from contextlib import suppress
from pathlib import Path

from .processes import LOOPBACK, kill_tree, unused_port, wait_until

QUIET = {
    "MLFLOW_DISABLE_TELEMETRY": "true",
    "MLFLOW_MODEL_CATALOG_URI": "",
    "MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false",
}


def postgres_programs():
    """Their folder, or None. Debian keeps them off the PATH."""
    found = shutil.which("initdb") or max(
        Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None
    )
    return found and Path(found).parent


def as_before_mlflow_3_19(uri):
    """Take a database back, by MLflow's own scripts, to a layout that lacks one of its tables."""
    from alembic import command
    from mlflow.store.db.utils import _get_alembic_config

    command.downgrade(_get_alembic_config(uri), "e7f8a9b0c1d2")


class TrackingServer:
    def __enter__(self):
        self.folder, self.password = Path(tempfile.mkdtemp()), secrets.token_hex(8)
        self.port, self._database_port, self._server = unused_port(), unused_port(), None
        self.uri = f"http://{LOOPBACK}:{self.port}"
        self.database_uri = (
            f"postgresql+psycopg://mlflow:{self.password}@{LOOPBACK}:{self._database_port}/postgres"
        )
        try:
            self._start_database()
            self.start()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        self.kill()
        with suppress(subprocess.CalledProcessError):
            self._postgres("pg_ctl", "stop", "-D", "data", "-m", "immediate")
        shutil.rmtree(self.folder)

    def start(self):
        command = [sys.executable, "-m", "mlflow", "server", "--host", LOOPBACK, "--workers", "1"]
        command += ["--port", str(self.port), "--artifacts-destination", self.folder / "artifacts"]
        environment = os.environ | QUIET | {"MLFLOW_BACKEND_STORE_URI": self.database_uri}
        environment.pop("MLFLOW_TRACKING_URI", None)
        with (self.folder / "server.log").open("a") as log:
            self._server = subprocess.Popen(
                command, env=environment, stdout=log, stderr=log, start_new_session=True
            )
        wait_until(self._answers, self._server)

    def _answers(self):
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with suppress(OSError), direct.open(f"{self.uri}/health", timeout=30):
            return True
        return False

    def kill(self):
        if self._server:
            kill_tree(self._server)

    def _start_database(self):
        (self.folder / "password").write_text(self.password)
        if os.geteuid() == 0:
            shutil.chown(self.folder, "postgres")
        access = ["-U", "mlflow", "--pwfile", "password", "--auth", "scram-sha-256"]
        self._postgres("initdb", "-D", "data", "-E", "UTF8", "--no-locale", "--no-sync", *access)
        options = f"-h {LOOPBACK} -p {self._database_port} -k {self.folder}"
        self._postgres("pg_ctl", "start", "-D", "data", "-l", "postgres.log", "-o", options)

    def _postgres(self, program, *arguments):
        user = "postgres" if os.geteuid() == 0 else None  # it refuses to run as root
        command = [postgres_programs() / program, *arguments]
        subprocess.run(command, cwd=self.folder, user=user, check=True, stdout=subprocess.DEVNULL)
