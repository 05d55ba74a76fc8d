"""Consensus clustering as tidy tables."""

import numpy as np
import pandas as pd

from reseed.result.study import StudyResult
from reseed.result.tables import IDENTITY, identify, joined, with_columns


@with_columns(
    f"{IDENTITY} configuration k smallest_cluster area delta_area pac null_pac stability p "
    "beats_null best"
)
def subtypes(study: StudyResult) -> pd.DataFrame:
    """A row for each method and k."""
    if not (found := study.subtypes):
        return pd.DataFrame()
    return pd.DataFrame(
        identify(study, own.configuration)
        | {"configuration": own.configuration.title, "k": own.k}
        | {"smallest_cluster": float(own.observed.smallest)}
        | {name: float(getattr(own.observed, name)) for name in ("area", "delta_area", "pac")}
        | {"null_pac": np.median(own.null.pac) if own.null else np.nan}
        | {"stability": own.stability, "p": own.p}
        | {"beats_null": own.beats_null, "best": own is found.best}
        for own in found.levels
    )


@with_columns("data configuration k id cluster consistency")
def subtype_samples(study: StudyResult) -> pd.DataFrame:
    """Each sample's cluster for each method and k, as `export` gives it."""
    frames = [
        pd.DataFrame(
            {"data": study.title, "configuration": c.title, "k": own.k, "id": study.data.ids}
            | {"cluster": pd.arrays.IntegerArray(np.array(c.partition), c.partition < 0)}
            | {"consistency": c.trust.consistency.round(4)}
        )
        for own in (study.subtypes.levels if study.subtypes else ())
        if (c := own.configuration).trust
    ]
    return joined(frames)
