"""Single clusters, groups and samples, as tidy tables."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from reseed import metrics
from reseed.metrics import DISSOLVED, STABLE
from reseed.outputs import ClusterNames, Map
from reseed.result import choices, confounding
from reseed.result.configuration import Configuration, Trust
from reseed.result.study import RareGroup, Scores, StudyResult
from reseed.result.tables import IDENTITY, identify, joined, with_columns

Legend = Mapping[str, list[Any]]  # columns of a table of samples, with a value for each cluster

SAMPLE_COLUMNS = {"consistency": float, "consensus": "Int64", "cluster_jaccard": float}
SAMPLE_COLUMNS |= {"rare_group": "Int64", "row": "Int64", "column": "Int64", "territory": "string"}
SAMPLE_COLUMNS |= {"flag": "string", "choices_jaccard": float}
RARE_COLUMNS = ["data", "group", "size", "share", "jaccard", "found_by", "configuration", "cluster"]


def samples(study: StudyResult, c: Configuration) -> pd.DataFrame:
    """A row per sample. A column that does not apply is empty."""
    key, ids = legend(study, c), study.data.ids
    groups = rare_group_of_samples(study.groups, len(ids))
    columns = {"id": ids, "cluster": None}
    columns |= {
        name: pd.Series(index=range(len(ids)), dtype=t) for name, t in SAMPLE_COLUMNS.items()
    }
    columns |= spell_out(key, c.partition)
    columns["rare_group"] = pd.array([*(own.number for own in study.groups), None], "Int64")[groups]
    if own := c.trust:
        columns["consistency"] = own.consistency.round(4)
        columns["consensus"] = spell_out(key, own.consensus)["cluster"]
        columns["cluster_jaccard"] = np.append(own.jaccard, [np.nan] * 2)[c.partition].round(4)
    texts = confounding.flag_texts(study.data, c.partition)
    columns["flag"] = pd.array([*(text or None for text in texts), None, None], "string")[
        c.partition
    ]
    if found := choices.choices_for(study, c):
        least = choices.least_jaccards(found)
        columns["choices_jaccard"] = np.append(least, [np.nan] * 2)[c.partition].round(4)
    table = pd.DataFrame(columns)
    # pandas aligns by index, so mere row numbers would give a sorted frame other rows' clusters.
    if (index := study.data.source.get("index")) is not None:
        return table.set_axis(index.copy())
    kind = study.data.source.get("index_type")
    return table.set_axis(ids.astype(kind)) if kind else table


def legend(study: StudyResult, c: Configuration) -> Legend:
    if own := c.typical.output(Map):
        names, (row, column) = territory_names(study, c), own.grid.positions.T.tolist()
        territory = [names[owner] if owner >= 0 else None for owner in c.territories]
        return {"cluster": [*range(len(row))], "row": row, "column": column, "territory": territory}
    if c.typical.output(ClusterNames):
        return {"cluster": c.cluster_names.tolist()}
    return {"cluster": [*range(max(c.prototypes, len(c.cluster_names)))]}


def spell_out(key: Legend, clusters: np.ndarray) -> dict[str, Any]:
    """Noise is cluster -1, and has no other value. A sample that no run saw has none at all."""
    noise = {"cluster": type(key["cluster"][0])(-1)}
    return {name: pd.array([*key[name], None, noise.get(name)])[clusters] for name in key}


def territory_names(scores: Scores, c: Configuration) -> Sequence[str]:
    return scores.data.classes or [str(basin) for basin in range(c.territories.max() + 1)]


def rare_group_of_samples(groups: Sequence[RareGroup], n_samples: int) -> np.ndarray:
    """An index into the groups, or -1."""
    found = np.full(n_samples, -1)
    for index, group in reversed([*enumerate(groups)]):
        found[group.samples] = index
    return found


def ladders(study: StudyResult) -> dict[str, list[Configuration]]:
    """Each series that was run at several capacities, by rising capacity."""
    series = defaultdict(list)
    for c in sorted(study.distinct, key=lambda c: c.prototypes):
        series[c.series].append(c)
    return {name: own for name, own in series.items() if own[0].prototypes < own[-1].prototypes}


def pac(own: Trust) -> float:
    return metrics.ambiguous_share(metrics.co_association(own.votes))


@with_columns(
    f"{IDENTITY} configuration judged_against clusters stable dissolved share_in_stable "
    "consistency pac"
)
def trust(study: StudyResult) -> pd.DataFrame:
    """A row per configuration that has other runs to be judged against."""
    return pd.DataFrame(
        identify(study, c)
        | {"configuration": c.title, "judged_against": own.against}
        | {"clusters": np.count_nonzero(own.sizes)}
        | {"stable": (own.jaccard >= STABLE).sum(), "dissolved": (own.jaccard < DISSOLVED).sum()}
        | {"share_in_stable": own.sizes[own.jaccard >= STABLE].sum() / len(own.partition)}
        | {"consistency": pd.Series(own.consistency).mean(), "pac": pac(own)}
        for c in study.configurations
        if (own := c.trust)
    )


@with_columns(f"{IDENTITY} configuration cluster size jaccard recovered consistency class purity")
def clusters(study: StudyResult) -> pd.DataFrame:
    """A row per cluster of those configurations' typical runs, largest first."""
    frames = []
    for c in study.configurations:
        if own := c.trust:
            columns = {"configuration": c.title, "cluster": c.cluster_names[: len(own.sizes)]}
            columns |= {"size": own.sizes, "jaccard": own.jaccard, "recovered": own.recovered}
            columns |= {"consistency": own.mean_consistency} | _dominant(study, own.partition)
            frame = pd.DataFrame(identify(study, c) | columns)
            frames.append(frame[own.sizes > 0].sort_values("size", ascending=False, kind="stable"))
    return joined(frames)


