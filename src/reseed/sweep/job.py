"""One fit, as a composed config describes it."""

import inspect
import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pkgutil import resolve_name
from typing import Any

import numpy as np
from hydra.errors import InstantiationException
from hydra.utils import instantiate
from omegaconf import DictConfig, OmegaConf

from reseed.cache import digest
from reseed.data import Dataset
from reseed.errors import ReseedError
from reseed.geometry import Draw
from reseed.geometry.device import require_device_name
from reseed.methods.base import Clusterer
from reseed.methods.foreign import as_clusterer
from reseed.methods.settings import MAX_SEED, require_count, require_positive
from reseed.records import RunIdentity
from reseed.sweep import objects
from reseed.sweep.arguments import BASE
from reseed.sweep.time_limits import MOST_MINUTES
from reseed.sweep.versions import is_reseeds, versions

ANY_SEED = 7_305_162_948_071  # stands for each seed in turn
SEEDS = ("random_state", objects.INNER_SEED)
SUBSAMPLING = ("subsample", "subsample_features")
KEY_IN_INTERPOLATION = re.compile(r"\$\{(\w+)\}")


@dataclass(frozen=True)
class Job:
    method: str
    config: str  # the main setting, and any other that is not at its default
    settings: dict[str, Any]  # the method's own, without the seed
    seed: int | None  # None if the method takes none
    scattered: bool
    draw: Draw | None  # None if it takes all the data
    estimator: dict[str, Any]
    data: dict[str, Any]
    name: str | None
    device: str
    max_fit_minutes: float | None
    keys: dict[str, str]  # that fill the estimator's arguments, by the arguments' names
    versions: dict[str, str]
    representation: str = ""  # these three are known once the data has been read
    source: dict[str, Any] | None = None
    grouping: str = ""  # a digest of the groups, if its subsample takes them whole

    @classmethod
    def for_seeds(cls, method: str, config: DictConfig, seeds: list[Any]) -> Iterator["Job"]:
        """The config is resolved only once, since that takes as long as a small fit."""
        raw = to_dict(config, resolve=False)
        values = to_dict(OmegaConf.create(raw | {"seed": ANY_SEED}), resolve=True)
        _check_shared_keys(values)
        samples, features = (values[key] for key in SUBSAMPLING)
        subsampling = {key: values[key] for key in SUBSAMPLING if values[key] < 1}
        seeded = bool(subsampling) or "seed" in keys_read(raw)
        scattered = seeded and values["scatter_seeds"]
        title, settings = _described(raw, values)
        estimator = json.dumps(_canonical(values["estimator"]))
        keys = {argument: key for argument, key, _ in _arguments(raw["estimator"])}
        own_versions = versions(values["estimator"])
        for seed in seeds:
            require_count("seed", seed, MAX_SEED, least=0)
            own = int(np.random.SeedSequence(seed).generate_state(1)[0]) if scattered else seed
            yield cls(
                method=method,
                config=title,
                settings=settings | subsampling,
                seed=own if seeded else None,
                scattered=scattered,
                draw=Draw(samples, features, own) if subsampling else None,
                estimator=json.loads(estimator.replace(str(ANY_SEED), str(own))),
                data=values["data"],
                name=None if values["name"] is None else str(values["name"]),
                device=values["device"],
                max_fit_minutes=values["max_fit_minutes"],
                keys=keys,
                versions=own_versions,
            )

    @classmethod
    def from_json(cls, fields: dict[str, Any]) -> "Job":
        draw = fields.pop("draw")
        return cls(**fields, draw=draw and Draw(*draw))

    def build(self) -> Clusterer:
        try:
            return as_clusterer(instantiate(objects.restored(self.estimator), _convert_="all"))
        except InstantiationException as error:
            raise ReseedError(f"Cannot make method={self.method}: {error.__cause__}.") from None

    def experiment(self, dataset: Dataset) -> str:
        return self.name or dataset.name

    @property
    def group(self) -> str | None:
        """As one word of a title."""
        return re.sub(r"\s+", "_", str(self.data["group"])) if self.grouping else None

    @property
    def identity(self) -> RunIdentity:
        unseeded = {k: v for k, v in self.estimator.items() if k not in SEEDS}
        family = digest(self.representation, self.method, unseeded, self.scattered)
        family = digest(family, self.versions) if self.versions else family
        subsampling = " ".join(f"{k}={v}" for k, v in self.settings.items() if k in SUBSAMPLING)
        setup = digest(family, subsampling) if subsampling else family
        if self.grouping:
            setup, subsampling = digest(setup, self.grouping), f"{subsampling} group={self.group}"
        return RunIdentity(
            digest(setup, self.seed),
            setup,
            self.representation,
            self.method,
            f"{self.config} {subsampling}".strip(),
            self.seed,
            self.scattered,
            subsampling,
            family if subsampling else None,
        )


