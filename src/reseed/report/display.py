"""Tables formatted for reading, alike in the terminal and on the page."""

from collections.abc import Iterable, Sequence
from itertools import groupby

import numpy as np
import pandas as pd

from reseed.records import DataRecord, as_typed
from reseed.result import Configuration, Estimate, Purpose, StudyResult, tables

LEFT_OUT = "Left out, because they do not fit this data:"
SHOWN_NAMES = 4
SHOWN_CLASSES = 36
MOST_PLOTTED = 60
MOST_LISTED = 16
SCORES = {
    "nmi": "Pairwise NMI",
    "ari": "Pairwise ARI",
    "label_nmi": "Label NMI",
    "label_ari": "Label ARI",
    "rare_coverage": "Coverage of the rare classes",
}
QUESTIONS = {
    Purpose.ANSWER: "The clustering",
    Purpose.REPRODUCIBLE: "For reproducibility",
    Purpose.RARE: "For rare classes",
    Purpose.MAP: "For a map",
    Purpose.COUNT: "Number of clusters",
}
MAP_MEASURES = {
    "quantization_error": "Quantization error",
    "topographic_error": "Topographic error",
    "weighted_purity": "Weighted purity",
    "occupancy": "Occupancy",
}


def plotted(study: StudyResult) -> list[Configuration]:
    """Those that figures have room for: of too many, as many of each method as can be, evenly."""
    methods = [list(own) for _, own in groupby(study.configurations, lambda c: c.method)]
    chosen: list[Configuration] = []
    for done, own in enumerate(sorted(methods, key=len)):
        count = min(len(own), (MOST_PLOTTED - len(chosen)) // (len(methods) - done))
        chosen += [own[round(place)] for place in np.linspace(0, len(own) - 1, count)]
    return [c for c in study.configurations if c in chosen]


def listing(items: Iterable[str], most: int = 4, last: str = "and") -> str:
    names = list(items)
    if len(names) > most:
        names[most - 1 :] = [f"{len(names) - most + 1} others"]
    return f" {last} ".join(filter(None, [", ".join(names[:-1]), names[-1]]))


def cluster_list(c: Configuration, clusters: list[int]) -> str:
    return f"cluster{'s' * (len(clusters) > 1)} {listing(c.cluster_names[clusters], MOST_LISTED)}"


def class_names(study: StudyResult, classes: Iterable[int], most: int = 4) -> str:
    return listing((f"'{study.data.classes[index]}'" for index in classes), most)


def interval(low: float, high: float) -> str:
    """Empty if there were too few runs for one, or if it has no width."""
    return f"{low:z.3f} to {high:z.3f}" if high - low >= 5e-4 else ""


def with_interval(mean: Estimate) -> str:
    bounds = interval(*mean.interval)
    return f"{mean.value:.3f}" + (f" (95% interval {bounds})" if bounds else "")


def baselines(c: Configuration, classes: int | np.ndarray) -> str:
    held_out, chance = c.recovery.held_out[classes].mean(), c.recovery.chance[classes].mean()
    return f"held out {held_out:.3f}, chance {chance:.3f}"


def mean_and_std(table: pd.DataFrame, name: str, digits: int = 3) -> list[str]:
    return [
        number(mean, digits) + ("" if np.isnan(std) else f" ± {std:.{digits}f}")
        for mean, std in zip(table[f"{name}_mean"], table[f"{name}_std"], strict=True)
    ]


def number(value: float, digits: int = 3) -> str:
    return "–" if np.isnan(value) else f"{value:z,.{digits}f}"


def noted(cell: str, note: str) -> str:
    """A cell with a second line, which the page sets in small type."""
    return f"{cell}\n{note}".strip()


def estimate(mean: Estimate) -> str:
    return noted(number(mean.value), interval(*mean.interval))


def difference(row: pd.Series) -> str:
    return noted(number(row["difference"]), interval(row["low"], row["high"]))


def noise_note(configuration: Configuration) -> str:
    share = configuration.noise_share
    return f" ({share:.0%} noise)" if share else ""


def shown_classes(study: StudyResult) -> list[int]:
    """As many as a figure holds, largest first: the rare ones, and then the largest."""
    chosen = list(dict.fromkeys([*study.rare, *study.data.by_size]))[:SHOWN_CLASSES]
    return [index for index in study.data.by_size if index in chosen]


def class_heading(study: StudyResult, index: int) -> str:
    return f"{study.data.classes[index]} (n={study.data.class_sizes[index]:,})"


def describe(data: DataRecord) -> list[str]:
    """What was read, so that a misreading shows at a glance."""
    lines = [_first_few(data.ids, "samples"), _first_few(data.features, "features")]
    if data.labels is None:
        lines.append("No labels, so there is no coverage. To name a column: data.label=COLUMN")
    else:
        sizes = data.class_sizes
        order = np.argsort(-sizes, kind="stable")
        classes = [f"{data.classes[index]} ({sizes[index]:,})" for index in order]
        if len(classes) > 2 * SHOWN_NAMES:
            classes[SHOWN_NAMES:-SHOWN_NAMES] = ["…"]
        lines.append(f"{len(sizes):,} classes: {', '.join(classes)}")
    if names := [own.name for own in data.covariates]:
        lines.append(f"Covariates to check: {listing(names, 12)}")
    if group := data.group:
        lines.append(
            f"Subsamples and folds take the {len(group.levels):,} values of {group.name} whole."
        )
    steps = (f"{key}={as_typed(value)}" for key, value in data.preprocessing.items() if value)
    return [*lines, f"Preprocessing: {', '.join(steps) or 'none'}", *data.notes]


def _first_few(names: np.ndarray, what: str) -> str:
    more = ", …" if len(names) > SHOWN_NAMES else ""
    return f"{len(names):,} {what}: {', '.join(names[:SHOWN_NAMES])}{more}"


def stability(study: StudyResult) -> pd.DataFrame:
    table = tables.stability(study)
    shown = titles(study.configurations)
    shown["Runs"] = [
        f"{runs} ({degenerate} degenerate)" if degenerate else str(runs)
        for runs, degenerate in zip(table["runs"], table["degenerate_runs"], strict=True)
    ]
    for score in ("nmi", "ari"):
        cells = zip(table["status"], mean_and_std(table, score), strict=True)
        shown[SCORES[score]] = [status or cell for status, cell in cells]
    if study.labelled:
        for score in ("label_nmi", "label_ari"):
            shown[SCORES[score]] = mean_and_std(table, score)
    return _with_noise(shown, study)


def rare_coverage(study: StudyResult, *, intervals: bool = False) -> pd.DataFrame:
    shown = titles(study.configurations)
    for index in study.rare:
        shown[class_heading(study, index)] = [
            _coverage_cell(c, index) if intervals else number(c.recovery.coverage[index])
            for c in study.configurations
        ]
    for name, part in {"Mean": "coverage", "Held out": "held_out", "By chance": "chance"}.items():
        means = (getattr(c.recovery, part)[study.rare].mean() for c in study.configurations)
        shown[name] = list(map(number, means))
    return _with_noise(shown, study)


def _coverage_cell(c: Configuration, index: int) -> str:
    value = noted(number(c.recovery.coverage[index]), interval(*c.recovery.intervals[index]))
    return noted(value, baselines(c, index))


def titles(configurations: Sequence[Configuration]) -> pd.DataFrame:
    return pd.DataFrame(
        {"Configuration": c.title, "Prototypes": f"{c.prototypes:,}"} for c in configurations
    )


def _with_noise(shown: pd.DataFrame, study: StudyResult) -> pd.DataFrame:
    shares = [c.noise_share for c in study.configurations]
    return shown.assign(Noise=[f"{share:.0%}" for share in shares]) if any(shares) else shown
