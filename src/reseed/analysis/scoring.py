"""Sorting a cohort's runs into configurations, each with a title of its own."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from reseed.analysis.replicates import Replicates, ease
from reseed.analysis.runs import Options, Runs, Source, dates
from reseed.errors import ReseedError
from reseed.outputs import Count, Tree
from reseed.records import DataRecord, StoredRun, differing
from reseed.result import Configuration, Scores
from reseed.result.choices import agreement
from reseed.result.study import LEAST_CLUSTER_SIZE

RARE_CLASSES = 3


@dataclass(eq=False)
class Family:
    """The runs of the same settings, on all the data and on subsamples."""

    source: Source
    runs: list[StoredRun] = field(default_factory=list)
    steps: str = ""
    qualifier: str = ""
    is_check: bool = False  # on scattered seeds, of a family that has consecutive ones
    is_alternative: bool = False  # only ever run to check others under other preprocessing
    is_superseded: bool = False  # by a later version of its method

    @property
    def title(self) -> str:
        own = self.runs[0].identity
        settings = own.configuration.removesuffix(own.subsampling).strip()
        return f"{settings} {self.steps}{self.qualifier}"

    def mark(self, *marks: str) -> None:
        """With what no column of a table shows, so that its `config` does."""
        self.steps = " ".join([self.steps, *(f"[{mark}]" for mark in marks)]).strip()


def score(runs: Runs, options: Options) -> Scores:
    rare = _rare_classes(runs.data, options.rare)
    found: dict[bool, list[Configuration]] = {False: [], True: []}
    superseded = []
    alternatives: list[Configuration] = []
    for family in _families(runs):
        made = [*_configurations(family, runs, rare)]
        (alternatives if family.is_alternative else found[family.is_check]).extend(made)
        superseded += made * family.is_superseded
    ordinary, scattered = (sorted(own, key=_order) for own in found.values())
    if not ordinary:
        raise ReseedError(f"The runs on {runs.title} have lost their artifacts. Run them again.")

    current = [c for c in ordinary if c not in superseded]
    usable = [c for c in current if c.degenerate.mean() < 0.5]
    most = len(runs.data.ids) / LEAST_CLUSTER_SIZE
    ranked = [c for c in usable if c.metrics["clusters"].mean() <= most] or usable
    distinct = [c for c in ranked if c.subsamples not in ranked]
    reach = {c: len(own.gaps) for c in current if (own := c.typical.output(Count))}
    counter = max(reach, key=lambda c: (reach[c], not c.identity.subsampling), default=None)
    trees = [c for c in current if c.typical.output(Tree) and not c.identity.subsampling]
    counter = max(trees, key=lambda c: _claim_to_answer(c, trees), default=counter)
    alternatives = [c for c in alternatives if c not in superseded]
    return Scores(
        runs.title, runs.data, rare, ordinary, scattered, alternatives, ranked, distinct, counter
    )


def _claim_to_answer(c: Configuration, rivals: list[Configuration]) -> tuple[float, ...]:
    """The newest preprocessing; of one command's, a corrected one, and then the most typical."""
    others = [own for own in rivals if own.data.last_read == c.data.last_read]
    typicality = sum(agreement(c, other) for other in others if other.data is not c.data)
    is_corrected = "batch" in c.data.preprocessing
    return (
        c.data.last_read,
        is_corrected,
        round(typicality, 9),
        -len(c.identity.config),
        c.prototypes,
    )


def _rare_classes(data: DataRecord, named: Sequence[str]) -> np.ndarray:
    smallest = (data.by_size[1:] or data.by_size)[-RARE_CLASSES:]  # the largest is never rare
    return np.array([data.classes.index(n) for n in named if n in data.classes] or smallest, int)


