"""A method that does as it is told, for testing everything around the methods."""

import os
import signal
import time
from contextlib import suppress
from pathlib import Path

import numpy as np
from mlflow import MlflowClient

from reseed.methods.base import Clusterer


class Scripted(Clusterer):
    def __init__(self, act="split", random_state=None):
        self.act = act
        self.random_state = random_state

    def _fit(self, geometry):
        if os.environ.get("STOP_AT_SEED") == str(self.random_state):
            # In the middle of logging, the one moment at which a run is open.
            # A shell that runs the tests in the background has them ignore Ctrl-C.
            signal.signal(signal.SIGINT, signal.default_int_handler)
            stop = getattr(signal, os.environ["STOP_WITH"])
            MlflowClient.log_batch = lambda *_: signal.raise_signal(stop)
        if self.act == "divide":
            raise ZeroDivisionError("nothing to divide by")
        if self.act == "index":
            raise IndexError("no such row")
        if self.act == "dawdle":
            for _ in range(300):
                with suppress(Exception):
                    time.sleep(0.1)
        if self.act == "scribble":
            Path("scribble").touch()
        if self.act == "outlast" and not Path("warned").exists():
            Path("warned").touch()
            signal.raise_signal(signal.SIGUSR2)  # as Slurm does before a job's time limit
        n = geometry.n_samples
        split = np.random.default_rng(self.random_state).integers(3, size=n)
        self.labels_ = {"noise": np.full(n, -1), "lump": np.zeros(n, int)}.get(self.act, split)
