"""Consensus clustering: how clear each k is on subsamples, and whether a null is as clear."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import takewhile

import numpy as np
from scipy.cluster.hierarchy import leaves_list, linkage
from scipy.spatial.distance import squareform

from reseed import metrics
from reseed.analysis import nulls
from reseed.analysis.replicates import PAIRED_SAMPLES
from reseed.analysis.runs import Matrices, Measured, Refitter, Runs, Unmeasurable
from reseed.cache import digest
from reseed.result import Configuration, Scores
from reseed.result.study import LEAST_CLUSTER_SIZE
from reseed.result.subtypes import CDF_POINTS, NULLS, ConsensusAtK, Curves, Subtypes

VERSION = 1  # of what is stored about the nulls
LEAST_RUNS, LEAST_LEVELS = 10, 3
MOST_SAMPLES = 2_000
CLEAR = 0.02  # a PAC under this is as good as none

Figures = dict[str, np.ndarray]  # the fields of `Curves`, with a row for each k


def subtypes(scores: Scores, runs: Runs) -> Subtypes | None:
    """None unless some method was run on subsamples at k = 2, 3, 4 and so on."""
    if not (refitter := runs.refitter) or not (ladders := dict(_ladders(scores, refitter))):
        return None
    series = {name: _observed(ladder, runs) for name, ladder in ladders.items()}
    try:
        null = [own for ladder in ladders.values() for own in _null(ladder, runs, refitter)]
    except Unmeasurable as error:
        return Subtypes(series, None, str(error))
    tested = list(_tested([level for own in series.values() for level in own], null))
    series = {name: [own for own in tested if own.configuration.series == name] for name in series}
    return Subtypes(series, _best(tested), "")


def _ladders(scores: Scores, refitter: Refitter) -> Iterator[tuple[str, list[Configuration]]]:
    series = defaultdict(list)
    for c in sorted(scores.ranked, key=lambda c: c.prototypes):
        is_resampled = c.identity.subsampling and len(c.runs) >= LEAST_RUNS
        if is_resampled and c.prototypes > 1 and refitter.can_refit(c.runs[0]):
            series[c.series].append(c)
    for name, own in series.items():
        ladder = [c for _, c in takewhile(lambda p: p[0] == p[1].prototypes, enumerate(own, 2))]
        if len(ladder) >= LEAST_LEVELS:
            yield name, ladder


def _observed(ladder: Sequence[Configuration], runs: Runs) -> list[ConsensusAtK]:
    read = {(source.name, source.sweep): source.assignments for source in runs.sources}
    partitions = [np.array([read[c.experiment, c.sweep](run) for run in c.runs]) for c in ladder]
    figures, levels = _figures(partitions), []
    for index, (c, own) in enumerate(zip(ladder, partitions, strict=True)):
        samples = _in_order(own, c.partition)
        curves = Curves(**{name: values[index] for name, values in figures.items()})
        levels.append(ConsensusAtK(c, samples, own[:, samples], curves, None))
    return levels


def _null(ladder: Sequence[Configuration], runs: Runs, refitter: Refitter) -> Iterator[Curves]:
    stored, data = [run for c in ladder for run in c.runs], ladder[0].data
    if len(data.ids) > MOST_SAMPLES:
        raise Unmeasurable(
            f"The null takes at most {MOST_SAMPLES:,} samples, and the data has {len(data.ids):,}."
        )

    def simulated(matrices: Matrices) -> Measured:
        starts = np.cumsum([len(c.runs) for c in ladder])[:-1]
        fits = refitter.refit(stored, nulls.rotations(matrices.X, NULLS), NULLS, ladder[0].series)
        return [
            {name: values.tolist() for name, values in _figures(np.split(own, starts)).items()}
            for own in fits
        ]

    key = digest("consensus", VERSION, NULLS, [run.identity.key for run in stored])
    found = runs.measure(key, data, simulated)
    for index in range(len(ladder)):
        yield Curves(**{name: np.array([own[name][index] for own in found]) for name in found[0]})


def _figures(ladder: Sequence[np.ndarray]) -> Figures:
    """From the partitions of the runs at k = 2, 3 and so on."""
    rows = []
    for k, partitions in enumerate(ladder, 2):
        shares = metrics.co_association(partitions[:, _paired(partitions)])
        pairs = np.sort(squareform(shares, checks=False))
        pairs = pairs[np.isfinite(pairs)]
        cdf = np.searchsorted(pairs, CDF_POINTS + 1e-9) / len(pairs)
        smallest = np.median([np.bincount(own[own >= 0], minlength=k).min() for own in partitions])
        rows.append((metrics.ambiguous_share(shares), cdf.round(4), 1 - pairs.mean(), smallest))
    pac, cdfs, area, sizes = map(np.array, zip(*rows, strict=True))
    gains = np.append(area[0], np.diff(area) / np.maximum(area[:-1], 1e-9))
    return {"pac": pac, "cdf": cdfs, "area": area, "delta_area": gains, "smallest": sizes}


def _paired(partitions: np.ndarray) -> np.ndarray:
    return np.sort(np.random.default_rng(0).permutation(partitions.shape[1])[:PAIRED_SAMPLES])


def _in_order(partitions: np.ndarray, clusters: np.ndarray) -> np.ndarray:
    """By cluster, and within each as the tree of the consensus has them."""
    samples = _paired(partitions)
    apart = 1 - np.nan_to_num(metrics.co_association(partitions[:, samples]))
    samples = samples[leaves_list(linkage(squareform(apart, checks=False), "average"))]
    return samples[np.argsort(clusters[samples], kind="stable")]


def _tested(levels: Sequence[ConsensusAtK], null: Sequence[Curves]) -> Iterator[ConsensusAtK]:
    pac, smallest = (
        np.column_stack(
            [
                np.append(getattr(level.observed, name), getattr(own, name))
                for level, own in zip(levels, null, strict=True)
            ]
        )
        for name in ("pac", "smallest")
    )
    # Setting an outlier apart is the most repeatable thing that a method can do, and no subtype.
    scores = -np.log(pac + CLEAR)
    p = nulls.p_values(scores, smallest >= LEAST_CLUSTER_SIZE)
    stability = scores[0] - scores[1:].mean(axis=0)
    for index, level in enumerate(levels):
        yield replace(level, null=null[index], stability=stability[index], p=float(p[index]))


def _best(levels: Sequence[ConsensusAtK]) -> ConsensusAtK | None:
    """The most stable. Unions of clear subtypes are clear too, so of the clear ones, the finest."""
    return max(
        (own for own in levels if own.beats_null),
        key=lambda own: (own.k * bool(own.observed.pac < CLEAR), own.stability),
        default=None,
    )
