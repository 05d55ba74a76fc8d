"""Tables formatted for reading, alike in the terminal and on the page."""

import numpy as np
import pandas as pd

from reseed.aggregation import Study, tables
from reseed.tracking import DataRecord

SHOWN_NAMES = 4


def mean_and_std(table: pd.DataFrame, name: str, digits: int = 3) -> list[str]:
    return [
        number(mean, digits) + ("" if np.isnan(std) else f" ± {std:.{digits}f}")
        for mean, std in zip(table[f"{name}_mean"], table[f"{name}_std"], strict=True)
    ]


def number(value: float, digits: int = 3) -> str:
    return "–" if np.isnan(value) else f"{value:,.{digits}f}"


def describe(data: DataRecord) -> list[str]:
    """What was read, so that a misreading shows at a glance."""
    lines = [_first_few(data.ids, "samples"), _first_few(data.features, "features")]
    if data.labels is None:
        lines.append("No labels, so there is no coverage. To name a column: data.label=COLUMN")
    else:
        sizes = np.bincount(data.labels[data.labels >= 0])
        order = np.argsort(-sizes, kind="stable")
        classes = [f"{data.classes[index]} ({sizes[index]:,})" for index in order]
        if len(classes) > 2 * SHOWN_NAMES:
            classes[SHOWN_NAMES:-SHOWN_NAMES] = ["…"]
        lines.append(f"{len(sizes):,} classes: {', '.join(classes)}")
    steps = [
        f"{k}={str(v).lower()}" for k, v in data.preprocessing.items() if v not in (None, False)
    ]
    return [*lines, f"Preprocessing: {', '.join(steps) or 'none'}", *data.notes]


def _first_few(names: np.ndarray, what: str) -> str:
    more = ", …" if len(names) > SHOWN_NAMES else ""
    return f"{len(names):,} {what}: {', '.join(names[:SHOWN_NAMES])}{more}"


def stability(study: Study) -> pd.DataFrame:
    table = tables.stability(study)
    shown = _configurations(study)
    shown["Runs"] = [
        f"{runs} ({degenerate} degenerate)" if degenerate else str(runs)
        for runs, degenerate in zip(table["runs"], table["degenerate_runs"], strict=True)
    ]
    for score in ("nmi", "ari"):
        cells = zip(table["status"], mean_and_std(table, score), strict=True)
        shown[f"Pairwise {score.upper()}"] = [status or cell for status, cell in cells]
    if study.data.labels is not None:
        shown["Label NMI"] = mean_and_std(table, "label_nmi")
        shown["Label ARI"] = mean_and_std(table, "label_ari")
    return _with_noise(shown, study)


def rare_coverage(study: Study) -> pd.DataFrame:
    shown = _configurations(study)
    for index in study.rare:
        heading = f"{study.data.classes[index]} (n={study.class_sizes[index]:,})"
        shown[heading] = [number(c.coverage[index]) for c in study.configurations]
    return _with_noise(shown, study)


def _configurations(study: Study) -> pd.DataFrame:
    return pd.DataFrame(
        {"Configuration": c.title, "Prototypes": f"{c.prototypes:,}"} for c in study.configurations
    )


def _with_noise(shown: pd.DataFrame, study: Study) -> pd.DataFrame:
    shares = [c.metric("noise_share").mean() for c in study.configurations]
    return shown.assign(Noise=[f"{share:.0%}" for share in shares]) if any(shares) else shown
