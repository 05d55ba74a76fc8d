"""Tables formatted for reading, alike in the terminal and on the page."""

import numpy as np
import pandas as pd

from reseed.aggregation import Configuration, Study, recommendation, tables
from reseed.aggregation.resampling import Estimate, mean_coverage
from reseed.aggregation.wording import baselines, interval
from reseed.tracking import DataRecord

LEFT_OUT = "Left out, because they do not fit this data:"
SHOWN_NAMES = 4
SHOWN_CLASSES = 36
SCORES = {
    "nmi": "Pairwise NMI",
    "ari": "Pairwise ARI",
    "label_nmi": "Label NMI",
    "label_ari": "Label ARI",
    "rare_coverage": "Coverage of the rare classes",
}
QUESTIONS = {
    recommendation.REPRODUCIBILITY: "For reproducibility",
    recommendation.RARE: "For rare classes",
    recommendation.MAP: "For a map",
    recommendation.COUNT: "Number of clusters",
}
MAP_MEASURES = {
    "quantization_error": "Quantization error",
    "topographic_error": "Topographic error",
    "weighted_purity": "Weighted purity",
    "occupancy": "Occupancy",
}


def mean_and_std(table: pd.DataFrame, name: str, digits: int = 3) -> list[str]:
    return [
        number(mean, digits) + ("" if np.isnan(std) else f" ± {std:.{digits}f}")
        for mean, std in zip(table[f"{name}_mean"], table[f"{name}_std"], strict=True)
    ]


def number(value: float, digits: int = 3) -> str:
    return "–" if np.isnan(value) else f"{value:,.{digits}f}"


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


def shown_classes(study: Study) -> list[int]:
    """As many as a figure holds, largest first: the rare ones, and then the largest."""
    chosen = list(dict.fromkeys(study.rare + study.by_size))[:SHOWN_CLASSES]
    return [index for index in study.by_size if index in chosen]


def class_heading(study: Study, index: int) -> str:
    return f"{study.data.classes[index]} (n={study.class_sizes[index]:,})"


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
    return [*lines, f"Preprocessing: {data.steps}", *data.notes]


def _first_few(names: np.ndarray, what: str) -> str:
    more = ", …" if len(names) > SHOWN_NAMES else ""
    return f"{len(names):,} {what}: {', '.join(names[:SHOWN_NAMES])}{more}"


def stability(study: Study) -> pd.DataFrame:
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


def rare_coverage(study: Study, *, intervals: bool = False) -> pd.DataFrame:
    shown = titles(study.configurations)
    for index in study.rare:
        shown[class_heading(study, index)] = [
            noted(estimate(mean_coverage(c, [index])), baselines(c, [index]))
            if intervals
            else number(c.coverage[index])
            for c in study.configurations
        ]
    for name, scores in {"Mean": "coverage", "Held out": "held_out_coverage"}.items():
        means = (getattr(c, scores)[study.rare].mean() for c in study.configurations)
        shown[name] = list(map(number, means))
    shown["By chance"] = [number(c.chance[study.rare].mean()) for c in study.configurations]
    return _with_noise(shown, study)


def titles(configurations: list[Configuration]) -> pd.DataFrame:
    return pd.DataFrame(
        {"Configuration": c.title, "Prototypes": f"{c.prototypes:,}"} for c in configurations
    )


def _with_noise(shown: pd.DataFrame, study: Study) -> pd.DataFrame:
    shares = [c.noise_share for c in study.configurations]
    return shown.assign(Noise=[f"{share:.0%}" for share in shares]) if any(shares) else shown
