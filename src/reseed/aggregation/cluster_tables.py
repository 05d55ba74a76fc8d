"""The answer, and single clusters, as tidy tables."""

from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from reseed import metrics
from reseed.aggregation.groups import ladders
from reseed.aggregation.recommendation import recommend
from reseed.aggregation.study import Study
from reseed.aggregation.tables import identify
from reseed.aggregation.trust import DISSOLVED, STABLE


def recommendation(study: Study) -> pd.DataFrame:
    """A row per purpose."""
    return pd.DataFrame(
        {"data": study.title, "purpose": advice.purpose, "answer": advice.answer}
        | {"configuration": advice.configuration and advice.configuration.title}
        | {"measure": advice.measure, "value": advice.value}
        | dict(zip(("low", "high"), advice.interval, strict=True))
        | {"reasons": " ".join(advice.reasons)}
        for advice in recommend(study)
    )


def trust(study: Study) -> pd.DataFrame:
    """A row per configuration that has other runs to be judged against."""
    return pd.DataFrame(
        identify(study, c)
        | {"configuration": c.title, "judged_against": own.against}
        | {"clusters": np.count_nonzero(own.sizes)}
        | {"stable": (own.jaccard >= STABLE).sum(), "dissolved": (own.jaccard < DISSOLVED).sum()}
        | {"share_in_stable": own.sizes[own.jaccard >= STABLE].sum() / len(own.partition)}
        | {"consistency": pd.Series(own.consistency).mean(), "pac": own.pac}
        for c in study.configurations
        if (own := c.trust)
    )


def clusters(study: Study) -> pd.DataFrame:
    """A row per cluster of those configurations' typical runs, largest first."""
    frames = []
    for c in study.configurations:
        if own := c.trust:
            columns = {"configuration": c.title, "cluster": c.cluster_names[: len(own.sizes)]}
            columns |= {"size": own.sizes, "jaccard": own.jaccard, "recovered": own.recovered}
            columns |= {"consistency": own.mean_consistency} | _dominant(study, own.partition)
            frame = pd.DataFrame(identify(study, c) | columns)
            frames.append(frame[own.sizes > 0].sort_values("size", ascending=False, kind="stable"))
    return pd.concat(frames) if frames else pd.DataFrame()


def rare_groups(study: Study) -> pd.DataFrame:
    """A row per candidate rare group, the best confirmed first."""
    rows = []
    for number, group in enumerate(study.rare_groups, 1):
        alone = np.full(len(study.data.ids), metrics.NOISE)
        alone[group.samples] = 0
        rows.append(
            {"data": study.title, "group": number, "size": len(group.samples)}
            | {"share": len(group.samples) / len(alone), "jaccard": group.jaccard}
            | {"found_by": len(group.found_by), "configuration": group.configuration.title}
            | {"cluster": group.configuration.cluster_names[group.cluster]}
            | {name: values[0] for name, values in _dominant(study, alone).items()}
        )
    return pd.DataFrame(rows)


def rare_group_samples(study: Study) -> pd.DataFrame:
    """A row per sample of each candidate rare group."""
    return pd.DataFrame(
        {"data": study.title, "group": number, "id": name}
        for number, group in enumerate(study.rare_groups, 1)
        for name in study.data.ids[group.samples].tolist()
    )


def tree(study: Study) -> pd.DataFrame:
    """A row per pair of clusters that share samples, at one capacity and the next."""
    frames = []
    for ladder in ladders(study.distinct).values():
        for coarse, fine in pairwise(ladder):
            parent, child, shared = metrics.overlaps(coarse.partition, fine.partition).T
            columns = {"data": study.title, "coarse": coarse.title, "fine": fine.title}
            names = {"parent": coarse.cluster_names[parent], "child": fine.cluster_names[child]}
            frames.append(pd.DataFrame(columns | names | {"samples": shared}))
    return pd.concat(frames) if frames else pd.DataFrame()


def markers(study: Study) -> pd.DataFrame:
    """A row per marking feature of each group that was described."""
    return pd.DataFrame(
        {"data": study.title, "groups": title, "group": group["name"], "size": group["size"]}
        | marker
        for title, record in study.markers.items()
        for group in record.groups
        for marker in group["markers"]
    )


def panels(study: Study) -> pd.DataFrame:
    """A row per feature of each group's panel."""
    return pd.DataFrame(
        {"data": study.title, "groups": title, "group": group["name"], "size": group["size"]}
        | {"feature": feature, "weight": weight, "balanced_accuracy": group["accuracy"]}
        for title, record in study.markers.items()
        for group in record.groups
        for feature, weight in group["panel"]
    )


def _dominant(study: Study, partition: np.ndarray) -> dict[str, Any]:
    if study.data.labels is None:
        return {}
    _, dominant, purity = metrics.Classes(study.data.labels).dominance(partition)
    return {"class": np.array([*study.data.classes, ""], object)[dominant], "purity": purity}
