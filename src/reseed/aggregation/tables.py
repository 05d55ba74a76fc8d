"""The two main tables: how reproducible each configuration is, and which classes it recovers."""

from typing import Any

import numpy as np
import pandas as pd

from reseed.aggregation.configuration import Configuration
from reseed.aggregation.study import Study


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
        | spread("nmi", c.pairwise("nmi"))
        | spread("ari", c.pairwise("ari"))
        | spread("label_nmi", c.metric("label_nmi")[c.sound])
        | spread("label_ari", c.metric("label_ari")[c.sound])
        | spread("clusters", c.metric("clusters"))
        | {
            "noise_share": c.metric("noise_share").mean(),
            "pairs": len(c.pairwise("nmi")),
            "degenerate_runs": int((~c.sound).sum()),
            "status": status(c),
        }
        for c in study.configurations
    )


def coverage(study: Study) -> pd.DataFrame:
    """A row per configuration and class. Without labels it has no rows."""
    columns = ["class", "size", "capture", "purity", "coverage", "capture_std", "purity_std"]
    columns += ["rare", "runs", "runs_dominant", "noise_share"]
    rows = []
    for c in study.configurations:
        shared = identify(study, c) | {"noise_share": c.metric("noise_share").mean()}
        for index in study.by_size:
            capture = spread("capture", c.capture[:, index])
            purity = spread("purity", c.purity[:, index])
            rows.append(
                shared
                | capture
                | purity
                | {
                    "class": study.data.classes[index],
                    "size": study.class_sizes[index],
                    "capture": capture["capture_mean"],
                    "purity": purity["purity_mean"],
                    "coverage": c.coverage[index],
                    "rare": index in study.rare,
                    "runs": len(c.runs),
                    "runs_dominant": int((c.capture[:, index] > 0).sum()),
                }
            )
    return pd.DataFrame(rows, columns=[*identify(study, study.configurations[0]), *columns])