def rare_groups(study: StudyResult) -> pd.DataFrame:
    """A row per candidate rare group, the best confirmed first."""
    rows, units = [], study.data.units
    for group in study.groups:
        alone = np.full(len(study.data.ids), metrics.NOISE)
        alone[group.samples] = 0
        rows.append(
            {"data": study.title, "group": group.number, "size": len(group.samples)}
            | {"share": len(group.samples) / len(alone), "jaccard": group.jaccard}
            | {"found_by": len(group.found_by), "configuration": group.configuration.title}
            | {"cluster": group.configuration.cluster_names[group.cluster]}
            | {name: values[0] for name, values in _dominant(study, alone).items()}
            | {"groups_spanned": None if units is None else len(np.unique(units[group.samples]))}
            | {"flag": confounding.flag_texts(study.data, alone)[0]}
        )
    return pd.DataFrame(rows, columns=[*RARE_COLUMNS, "class", "purity", "groups_spanned", "flag"])


@with_columns("data group id")
def rare_group_samples(study: StudyResult) -> pd.DataFrame:
    """A row per sample of each candidate rare group."""
    return pd.DataFrame(
        {"data": study.title, "group": group.number, "id": name}
        for group in study.groups
        for name in study.data.ids[group.samples].tolist()
    )


@with_columns("data coarse fine parent child samples")
def tree(study: StudyResult) -> pd.DataFrame:
    """A row per pair of clusters that share samples, at one capacity and the next."""
    frames = []
    for ladder in ladders(study).values():
        for coarse, fine in pairwise(ladder):
            parent, child, shared = metrics.overlaps(coarse.partition, fine.partition).T
            columns = {"data": study.title, "coarse": coarse.title, "fine": fine.title}
            names = {"parent": coarse.cluster_names[parent], "child": fine.cluster_names[child]}
            frames.append(pd.DataFrame(columns | names | {"samples": shared}))
    return joined(frames)


@with_columns("data split clusters_a clusters_b samples_a samples_b recurrence apart")
def splits(study: StudyResult) -> pd.DataFrame:
    """A row per split of the answer's tree, broadest first. Fine ones lie within one cluster."""
    if not (own := study.answer and study.answer.tree):
        return pd.DataFrame()
    sizes, under, rows = np.bincount(own.leaves), own.leaves_under, []
    for number, split in enumerate(reversed(range(len(own.splits))), 1):
        sides = dict(zip("ab", (under[node] for node in own.splits[split]), strict=True))
        rows.append(
            {"data": study.title, "split": number}
            | {
                f"clusters_{s}": " ".join(map(str, np.unique(own.clusters[sides[s]])))
                for s in sides
            }
            | {f"samples_{side}": sizes[leaves].sum() for side, leaves in sides.items()}
            | {"recurrence": own.split_recurrences[split], "apart": own.splits_apart[split]}
        )
    return pd.DataFrame(rows)


def markers(study: StudyResult) -> pd.DataFrame:
    """A row per marking feature of each group that was described."""
    rows = [
        [study.title, record.title, group["name"], group["size"], *marker.values()]
        for record in study.marked
        for group in record.groups
        for marker in group["markers"]
    ]
    return pd.DataFrame(
        rows, columns=["data", "groups", "group", "size", "feature", "effect", "auc"]
    )


@with_columns("data groups group size feature weight balanced_accuracy")
def panels(study: StudyResult) -> pd.DataFrame:
    """A row per feature of each group's panel."""
    return pd.DataFrame(
        {"data": study.title, "groups": record.title, "group": group["name"], "size": group["size"]}
        | {"feature": feature, "weight": weight, "balanced_accuracy": group["accuracy"]}
        for record in study.marked
        for group in record.groups
        for feature, weight in group["panel"]
    )


def _dominant(study: StudyResult, partition: np.ndarray) -> dict[str, Any]:
    if study.data.labels is None:
        clusters = partition.max() + 1
        return {"class": np.full(clusters, "", object), "purity": np.full(clusters, np.nan)}
    _, dominant, purity = metrics.Classes(study.data.labels).dominance(partition)
    return {"class": np.array([*study.data.classes, ""], object)[dominant], "purity": purity}
