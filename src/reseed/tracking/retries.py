"""Outlasting a tracking server's restart.

MLflow repeats a request that could not be sent. It gives up on an answer that breaks off, and on
any request that creates something. Every call of reseed's is safe to repeat: at worst it leaves
an empty run, which counts for nothing and which the next sweep closes.
"""

import time
from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar, cast

from mlflow.environment_variables import (
    MLFLOW_HTTP_REQUEST_BACKOFF_FACTOR,
    MLFLOW_HTTP_REQUEST_MAX_RETRIES,
)
from mlflow.exceptions import InvalidUrlException, MlflowException
from requests import RequestException

Result = TypeVar("Result")
Client = TypeVar("Client")


def patiently(call: Callable[..., Result], *arguments: Any, **options: Any) -> Result:
    """Repeats a call for as long as MLflow's own retries last, so that those are not doubled."""
    doublings = 2 ** MLFLOW_HTTP_REQUEST_MAX_RETRIES.get() - 2
    deadline, pause = time.monotonic() + MLFLOW_HTTP_REQUEST_BACKOFF_FACTOR.get() * doublings, 0.05
    while True:
        try:
            return call(*arguments, **options)
        except (MlflowException, RequestException) as error:
            if not _may_pass(error) or time.monotonic() > deadline:
                raise
        time.sleep(pause)
        pause = min(2 * pause, 5)


def patient(client: Client, tracking_uri: str) -> Client:
    """`client`, with each call made patiently if it goes to a server."""
    return cast(Client, _Patient(client)) if tracking_uri.startswith("http") else client


class _Patient:
    def __init__(self, client: object) -> None:
        self._client = client

    def __getattr__(self, name: str) -> Callable[..., Any]:
        return partial(patiently, getattr(self._client, name))


def _may_pass(error: MlflowException | RequestException) -> bool:
    if isinstance(error, MlflowException):  # which counts a broken connection as a server error
        return error.get_http_status_code() >= 500 and not isinstance(error, InvalidUrlException)
    return error.response is None or error.response.status_code >= 500
