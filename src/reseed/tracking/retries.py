"""Outlasting a tracking server's restart.

MLflow repeats a request that could not be sent. It gives up on an answer that breaks off, and on
any request that creates something. Every call of reseed's is safe to repeat: at worst it leaves
an empty run, which counts for nothing and which the next sweep closes.
"""

from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar, cast

from mlflow.environment_variables import (
    MLFLOW_HTTP_REQUEST_BACKOFF_FACTOR,
    MLFLOW_HTTP_REQUEST_MAX_RETRIES,
)
from mlflow.exceptions import InvalidUrlException, MlflowException
from requests import RequestException
from tenacity import Retrying, retry_if_exception, stop_after_delay, wait_exponential

Client = TypeVar("Client")


def retrying() -> Retrying:
    """For as long as MLflow's own retries last, so that those are not doubled."""
    doublings = 2 ** MLFLOW_HTTP_REQUEST_MAX_RETRIES.get() - 2
    return Retrying(
        retry=retry_if_exception(_may_pass),
        wait=wait_exponential(0.05, max=5),
        stop=stop_after_delay(MLFLOW_HTTP_REQUEST_BACKOFF_FACTOR.get() * doublings),
        reraise=True,
    )


def with_retries(client: Client, tracking_uri: str) -> Client:
    """`client`, with each of its calls retried if they go to a server."""
    return cast(Client, _Retried(client)) if tracking_uri.startswith("http") else client


class _Retried:
    def __init__(self, client: object) -> None:
        self._client = client

    def __getattr__(self, name: str) -> Callable[..., Any]:
        return partial(retrying(), getattr(self._client, name))


def _may_pass(error: BaseException) -> bool:
    if isinstance(error, MlflowException):  # which counts a broken connection as a server error
        return error.get_http_status_code() >= 500 and not isinstance(error, InvalidUrlException)
    if isinstance(error, RequestException):
        return error.response is None or error.response.status_code >= 500
    return False