def to_dict(config: DictConfig, *, resolve: bool) -> dict[str, Any]:
    container = OmegaConf.to_container(config, resolve=resolve)
    assert isinstance(container, dict)
    return {str(key): value for key, value in container.items()}


def keys_read(raw: dict[str, Any], start: str = "estimator") -> set[str]:
    """The top-level keys on which the estimator depends, directly or through other keys."""
    direct = set(KEY_IN_INTERPOLATION.findall(str(raw.get(start))))
    return direct.union(*(keys_read(raw, key) for key in direct))


def arguments_of(target: str) -> Mapping[str, inspect.Parameter]:
    try:
        return inspect.signature(resolve_name(target)).parameters
    except (ImportError, AttributeError, ValueError, TypeError) as error:
        raise ReseedError(
            f"Cannot load {target} ({error}). Check the name, and install its "
            "package where reseed is."
        ) from None


def _check_shared_keys(values: dict[str, Any]) -> None:
    for key in SUBSAMPLING:
        require_positive(key, values[key], 1)
    require_device_name(values["device"])
    if values["max_fit_minutes"] is not None:
        require_positive("max_fit_minutes", values["max_fit_minutes"], MOST_MINUTES)
    if not isinstance(values["scatter_seeds"], bool):
        raise ReseedError(f"scatter_seeds={values['scatter_seeds']} must be true or false.")


def _described(raw: dict[str, Any], values: dict[str, Any]) -> tuple[str, dict[str, Any]]:
    """The `config` and the `settings` of a job."""
    defaults = {key: default for _, key, default in _arguments(raw["estimator"]) if key != "seed"}
    settings = {key: _canonical(values[key]) for key in defaults}
    shown = [k for i, k in enumerate(settings) if i == 0 or settings[k] != defaults[k]]
    if values.get(BASE):
        settings = {BASE: values[BASE]} | settings
        shown = [BASE, *(key for key in shown if settings[key] is not None)]
    typed = {k: str(v).lower() if isinstance(v, bool) else v for k, v in settings.items()}
    return " ".join(f"{key}={objects.shown_value(typed[key])}" for key in shown), settings


def _canonical(value: Any) -> Any:
    """One spelling of each value, so that tol=0.0 finds the runs of tol=0, and 3x3 those of 3."""
    if isinstance(value, dict):
        if "_target_" in value and not is_reseeds(value["_target_"]):
            return value  # to another library, 1.0 may be a share where 1 is a count
        return {key: _canonical(item) for key, item in value.items()}
    if isinstance(value, str) and (square := re.fullmatch(r"(\d+)x\1", value)):
        return int(square[1])
    return int(value) if isinstance(value, float) and value.is_integer() else value


def _arguments(node: dict[str, Any]) -> Iterator[tuple[str, str, Any]]:
    """Each of an estimator's arguments that a key fills, that key, and the argument's default."""
    parameters = arguments_of(node["_target_"])
    for argument, value in node.items():
        if isinstance(value, dict) and "_target_" in value:
            yield from _arguments(value)
        elif reference := KEY_IN_INTERPOLATION.fullmatch(str(value)):
            yield argument, reference[1], getattr(parameters.get(argument), "default", None)
