"""A study as tidy tables."""

from typing import Any

import numpy as np
import pandas as pd

from reseed.aggregation.configuration import Configuration
from reseed.aggregation.resampling import Estimate, coverage_intervals, mean_score
from reseed.aggregation.study import Study

COHERENT = 0.7  # the share of a territory that must be in one piece


def identify(study: Study, configuration: Configuration) -> dict[str, Any]:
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


def bounds(name: str, estimate: Estimate) -> dict[str, float]:
    return dict(zip((f"{name}_low", f"{name}_high"), estimate.interval, strict=True))


def status(configuration: Configuration) -> str:
    """Why a configuration has no stability figure; empty if it has one."""
    if not configuration.sound.any():
        return "degenerate"
    if configuration.deterministic:
        return "deterministic"
    return "one run" if configuration.sound.sum() == 1 else ""


def stability(study: Study) -> pd.DataFrame:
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
            "degenerate_runs": int((~c.sound).sum()),
            "status": status(c),
        }
        | bounds("nmi", mean_score(c, "nmi"))
        | bounds("ari", mean_score(c, "ari"))
        for c in study.configurations
    )


def coverage(study: Study) -> pd.DataFrame:
    """A row per configuration and class. Without labels it has no rows."""
    columns = ["class", "size", "capture", "purity", "coverage", "capture_std", "purity_std"]
    columns += [
        "rare",
        "runs",
        "runs_dominant",
        "noise_share",
        "coverage_low",
        "coverage_high",
        "chance",
        "held_out",
    ]
    rows = []
    for c in study.configurations:
        shared = identify(study, c) | {"noise_share": c.noise_share}
        low, high = coverage_intervals(c)
        for index in study.by_size:
            capture = spread("capture", c.capture[:, index])
            purity = spread("purity", c.purity[:, index])
            rows.append(
                shared
                | capture
                | purity
                | {"coverage_low": low[index], "coverage_high": high[index]}
                | {
                    "class": study.data.classes[index],
                    "size": study.class_sizes[index],
                    "capture": capture["capture_mean"],
                    "purity": purity["purity_mean"],
                    "coverage": c.coverage[index],
                    "chance": c.chance[index],
                    "held_out": c.held_out_coverage[index],
                    "rare": index in study.rare,
                    "runs": len(c.runs),
                    "runs_dominant": int((c.capture[:, index] > 0).sum()),
                }
            )
    return pd.DataFrame(rows, columns=[*identify(study, study.configurations[0]), *columns])


def classes(study: Study) -> pd.DataFrame:
    """A row per class, largest first."""
    sizes = study.class_sizes
    return pd.DataFrame(
        {"data": study.title, "class": study.data.classes[i], "size": sizes[i]}
        | {"share": sizes[i] / sizes.sum(), "rare": i in study.rare}
        for i in study.by_size
    )


def cost(study: Study) -> pd.DataFrame:
    """Seconds to train and assign. The median is spared the first run's loading of kernels."""
    seconds = {c: c.metric("fit_seconds") for c in study.timed}
    fastest = min(map(np.median, seconds.values()), default=1)
    return pd.DataFrame(
        identify(study, c)
        | {"runs": len(times)}
        | spread("seconds", times)
        | {"seconds_median": np.median(times), "relative": np.median(times) / fastest}
        | {"total_seconds": times.sum(), "geometry_seconds": c.metric("geometry_seconds").sum()}
        for c, times in seconds.items()
    )


def map_quality(study: Study) -> pd.DataFrame:
    """A row per configuration of a map."""
    measures = ("quantization_error", "topographic_error", "weighted_purity", "occupancy")
    return pd.DataFrame(
        identify(study, c)
        | {key: value for name in measures for key, value in spread(name, c.metric(name)).items()}
        for c in study.maps
    )


def territories(study: Study) -> pd.DataFrame:
    """A row per map and class. Means are over the runs in which the class has a territory."""
    return pd.DataFrame(
        identify(study, c)
        | {"class": study.data.classes[i], "size": study.class_sizes[i], "runs": len(c.runs)}
        | {"runs_with_territory": int((~np.isnan(c.coherence[:, i])).sum())}
        | spread("coherence", c.coherence[:, i])
        | spread("aspect_ratio", c.aspect_ratio[:, i])
        | {"runs_coherent": int((c.coherence[:, i] >= COHERENT).sum())}
        for c in study.maps
        for i in study.by_size
    )


def pairs(study: Study) -> pd.DataFrame:
    """A row per pair of sound runs of a configuration."""
    frames = []
    for c in study.configurations:
        seeds = np.array([run.identity.seed for run in c.runs])[c.sound]
        a, b = c.pairs.runs.T
        scores = {"seed_a": seeds[a], "seed_b": seeds[b], "nmi": c.scores("nmi")}
        frames.append(pd.DataFrame(identify(study, c) | scores | {"ari": c.scores("ari")}))
    return pd.concat([frame for frame in frames if len(frame)] or frames[:1])
