"""MLflow's own web interface, on this folder's store."""

import os
import socket
import sys
from typing import NoReturn

from reseed.errors import ReseedError
from reseed.tracking.experiment import Experiment
from reseed.tracking.store import Store

LOOPBACK = "127.0.0.1"
USUAL_PORTS = range(5000, 5050)


def free_port(wanted: int | None) -> int:
    for port in USUAL_PORTS if wanted is None else [wanted]:
        try:
            socket.create_server((LOOPBACK, port)).close()
        except (OSError, OverflowError):
            continue
        return port
    raise ReseedError(f"Port {port} is taken or not allowed. Choose another with port=NUMBER.")


def runs_page(port: int, experiment: Experiment) -> str:
    path = f"experiments/{experiment.id}/runs?workflowType=machine_learning"
    return f"http://{LOOPBACK}:{port}/#/{path}"


def serve(store: Store, port: int) -> NoReturn:
    """Become the server, so that whatever stops this process stops it."""
    command = [sys.executable, "-m", "mlflow", "server", "--host", LOOPBACK, "--port", str(port)]
    command += ["--workers", "1", "--uvicorn-opts", "--log-level critical"]
    command += ["--allowed-hosts", f"{LOOPBACK}:{port},localhost:{port}"]
    environment = {
        "MLFLOW_BACKEND_STORE_URI": store.uri,  # not an argument, which other users could read
        "MLFLOW_REGISTRY_STORE_URI": store.uri,  # one in the environment would be migrated
        "PYTHONWARNINGS": "ignore",
        "MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false",
    }
    os.execve(sys.executable, command, os.environ | environment)