def _families(runs: Runs) -> list[Family]:
    by_setup: dict[tuple[int, str], Family] = {}
    for number, source in enumerate(runs.sources):
        for run in _without_repeats(source.runs, runs):
            setup = run.identity.whole_setup or run.identity.setup
            by_setup.setdefault((number, setup), Family(source)).runs.append(run)
    families = list(by_setup.values())
    _mark_alternatives(families)

    steps = {key: data.preprocessing for key, data in runs.representations.items()}
    asked_for = [steps[f.runs[0].identity.representation] for f in families if not f.is_alternative]
    origins = [part for part in ("name", "sweep") if _varies(families, part)]
    for family in families:
        own = differing(steps[family.runs[0].identity.representation], asked_for)
        family.steps = " ".join(f"data.{setting}" for setting in own)
        family.qualifier = "".join(f" [{getattr(family.source, part)}]" for part in origins)
    kinds = {family: _kind(family.runs[0]) for family in families}
    titles = {family: family.title for family in families}
    for family, title in titles.items():
        others = (kinds[other] for other in families if titles[other] == title)
        family.mark(*differing(kinds[family], others))
    consecutive = {family.title for family in families if not family.runs[0].identity.scattered}
    namesakes = defaultdict(list)
    for family in families:
        if family.runs[0].identity.scattered:
            family.is_check = family.title in consecutive
            family.qualifier += "" if family.is_check else " [scattered seeds]"
        namesakes[family.title, family.is_check, family.is_alternative].append(family)
    for same in namesakes.values():  # as of two versions of a method: the newest keeps the title
        *older, _ = sorted(same, key=lambda family: family.runs[-1].started)
        for family, date in zip(older, dates([f.runs[-1].started for f in older]), strict=True):
            family.mark(date)
            family.is_superseded = True
    return families


def _mark_alternatives(families: list[Family]) -> None:
    planned: dict[bool, set[str]] = {False: set(), True: set()}
    for source in {id(family.source): family.source for family in families}.values():
        for plan in source.plans:
            planned[plan.is_alternative].update(plan.runs)
    only_checks = planned[True] - planned[False]
    for family in families:
        family.is_alternative = all(run.identity.key in only_checks for run in family.runs)


def _kind(run: StoredRun) -> dict[str, Any]:
    """Namesakes that differ in this are two methods, and not two versions of one."""
    given = run.recipe.get("estimator", {})
    module = given.pop("_target_", "").rpartition(".")[0]
    if module == "reseed":  # a new version may have new arguments
        return {"package": module}
    package = re.sub("^(reseed|__main__)$", "my", module.partition(".")[0])
    return {"package": package} | {
        name: value
        for name, value in given.items()
        # An object's name, in angle brackets, holds the version of its code.
        if not (name.endswith("random_state") or str(value).startswith(("<", "{", "[")))
    }


def _without_repeats(stored: Sequence[StoredRun], runs: Runs) -> Iterable[StoredRun]:
    """Format 1 fitted the same matrix again for each set of labels."""

    def fit(run: StoredRun) -> str:
        own = run.identity
        if run.tags.get("reseed.format") != "1" or not run.recipe:
            return own.key + run.run_id
        steps = runs.representations[own.representation].preprocessing
        return repr([own.title, own.scattered, run.recipe, dict(steps)])

    return {fit(run): run for run in stored}.values()


def _varies(families: list[Family], part: str) -> bool:
    return len({getattr(family.source, part) for family in families}) > 1


def _configurations(family: Family, runs: Runs, rare: np.ndarray) -> Iterator[Configuration]:
    by_setup = defaultdict(list)
    for run in sorted(family.runs, key=lambda run: run.identity.seed or 0):
        by_setup[run.identity.setup].append(run)
    found = list(filter(None, (Replicates.read(own, family.source) for own in by_setup.values())))
    shared: dict[str, Any] = {
        "experiment": family.source.name,
        "sweep": family.source.sweep,
        "data": runs.representations[family.runs[0].identity.representation],
        "steps": family.steps,
        "qualifier": family.qualifier,
    }
    whole = None
    for own in sorted(found, key=lambda own: bool(own.runs[0].identity.subsampling)):
        is_whole = not own.runs[0].identity.subsampling
        judges = min(found, key=lambda other: ease(other.runs)) if is_whole else own
        c = own.configuration(judges, runs.data, rare, subsamples=whole, **shared)
        whole = c if is_whole else whole
        yield c


def _order(c: Configuration) -> tuple[str, int, list[str]]:
    """k=20 comes before k=100."""
    parts = re.split(r"(\d+)", c.config)
    natural = [part.zfill(12) if part.isdigit() else part for part in parts]
    return c.method, c.has_fixed_capacity and c.prototypes, natural
