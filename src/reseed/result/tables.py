"""A study as tidy tables."""

import re
from collections.abc import Callable
from functools import wraps
from typing import Any

import numpy as np
import pandas as pd

from reseed.result.configuration import MAP_MEASURES, Configuration
from reseed.result.estimate import Estimate
from reseed.result.study import StudyResult

COHERENT = 0.7  # the share of a territory that must be in one piece
IDENTITY = "experiment data method config prototypes"

Table = Callable[[StudyResult], pd.DataFrame]


def with_columns(names: str) -> Callable[[Table], Table]:
    """For a table that can lack rows. `mean:x` stands for x_mean and x_std."""

    def decorate(table: Table) -> Table:
        @wraps(table)
        def whole(study: StudyResult) -> pd.DataFrame:
            columns = re.sub(r"mean:(\w+)", r"\1_mean \1_std", names).split()
            return found if len(found := table(study)) else pd.DataFrame(columns=columns)

        return whole

    return decorate


def identify(study: StudyResult, configuration: Configuration) -> dict[str, Any]:
    """The columns with which every table of configurations begins."""
    sweep = {"sweep": configuration.sweep} if configuration.sweep else {}
    return {
        "experiment": configuration.experiment,
        **sweep,
        "data": study.title,
        "method": configuration.method,
        "config": configuration.config,
        "prototypes": configuration.prototypes,
    }


def spread(name: str, values: np.ndarray) -> dict[str, float]:
    """The mean and sample standard deviation of the values that are not NaN."""
    values = values[~np.isnan(values)]
    return {
        f"{name}_mean": values.mean() if len(values) else np.nan,
        f"{name}_std": values.std(ddof=1) if len(values) > 1 else np.nan,
    }


def joined(frames: list[pd.DataFrame]) -> pd.DataFrame:
    filled = [frame for frame in frames if len(frame)] or frames[:1] or [pd.DataFrame()]
    return pd.concat(filled, ignore_index=True)


def bounds(name: str, estimate: Estimate) -> dict[str, float]:
    return dict(zip((f"{name}_low", f"{name}_high"), estimate.interval, strict=True))


def status(configuration: Configuration) -> str:
    """Why a configuration has no stability figure; empty if it has one."""
    if configuration.degenerate.all():
        return "degenerate"
    if configuration.deterministic:
        return "deterministic"
    return "one run" if configuration.pairs.n_runs == 1 else ""


def maps_of(study: StudyResult) -> list[Configuration]:
    return [c for c in study.configurations if c.is_map]


def timed(study: StudyResult) -> list[Configuration]:
    """All but the imported ones."""
    return [c for c in study.configurations if "fit_seconds" in c.metrics]


def stability(study: StudyResult) -> pd.DataFrame:
    """A row per configuration, in the study's order."""
    return pd.DataFrame(
        identify(study, c)
        | {"runs": len(c.runs)}
        | spread("nmi", c.scores("nmi"))
        | spread("ari", c.scores("ari"))
        | spread("label_nmi", c.scores("label_nmi"))
        | spread("label_ari", c.scores("label_ari"))
        | spread("clusters", c.metric("clusters"))
        | {
            "noise_share": c.noise_share,
            "pairs": len(c.scores("nmi")),
            "degenerate_runs": int(c.degenerate.sum()),
            "status": status(c),
        }
        | bounds("nmi", c.estimates["nmi"])
        | bounds("ari", c.estimates["ari"])
        for c in study.configurations
    )


def coverage(study: StudyResult) -> pd.DataFrame:
    """A row per configuration and class. Without labels it has no rows."""
    frames = []
    for c in study.configurations:
        own, (low, high) = c.recovery, c.recovery.intervals.T
        capture, purity = pd.DataFrame(own.capture), pd.DataFrame(own.purity)  # which skip NaN
        columns = {"class": pd.Series(study.data.classes, dtype=object)}
        columns |= {"size": study.data.class_sizes, "capture": capture.mean()}
        columns |= {"purity": purity.mean(), "coverage": own.coverage}
        columns |= {"capture_std": capture.std(), "purity_std": purity.std()}
        columns |= {"rare": np.isin(range(len(low)), study.rare), "runs": len(c.runs)}
        columns |= {"runs_dominant": (own.capture > 0).sum(axis=0), "noise_share": c.noise_share}
        columns |= {"coverage_low": low, "coverage_high": high}
        columns |= {"chance": own.chance, "held_out": own.held_out}
        frames.append(pd.DataFrame(identify(study, c) | columns).iloc[study.data.by_size])
    return joined(frames)


@with_columns("data class size share rare")
def classes(study: StudyResult) -> pd.DataFrame:
    """A row per class, largest first."""
    sizes = study.data.class_sizes
    return pd.DataFrame(
        {"data": study.title, "class": study.data.classes[i], "size": sizes[i]}
        | {"share": sizes[i] / sizes.sum(), "rare": i in study.rare}
        for i in study.data.by_size
    )


@with_columns(
    f"{IDENTITY} runs mean:seconds seconds_median relative total_seconds geometry_seconds"
)
def cost(study: StudyResult) -> pd.DataFrame:
    """Seconds to train and assign. The median is spared the first run's loading of kernels."""
    seconds = {c: c.metric("fit_seconds") for c in timed(study)}
    fastest = min(map(np.median, seconds.values()), default=1)
    return pd.DataFrame(
        identify(study, c)
        | {"runs": len(times)}
        | spread("seconds", times)
        | {"seconds_median": np.median(times), "relative": np.median(times) / fastest}
        | {"total_seconds": times.sum(), "geometry_seconds": c.metric("geometry_seconds").sum()}
        for c, times in seconds.items()
    )


@with_columns(f"{IDENTITY} mean:{' mean:'.join(MAP_MEASURES)}")
def map_quality(study: StudyResult) -> pd.DataFrame:
    """A row per configuration of a map."""
    return pd.DataFrame(
        identify(study, c)
        | {
            key: value
            for name in MAP_MEASURES
            for key, value in spread(name, c.metric(name)).items()
        }
        for c in maps_of(study)
    )


@with_columns(
    f"{IDENTITY} class size runs runs_with_territory mean:coherence mean:aspect_ratio runs_coherent"
)
def territories(study: StudyResult) -> pd.DataFrame:
    """A row per map and class. Means are over the runs in which the class has a territory."""
    return pd.DataFrame(
        identify(study, c)
        | {"class": study.data.classes[i], "size": study.data.class_sizes[i], "runs": len(c.runs)}
        | {"runs_with_territory": int((~np.isnan(c.recovery.coherence[:, i])).sum())}
        | spread("coherence", c.recovery.coherence[:, i])
        | spread("aspect_ratio", c.recovery.aspect_ratio[:, i])
        | {"runs_coherent": int((c.recovery.coherence[:, i] >= COHERENT).sum())}
        for c in maps_of(study)
        for i in study.data.by_size
    )


def pairs(study: StudyResult) -> pd.DataFrame:
    """A row per pair of non-degenerate runs of a configuration."""
    frames = []
    for c in study.configurations:
        seeds = np.array([run.identity.seed for run in c.runs])[~c.degenerate]
        a, b = c.pairs.runs.T
        scores = {"seed_a": seeds[a], "seed_b": seeds[b], "nmi": c.scores("nmi")}
        frames.append(pd.DataFrame(identify(study, c) | scores | {"ari": c.scores("ari")}))
    return joined(frames)
