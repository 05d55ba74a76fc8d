"""From the partitions of one configuration's runs to their stability, trust and coverage."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from reseed import metrics
from reseed.analysis.bootstrap import NOTHING, Bootstrap
from reseed.analysis.runs import Source
from reseed.metrics import STABLE
from reseed.outputs import Map, Tree
from reseed.records import DataRecord, StoredRun
from reseed.result import Configuration, Estimate, Pairs, Recovery, Trust, TypicalRun
from reseed.result.configuration import MAP_MEASURES, PAIRWISE
from reseed.result.estimate import TAILS

ALL_PAIRED, PARTNERS = 200, 20
PAIRED_SAMPLES = 600
ENOUGH_JUDGES = 3
BY_LABELS = ("label_nmi", "label_ari", "weighted_purity")


@dataclass(frozen=True, eq=False)
class Replicates:
    runs: list[StoredRun]
    partitions: np.ndarray  # (n_runs, n_samples)
    source: Source

    @classmethod
    def read(cls, runs: list[StoredRun], source: Source) -> "Replicates | None":
        intact: dict[str, tuple[StoredRun, np.ndarray]] = {}  # a fit logged twice counts once
        for run in runs:
            key = run.identity.key
            if key not in intact and (partition := source.assignments(run)) is not None:
                intact[key] = run, partition
        if not intact:
            return None
        kept, rows = zip(*intact.values(), strict=True)
        return cls(list(kept), np.stack(rows), source)

    def configuration(
        self, judges: "Replicates", labelled: DataRecord, rare: np.ndarray, **known: Any
    ) -> Configuration:
        """`known` are the fields that do not come from the partitions."""
        identity, logged = self.runs[0].identity, self._logged()
        degenerate = logged["clusters"] < 2
        pairs = pairs_of(self.partitions[~degenerate] if degenerate.any() else self.partitions)
        counts = logged.get("prototypes", logged["clusters"])
        prototypes = round(np.quantile(counts, 0.5, method="lower"))
        typical = self._typical(counts == prototypes, degenerate, pairs)
        trust = judges._judge(typical, are_replicates=judges is self)

        over_all = bootstrap = Bootstrap(identity, len(self.runs))
        if degenerate.any():
            bootstrap = Bootstrap(identity, pairs.n_runs)
        recovery, by_labels, estimates = self._against(labelled, rare, typical, over_all)
        logged |= by_labels
        estimates |= {score: bootstrap.mean_of_pairs(pairs, score) for score in PAIRWISE}
        for name in {*BY_LABELS, *MAP_MEASURES}:
            values = logged[name][~degenerate] if name in logged else np.zeros(0)
            estimates[name] = bootstrap.mean(values, name)
        return Configuration(
            **known,
            runs=self.runs,
            degenerate=degenerate,
            metrics=logged,
            estimates=estimates,
            prototypes=prototypes,
            pairs=pairs,
            typical=typical,
            trust=trust,
            recovery=recovery,
            territories=_territories(typical, (trust or typical).partition, labelled.labels),
        )

    def _logged(self) -> dict[str, np.ndarray]:
        """Without the scores against the labels, which may have been corrected since."""
        names = {name for run in self.runs for name in run.metrics if "/" not in name}
        return {
            name: np.array([run.metrics.get(name, np.nan) for run in self.runs])
            for name in names.difference(BY_LABELS)
        }

    def _typical(self, has_median: np.ndarray, degenerate: np.ndarray, pairs: Pairs) -> TypicalRun:
        """Of the runs with the median count, the one that agrees best with the others."""
        totals = np.bincount(pairs.runs.ravel(), pairs.scores["nmi"].repeat(2), pairs.n_runs)
        agreement = np.full(len(self.runs), -1.0)
        agreement[~degenerate] = totals / max(2 * len(pairs.runs) / max(pairs.n_runs, 1), 1)
        run = self.runs[index := np.lexsort((-agreement.round(9), ~has_median))[0]]
        return TypicalRun(run, self.partitions[index].copy(), self.source.outputs(run))

    def _judge(self, typical: TypicalRun, *, are_replicates: bool) -> Trust | None:
        others, own = self.partitions[[r is not typical.run for r in self.runs]], typical.partition
        if not len(others) or metrics.is_degenerate(own):
            return None
        degenerate = np.array([metrics.is_degenerate(other) for other in others])
        # A tree's "one cluster" says that it had too little evidence, and not which cluster is
        # wrong. Such runs abstain, unless they are most, and so refute the clustering as a whole.
        if typical.output(Tree) and degenerate.mean() <= 0.5:
            others = others[~degenerate]
        jaccards, consistency, consensus = metrics.recurrence(own, others)
        partition = np.where(own == metrics.LEFT_OUT, consensus, own)
        paired = np.random.default_rng(0).permutation(len(own))[:PAIRED_SAMPLES]
        paired = paired[np.lexsort((-consistency[paired], consensus[paired]))]

        def per_cluster(values: np.ndarray) -> np.ndarray:
            return np.bincount(partition[partition >= 0], values[partition >= 0], len(jaccards.T))

        saw, counted = np.isfinite(jaccards).sum(axis=0), per_cluster(np.isfinite(consistency))
        with np.errstate(invalid="ignore"):  # a cluster that no other run saw has no score
            return Trust(
                len(others),
                degenerate,
                self.runs[0].identity.subsampling,
                are_replicates,
                partition,
                consensus,
                consistency,
                sizes=per_cluster(np.ones(len(own))).astype(int),
                jaccard=np.nansum(jaccards, axis=0) / saw,
                recovered=(jaccards >= STABLE).sum(axis=0) / saw,
                mean_consistency=per_cluster(np.nan_to_num(consistency)) / counted,
                votes=np.vstack([own[paired], others[:, paired]]),
            )

    def _against(
        self, data: DataRecord, rare: np.ndarray, typical: TypicalRun, runs: Bootstrap
    ) -> tuple[Recovery, dict[str, np.ndarray], dict[str, Estimate]]:
        """The classes' recovery, each run's scores, and the mean coverage of the rare classes."""
        if (labels := data.labels) is None:
            estimates = dict.fromkeys(("rare_coverage", "rare_held_out"), NOTHING)
            return (
                Recovery(
                    *[np.zeros((len(self.runs), 0))] * 4, *np.zeros((3, 0)), *np.zeros((1, 0, 2))
                ),
                {},
                estimates,
            )
        classes, own_map = metrics.Classes(labels), typical.output(Map)
        by_run = np.full((4, len(self.runs), len(classes.sizes)), np.nan)
        scores = np.empty((len(BY_LABELS), len(self.runs)))
        for index, (run, partition) in enumerate(zip(self.runs, self.partitions, strict=True)):
            by_run[0, index], by_run[1, index], purity = classes.scores(partition)
            scores[:, index] = *metrics.agreement(labels, partition), purity
            if own_map:  # the shape of a grid that grows depends on the seed
                rows, columns = (int(run.metrics[side]) for side in ("rows", "columns"))
                grid = replace(own_map.grid, rows=rows, columns=columns)
                dominant = classes.dominance(partition, grid.n_nodes).dominant
                by_run[2:, index] = metrics.territories(dominant, len(classes.sizes), grid)
        coverage, draws = runs.coverage(*by_run[:2])
        held_out, held_out_draws = runs.coverage(*classes.held_out(self.partitions, data.units))
        estimates = {
            "rare_coverage": Estimate(coverage[rare].mean(), draws[:, rare].mean(axis=1)),
            "rare_held_out": Estimate(held_out[rare].mean(), held_out_draws[:, rare].mean(axis=1)),
        }
        chance, intervals = classes.chance(self.partitions), np.quantile(draws, TAILS, axis=0).T
        recovery = Recovery(*[*by_run, coverage, held_out, chance, intervals])
        return recovery, dict(zip(BY_LABELS, scores, strict=True)), estimates


def pairs_of(partitions: np.ndarray) -> Pairs:
    """All of them, unless the runs are many. Then each has a few partners, round a ring.

    The error of a mean over pairs comes from the runs, so more pairs of the same runs add little.
    """
    n = len(partitions)
    first, second = np.triu_indices(n if n <= ALL_PAIRED else 0, 1)
    if n > ALL_PAIRED:
        first, step = np.divmod(np.arange(n * PARTNERS), PARTNERS)
        second = (first + step + 1) % n
    runs = np.column_stack([first, second])
    scores = metrics.agreement_of_pairs(partitions, runs) if n > 1 else np.zeros((2, 0))
    return Pairs(n, runs, dict(zip(PAIRWISE, scores, strict=True)))


def ease(runs: Sequence[StoredRun]) -> tuple[float, ...]:
    """Of a test by these runs. Other samples test more than other features, and both than seeds.
    Whole groups test most.

    A test on very few runs says less than an easier one on enough of them.
    """
    shares = (float(runs[0].params.get(key, 1)) for key in ("subsample", "subsample_features"))
    return -min(len(runs), ENOUGH_JUDGES), "group" not in runs[0].params, *shares


def _territories(run: TypicalRun, partition: np.ndarray, labels: np.ndarray | None) -> np.ndarray:
    if not (own := run.output(Map)):
        return np.zeros(0, int)
    if labels is None:
        return metrics.basins(own.u_matrix, own.grid)
    return metrics.Classes(labels).dominance(partition, own.grid.n_nodes).dominant
