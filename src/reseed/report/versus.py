"""The verdict on two studies of the same samples, in plain sentences."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from reseed import metrics
from reseed.metrics import STABLE
from reseed.report.display import interval, listing
from reseed.result.choices import MOSTLY
from reseed.result.comparison import Comparison
from reseed.result.estimate import MIN_RUNS

MAPPING = "Their clusters"
MOST_NAMED = 5


def title(comparison: Comparison) -> str:
    return " against ".join(comparison.names)


def verdicts(comparison: Comparison) -> dict[str, list[str]]:
    """For each purpose, the verdict and then the reasons."""
    found = {row["purpose"]: _on_a_score(row) for row in comparison.verdict.to_dict("records")}
    return found | {MAPPING: list(_on_the_clusters(comparison))}


def _on_a_score(row: dict[str, Any]) -> list[str]:
    scores = "{measure}: {a} has {score_a:.3f}, and {b} {score_b:.3f}.".format_map(row)
    sign, size = np.sign(row["difference"]) or 1, abs(row["difference"])
    ahead = row["a"] if sign > 0 else row["b"]
    if size < 5e-4:
        return ["No difference", scores]
    if np.isnan(row["low"]):
        untested = f"An interval takes {MIN_RUNS} runs of each." * ("Share" not in row["measure"])
        return [f"{ahead} is ahead by {size:.3f}", scores, *filter(None, [untested])]
    bounds = interval(*sorted([sign * row["low"], sign * row["high"]]))
    margin = f"by {size:.3f}" + f" (95% interval {bounds})" * bool(bounds)
    if row["better"]:
        return [f"{ahead} is better, {margin}", scores]
    return ["No clear difference", scores, f"{ahead} is ahead {margin}."]


def _on_the_clusters(comparison: Comparison) -> Iterator[str]:
    table, (a, b) = comparison.mapping, comparison.names
    counts = [metrics.count_clusters(partition) for partition in comparison.partitions]
    same = table[table["jaccard"] >= STABLE]
    verb = "is" if len(same) == 1 else "are"
    yield f"{len(same):,} {verb} the same in both, and overall the ARI is {comparison.ari:.2f}"
    for name, count, c in zip((a, b), counts, comparison.answers, strict=True):
        yield f"{name} has {count:,} cluster{'s' * (count != 1)}, from {c.title}."
    for (whole, side), (parts, other) in (((a, "a"), (b, "b")), ((b, "b"), (a, "a"))):
        inside = table[table[f"share_of_{other}"] >= MOSTLY]
        split = inside.groupby(f"cluster_{side}", sort=False)[f"cluster_{other}"].agg(list)
        told = [f"{name} into {listing(own, 6)}" for name, own in split.items() if len(own) > 1]
        if told:
            more = "; and more" * (len(told) > MOST_NAMED)
            yield f"{parts} splits {whole}'s cluster {'; '.join(told[:MOST_NAMED])}{more}."
