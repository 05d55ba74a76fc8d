"""Runs, and what they need to be understood, in MLflow. Nothing else imports MLflow."""

import os

# MLflow reads these as it is imported. Left alone, it reports usage and fetches a catalogue.
os.environ.update(MLFLOW_DISABLE_TELEMETRY="true", MLFLOW_MODEL_CATALOG_URI="")
os.environ.setdefault("MLFLOW_DISABLE_AGENT_HINT", "1")
os.environ.setdefault("MLFLOW_LOGGING_LEVEL", "WARNING")
os.environ.setdefault("MLFLOW_SUPPRESS_PRINTING_URL_TO_STDOUT", "true")
os.environ.setdefault("MLFLOW_ENABLE_ARTIFACTS_PROGRESS_BAR", "false")
os.environ.setdefault("MLFLOW_HTTP_REQUEST_MAX_RETRIES", "4")  # half a minute, not four

from reseed.tracking.experiment import Experiment
from reseed.tracking.store import Store

__all__ = ["Experiment", "Store"]
