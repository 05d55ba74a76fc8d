"""Each cluster held against each covariate. One that follows a covariate may be an artefact."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from reseed import metrics
from reseed.records import MISSING_SHARE, TOTAL_COUNTS, Covariate, DataRecord
from reseed.result.choices import uncorrected
from reseed.result.study import StudyResult
from reseed.result.tables import joined, with_columns

FALSE_FLAGS = 0.05  # the chance of any, among all the clusters and covariates
LEAST_SHARE, LEAST_EXCESS = 0.8, 0.75  # of one level; and of the way from its chance share to all
LEAST_MARGIN = 0.1  # over chance: every cluster is nearly all of a batch that holds nearly all
FAR_AUC, CLEAR_AUC = 0.9, 0.75
SHALLOW, FAR_SHALLOWER = 1.5, 4  # times the counts that others have
MORE_MISSING = 0.05
CONFOUNDED = 0.9


class Flag(NamedTuple):
    cluster: int
    covariate: Covariate
    level: str  # of a category, or else "low" or "high"

    @property
    def text(self) -> str:
        name = self.covariate.name
        return f"{name}={self.level}" if self.covariate.levels else f"{self.level} {name}"


def against_covariates(data: DataRecord, partition: np.ndarray) -> pd.DataFrame:
    """A row per covariate and cluster."""
    sizes = np.bincount(partition[partition >= 0])
    n_tests = np.count_nonzero(sizes) * len(data.covariates)
    frames = []
    for covariate in (
        data.covariates if np.count_nonzero(sizes) > 1 or (partition < 0).any() else ()
    ):
        figures = (_by_level if covariate.levels else _by_value)(covariate, partition)
        figures["p_value"] = np.minimum(figures["p_value"] * n_tests, 1)
        figures["flagged"] &= figures["p_value"] < FALSE_FLAGS
        own = {"covariate": covariate.name, "cluster": range(len(sizes)), "size": sizes}
        frames.append(pd.DataFrame(own | figures)[sizes > 0])
    return joined(frames)


def flags(data: DataRecord, partition: np.ndarray) -> list[Flag]:
    if (table := against_covariates(data, partition)).empty:
        return []
    by_name = {covariate.name: covariate for covariate in data.covariates}
    flagged = table.loc[table["flagged"], ["cluster", "covariate", "level"]].to_numpy()
    return [Flag(cluster, by_name[name], level) for cluster, name, level in flagged]


def flag_texts(data: DataRecord, partition: np.ndarray) -> np.ndarray:
    """For each cluster, and empty if it follows nothing."""
    texts = np.full(partition.max() + 1, "", object)
    for flag in flags(data, partition):
        texts[flag.cluster] += "; " * bool(texts[flag.cluster]) + flag.text
    return texts


def confounded_with_labels(data: DataRecord) -> Iterator[Covariate]:
    """Those from which the labels can be told. Each mouse has one genotype, so a group is none."""
    for own in data.covariates if data.labels is not None else ():
        assert data.labels is not None
        is_category = own.levels and (
            not own.is_group or own.name == data.preprocessing.get("batch")
        )
        if is_category and metrics.predictability(data.labels, own.codes) >= CONFOUNDED:
            yield own


@with_columns(
    "data configuration covariate cluster size level measure value chance p_value flagged "
    "levels_spanned median median_of_all"
)
def covariates(study: StudyResult) -> pd.DataFrame:
    """A row per covariate and cluster, of the configurations that are described one by one."""
    frames = []
    for c in study.focus:
        if len(frame := against_covariates(study.data, c.partition)):
            frame["cluster"] = c.cluster_names[frame["cluster"]]
            frames.append(
                pd.DataFrame({"data": study.title, "configuration": c.title} | dict(frame))
            )
    return joined(frames)


@with_columns("data configuration batch corrected clusters one_batch batch_ari label_ari")
def correction(study: StudyResult) -> pd.DataFrame:
    """A row for the clustering that was corrected for batches, and one for the same without."""
    c = next(iter(study.focus), study.answer and study.answer.configuration)
    if not c or not (batch := c.data.batch) or not (before := uncorrected(study, c)):
        return pd.DataFrame()
    labels = study.data.labels
    return pd.DataFrame(
        {"data": study.title, "configuration": c.title, "batch": batch.name, "corrected": own is c}
        | {"clusters": metrics.count_clusters(own.partition)}
        | {"one_batch": sum(f.covariate.name == batch.name for f in flags(c.data, own.partition))}
        | {"batch_ari": metrics.agreement(batch.codes, own.partition).ari}
        | {"label_ari": np.nan if labels is None else metrics.agreement(labels, own.partition).ari}
        for own in (c, before)
    )


def _by_level(covariate: Covariate, partition: np.ndarray) -> dict[str, np.ndarray]:
    level, share, chance, p_value, spanned = metrics.enrichment(partition, covariate.codes)
    excess = np.maximum(LEAST_EXCESS * (1 - chance), LEAST_MARGIN)
    known, sizes = (
        np.bincount(partition[own & (partition >= 0)], minlength=len(level))
        for own in (covariate.codes >= 0, True)
    )
    is_one_level = (share >= LEAST_SHARE) & (share - chance >= excess) & (2 * known >= sizes)
    nothing = np.full(len(level), np.nan)
    return {
        "level": np.array([*covariate.levels, ""], object)[level],
        "measure": np.full(len(level), "share"),
        "value": share,
        "chance": chance,
        "p_value": p_value,
        "flagged": is_one_level,
        "levels_spanned": spanned.astype(float),
        "median": nothing,
        "median_of_all": nothing,
    }


def _by_value(covariate: Covariate, partition: np.ndarray) -> dict[str, np.ndarray]:
    values = covariate.values.astype(float)
    auc, p_value, median = metrics.separation(partition, values)
    usual, high = np.nanquantile(values, [0.5, 0.75])
    if covariate.name == TOTAL_COUNTS:  # a deep cluster is a type of large cells as often as not
        others = _medians_of_others(values, partition, auc <= 1 - FAR_AUC)
        # If several clusters are shallow, none is below nearly all other samples.
        stands_out = (SHALLOW * median <= others) | (auc <= 1 - CLEAR_AUC) & (
            FAR_SHALLOWER * median <= high
        )
    elif covariate.name == MISSING_SHARE:
        stands_out = (
            median >= _medians_of_others(values, partition, auc >= CLEAR_AUC) + MORE_MISSING
        )
    else:
        stands_out = np.maximum(auc, 1 - auc) >= FAR_AUC
    return {
        "level": np.where(auc < 0.5, "low", "high"),
        "measure": np.full(len(auc), "AUC"),
        "value": auc,
        "chance": np.full(len(auc), 0.5),
        "p_value": p_value,
        "flagged": stands_out,
        "levels_spanned": np.full(len(auc), np.nan),
        "median": median,
        "median_of_all": np.full(len(auc), usual),
    }


def _medians_of_others(values: np.ndarray, partition: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    """For the wanted clusters, and NaN for the rest."""
    medians = np.full(len(wanted), np.nan)
    medians[wanted] = [np.nanmedian(values[partition != own]) for own in np.flatnonzero(wanted)]
    return medians
