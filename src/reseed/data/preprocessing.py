"""From the clean numbers to the matrix that is clustered. The steps work in place.

What a step learns from the data it keeps in `learned`. If that is there already, as it is for new
samples, the step uses it and learns nothing.
"""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import numpy as np

from reseed.data.cleaning import TINY, first_cell, largest_usable, settle
from reseed.data.table import Table, listing
from reseed.data.variability import deviations, dispersions, moments
from reseed.errors import ReseedError
from reseed.records import numbered

MAX_COVARIANCE_FEATURES = 4096

Learned = dict[str, np.ndarray]
Step = Callable[[Table, Any, Learned], None]


def measure(table: Table, settings: Mapping[str, Any], learned: Learned) -> None:
    """The steps after which each column is still one measured feature."""
    steps = STEPS | {"top_features": partial(top_features, score=_scoring(settings))}
    _apply(steps, table, {**settings, "magnify": True}, learned)
    table.densify()


def mix(table: Table, settings: Mapping[str, Any], learned: Learned) -> None:
    """The others."""
    _apply(MIXING_STEPS, table, settings, learned)
    settle(table)  # scaling may have made float32 precise enough


def _apply(
    steps: Mapping[str, Step], table: Table, settings: Mapping[str, Any], learned: Learned
) -> None:
    for key, step in steps.items():
        if value := settings.get(key):
            if key not in KEEP_ZEROS:
                _densify(table)
            step(table, value, learned)


def unusable(cells: np.ndarray, settings: Mapping[str, Any]) -> np.ndarray:
    """The cells that are too large to compute with, or too low for `normalize` or `log`."""
    cells = cells.clip(*settings["clip"]) if settings.get("clip") else cells
    too_low = cells < 0 if settings.get("normalize") else (cells <= -1) & bool(settings.get("log"))
    return too_low | (np.abs(cells) > largest_usable(cells))


def clip(table: Table, bounds: list[float | None], learned: Learned) -> None:
    np.clip(table.values, *bounds, out=table.values)


def normalize(table: Table, total: float | bool, learned: Learned) -> None:
    """Give every sample the same total count, by default the median one."""
    if cell := first_cell(table, lambda chunk: chunk < 0):
        raise ReseedError(
            f"{cell}, but data.normalize takes counts. If the data is already normalised, set "
            "data.normalize=false; in an .h5ad, data.layer may name the counts."
        )
    totals = table.values.sum(axis=1, dtype=np.float64)
    if not totals.all():
        table.notes.append(f"Samples with no counts stay zero: {listing(table.ids[totals == 0])}.")
    target = np.median(totals[totals > 0] if totals.any() else 1) if total is True else total
    factors = learned.setdefault("total", np.array(target, float)) / _nonzero(totals)
    if table.is_sparse:
        table.values.data *= np.repeat(factors, np.diff(table.values.indptr))
    else:
        table.values *= factors[:, None]


def log(table: Table, _: bool, learned: Learned) -> None:
    if cell := first_cell(table, lambda chunk: chunk <= -1):
        raise ReseedError(
            f"{cell}, but data.log=true takes log2(x + 1), which needs values above -1. "
            "If the data is already logged or centred, set data.log=false. "
            "To raise low intensities first, set 'data.clip=[0,null]'."
        )
    for cells in table.pieces():
        cells[:] = np.log1p(cells, dtype=np.float64) / np.log(2)


def arcsinh(table: Table, cofactor: float, learned: Learned) -> None:
    """Linear near 0, where compensated values may be negative, and a logarithm far from it."""
    for cells in table.pieces():
        cells[:] = np.arcsinh(cells / cofactor)


def magnify(table: Table, _: bool, learned: Learned) -> None:
    """The squares of tiny values are zero. A power of two enlarges them without rounding."""
    cells = table.cells
    if "exponent" not in learned:
        largest = max(cells.max(initial=0), -cells.min(initial=0))
        learned["exponent"] = np.array(-np.frexp(largest)[1] if largest < TINY else 0)
    if exponent := int(learned["exponent"]):
        table.notes.append(f"The values are tiny, so all are multiplied by 2^{exponent}.")
        np.ldexp(cells, exponent, out=cells)


