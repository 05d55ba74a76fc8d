import os
import signal
import subprocess
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path

from . import __doc__ as usage
from .slurm import one_node_slurm
from .tracking import TrackingServer

if "--" not in sys.argv[:-1]:
    sys.exit(usage)
wanted, command = sys.argv[1 : sys.argv.index("--")], sys.argv[sys.argv.index("--") + 1 :]
with ExitStack() as running:
    environment = dict(os.environ)
    if "tracking" in wanted:
        environment["MLFLOW_TRACKING_URI"] = running.enter_context(TrackingServer()).uri
    if "slurm" in wanted:
        folder = Path(running.enter_context(tempfile.TemporaryDirectory()))
        environment["SLURM_CONF"] = str(running.enter_context(one_node_slurm(folder)))
    process = subprocess.Popen(command, env=environment)
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the command, which needs them up
    sys.exit(process.wait())
