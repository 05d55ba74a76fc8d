"""What the tables say, in plain sentences."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

import numpy as np

from reseed.aggregation.configuration import Configuration
from reseed.aggregation.resampling import MIN_RUNS, Estimate, mean_coverage, mean_score
from reseed.aggregation.study import Study

RECOVERED = 0.5  # the effective coverage from which a class counts as recovered
FEW_SAMPLES_PER_CLUSTER = 10


class Finding(NamedTuple):
    question: str
    sentences: list[str]


class Contest(NamedTuple):
    leader: Configuration
    estimate: Estimate
    rivals: list[Configuration]  # those that it does not beat beyond the seeds' noise

    @classmethod
    def among(
        cls, entrants: Iterable[Configuration], measure: Callable[[Configuration], Estimate]
    ) -> "Contest | None":
        estimates = {c: measure(c) for c in entrants if c.sound.any()}
        ranked = [c for c in estimates if not np.isnan(estimates[c].value)]
        ranked.sort(key=lambda c: (-round(estimates[c].value, 9), c.prototypes))
        if not ranked:
            return None
        best = estimates[ranked[0]]
        return cls(ranked[0], best, [c for c in ranked[1:] if not best.beats(estimates[c])])

    def __str__(self) -> str:
        low, high = self.estimate.interval
        interval = f" (95% interval {low:.3f} to {high:.3f})" if high - low >= 5e-4 else ""
        return f"{self.estimate.value:.3f}{interval}"

    def verdict(self, n_entrants: int) -> list[str]:
        if n_entrants < 2:
            return []
        if np.isnan(self.estimate.interval[0]):
            return [f"It takes at least {MIN_RUNS} seeds to tell whether that lead is real."]
        if not self.rivals:
            return ["Its lead over every other configuration holds when the runs are resampled."]
        return [f"These runs cannot tell it apart from {_listing(c.title for c in self.rivals)}."]


def findings(study: Study) -> list[Finding]:
    found = [Finding("What is most reproducible?", list(_reproducibility(study)))]
    if study.rare:
        found.append(Finding("What recovers the rare classes?", list(_recovery(study))))
        found.append(Finding("Which classes does nothing recover?", list(_losses(study))))
    found.append(Finding("Which method leads at equal capacity?", list(_at_equal_capacity(study))))
    found.append(Finding("What to keep in mind", list(_cautions(study))))
    return [finding for finding in found if finding.sentences]


def _reproducibility(study: Study) -> Iterator[str]:
    entrants = [c for c in study.configurations if len(c.scores("ari"))]
    by_ari = Contest.among(entrants, lambda c: mean_score(c, "ari"))
    by_nmi = Contest.among(entrants, lambda c: mean_score(c, "nmi"))
    if not (by_ari and by_nmi):
        yield "No configuration has two sound runs to compare. Add seeds: 'seed=range(25)'."
        return
    yield f"{by_ari.leader.title} has the highest pairwise ARI, {by_ari}."
    yield from by_ari.verdict(len(entrants))
    if by_nmi.leader is not by_ari.leader:
        yield (
            f"{by_nmi.leader.title} has the highest pairwise NMI, {by_nmi}; unlike ARI, "
            "NMI rises by chance with the number of clusters."
        )
    if fixed := dict.fromkeys(c.method for c in study.configurations if c.deterministic):
        yield f"Not ranked, because no seed changes the result: {_listing(fixed)}."


def _recovery(study: Study) -> Iterator[str]:
    sound = [c for c in study.configurations if c.sound.any()]
    contest = Contest.among(sound, lambda c: mean_coverage(c, study.rare))
    names = _listing(repr(study.data.classes[index]) for index in study.rare)
    if not contest or contest.estimate.value == 0:
        yield f"No configuration gives {names} a cluster of its own."
        return
    yield f"{contest.leader.title} has the highest mean effective coverage of {names}: {contest}."
    yield from contest.verdict(len(sound))
    if enough := [c for c in sound if (c.coverage[study.rare] >= RECOVERED).all()]:
        smallest = min(enough, key=lambda c: (c.prototypes, -c.coverage[study.rare].mean()))
        yield (
            f"The smallest configuration that covers each of them to at least {RECOVERED} is "
            f"{smallest.title}, with {smallest.prototypes:,} prototypes."
        )
    per_cluster = len(study.data.ids) / contest.leader.metric("clusters").mean()
    if per_cluster < FEW_SAMPLES_PER_CLUSTER:
        yield (
            f"The clusters of {contest.leader.title} hold only {per_cluster:.1f} samples on "
            "average, and clusters that small cover any class well."
        )


def _losses(study: Study) -> Iterator[str]:
    coverages = [c.coverage for c in study.configurations if c.sound.any()]
    best = np.max([np.zeros(len(study.class_sizes)), *coverages], axis=0)
    lost = [index for index in np.argsort(best, kind="stable") if best[index] < RECOVERED]
    if not lost:
        yield f"None: some configuration covers each class to at least {RECOVERED}."
        return
    names = (f"{study.data.classes[index]!r} (at best {best[index]:.2f})" for index in lost)
    yield f"No configuration reaches an effective coverage of {RECOVERED} for {_listing(names, 8)}."


def _at_equal_capacity(study: Study) -> Iterator[str]:
    budgets = defaultdict(list)
    for c in study.configurations:
        if c.has_fixed_capacity and not c.variant and len(c.scores("ari")):
            budgets[c.prototypes].append(c)
    measures = {"pairwise ARI": lambda c: mean_score(c, "ari")}
    if study.rare:
        measures["rare-class coverage"] = lambda c: mean_coverage(c, study.rare)
    for budget, entrants in sorted(budgets.items()):
        if len(entrants) > 1:
            results = []
            for name, measure in measures.items():
                contest = Contest.among(entrants, measure)
                winner = contest.leader.series if contest and not contest.rivals else "no method"
                results.append(f"{winner} clearly leads in {name}")
            among = _listing((c.series for c in entrants), 8)
            yield f"At {budget:,} prototypes ({among}), {', and '.join(results)}."


def _cautions(study: Study) -> Iterator[str]:
    if study.data.synthetic:
        yield "This data is synthetic."
    yield from study.missing
    if flagged := [c for c in study.configurations if not c.sound.all()]:
        counts = (f"{c.title} ({(~c.sound).sum()} of {len(c.runs)})" for c in flagged)
        yield f"Runs with fewer than two clusters are left out of the rankings: {_listing(counts)}."
    warned = defaultdict(list)
    for c in study.configurations:
        for warning in dict.fromkeys(warning for run in c.runs for warning in run.warnings):
            warned[warning].append(c.title)
    for warning, titles in warned.items():
        yield f"{_listing(titles)}: {warning}"


def _listing(items: Iterable[str], most: int = 4) -> str:
    names = list(items)
    if len(names) > most:
        names[most - 1 :] = [f"{len(names) - most + 1} others"]
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))