def standardize_samples(table: Table, _: bool, learned: Learned) -> None:
    for _rows, chunk in table.chunks():
        centred = chunk - chunk.mean(axis=1, keepdims=True, dtype=np.float64)
        chunk[:] = centred / _nonzero(centred.std(axis=1, keepdims=True))


def top_features(
    table: Table, count: int, learned: Learned, score: Callable[[Table], np.ndarray] = deviations
) -> None:
    """Keep the features of highest score, in their order."""
    if "kept" not in learned and count < len(table.features):
        table.notes.append(
            f"The {count:,} most variable of {len(table.features):,} features are kept."
        )
        learned["kept"] = kept = np.zeros(len(table.features), bool)
        kept[np.argsort(-score(table).astype(np.float32), kind="stable")[:count]] = True
    table.keep(features=learned.get("kept"))


def scale(table: Table, how: bool | str, learned: Learned) -> None:
    if "centre" not in learned:
        learned["centre"], learned["spread"] = _centre_and_spread(table, how)
    for _, chunk in table.chunks():
        np.divide(chunk - learned["centre"], learned["spread"], out=chunk, casting="same_kind")


def pca(table: Table, count: int, learned: Learned) -> None:
    if "origin" not in learned:
        learned["origin"] = table.values.mean(axis=0, dtype=np.float64)
    table.values -= learned["origin"]
    if "axes" not in learned:
        learned["axes"] = _principal_axes(table, count)
    table.values = np.concatenate([chunk @ learned["axes"].T for _, chunk in table.chunks()])
    table.features = numbered(len(learned["axes"]), "PC")


def unit_length(table: Table, _: bool, learned: Learned) -> None:
    """Euclidean distance then ranks pairs of samples as cosine distance does."""
    for _rows, chunk in table.chunks():
        chunk /= _nonzero(np.linalg.norm(chunk.astype(np.float64), axis=1, keepdims=True))


# In the order in which they apply, each under the setting that turns it on.
STEPS: dict[str, Step] = {
    step.__name__: step
    for step in (clip, normalize, log, arcsinh, magnify, standardize_samples, top_features, scale)
}
MIXING_STEPS: dict[str, Step] = {"pca": pca, "unit_length": unit_length}
KEEP_ZEROS = {
    "normalize",
    "log",
    "arcsinh",
    "magnify",
    "top_features",
}  # so a sparse matrix can stay sparse
BY_WHOLE_SAMPLES = ("normalize", "standardize_samples")  # so they need every feature


def _scoring(settings: Mapping[str, Any]) -> Callable[[Table], np.ndarray]:
    if settings.get("top_by") != "dispersion":
        return deviations
    return partial(dispersions, log_base=2 if settings.get("log") else None)


def _centre_and_spread(table: Table, how: bool | str) -> tuple[np.ndarray, np.ndarray]:
    centre, spread = moments(table)
    if how == "robust":
        for feature, column in enumerate(table.values.T):
            low, centre[feature], high = np.percentile(column.astype(np.float64), [25, 50, 75])
            # A feature that is mostly one value has no quartile range, but still has units.
            spread[feature] = (high - low) or spread[feature]
    return centre, _nonzero(spread)


def _principal_axes(table: Table, count: int) -> np.ndarray:
    from sklearn.decomposition import PCA

    n_samples, n_features = table.values.shape
    count = min(count, n_samples - 1, n_features)
    # Exact solvers only: a randomised one would be a seed that no study varies.
    solver = "full" if 10 * count > min(n_samples, n_features) else "arpack"
    if n_features <= min(n_samples, MAX_COVARIANCE_FEATURES):
        solver = "covariance_eigh"
    model = PCA(count, copy=solver != "covariance_eigh", svd_solver=solver, random_state=0)
    with np.errstate(invalid="ignore"):  # constant data has no variance to explain
        model.fit(table.values)
    table.notes.append(
        f"{count:,} principal components of the {n_features:,} features are kept, with "
        f"{np.nansum(model.explained_variance_ratio_):.0%} of their variance."
    )
    return model.components_.astype(np.float64)


def _densify(table: Table) -> None:
    if table.is_sparse:
        table.densify()
        settle(table)


def _nonzero(divisors: np.ndarray) -> np.ndarray:
    return np.where(divisors == 0, 1, divisors)
