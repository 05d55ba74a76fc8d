"""A Slurm of one node, from Debian's slurmctld, slurmd, slurm-client and munge. It needs root."""

import os
import secrets
import subprocess
from contextlib import ExitStack, contextmanager

import psutil

from .processes import LOOPBACK, kill_tree, unused_port, wait_until

CONFIGURATION = """\
ClusterName=one
SlurmctldHost=localhost({address})
SlurmctldPort={controller_port}
SlurmdPort={node_port}
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
AuthType=auth/munge
AuthInfo=socket={folder}/munge.socket
StateSaveLocation={folder}/state
SlurmdSpoolDir={folder}/spool
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SlurmdParameters=config_overrides
NodeName=localhost NodeAddr={address} CPUs={cpus} RealMemory={megabytes}
PartitionName=main Nodes=localhost Default=YES State=UP
"""


@contextmanager
def one_node_slurm(folder):
    """Yields the file that SLURM_CONF must name."""
    file, key = folder / "slurm.conf", folder / "munge.key"
    ports = {"controller_port": unused_port(), "node_port": unused_port()}
    size = {"cpus": max(os.cpu_count(), 4), "megabytes": psutil.virtual_memory().total >> 20}
    file.write_text(CONFIGURATION.format(address=LOOPBACK, folder=folder, **ports, **size))
    key.touch(0o600)
    key.write_bytes(secrets.token_bytes(64))
    environment = os.environ | {"SLURM_CONF": str(file)}

    def start(*command):
        with (folder / f"{command[0]}.log").open("w") as log:
            process = subprocess.Popen(
                command, env=environment, stdout=log, stderr=log, start_new_session=True
            )
        running.callback(kill_tree, process)
        return process

    def is_idle():
        state = subprocess.run(["sinfo", "-ho", "%t"], env=environment, capture_output=True)
        return state.stdout.strip() == b"idle"

    with ExitStack() as running:
        files = (f"--{name}-file={folder}/munge.{name}" for name in ("key", "pid", "seed"))
        munge = start(
            "munged", "--foreground", "--force", f"--socket={folder}/munge.socket", *files
        )
        wait_until((folder / "munge.socket").exists, munge)
        start("slurmctld", "-D")
        wait_until(is_idle, start("slurmd", "-D", "-N", "localhost"))
        running.callback(wait_until, is_idle)
        running.callback(subprocess.run, ["scancel", "--partition=main"], env=environment)
        yield file
