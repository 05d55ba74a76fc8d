"""The data sets that need no file."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from reseed.data import shapes
from reseed.data.table import Table
from reseed.records import numbered

DIGIT_SIZES = (168, 160, 140, 120, 100, 75, 50, 30, 20, 12)
TISSUE_SIZES = {
    "squamous": 1507, "breast": 1153, "kidney": 974, "brain": 696, "colorectal": 659,
    "lung": 599, "thyroid": 553, "uterus": 530, "prostate": 525, "melanoma": 512,
    "liver": 455, "stomach": 433, "ovary": 357, "sarcoma": 320, "adrenal": 256,
    "leukemia": 199, "pancreas": 151, "testes": 110, "thymus": 106,
}  # fmt: skip
TISSUE_FACTORS, SHARED_FACTORS, SUBTYPES, NOISE = 120, 60, 3, 8.0


def digits() -> Table:
    """scikit-learn's handwritten digits: the first `DIGIT_SIZES[d]` images of each digit d."""
    from sklearn.datasets import load_digits

    source = load_digits()
    firsts = [np.flatnonzero(source.target == d)[:size] for d, size in enumerate(DIGIT_SIZES)]
    rows = np.sort(np.concatenate(firsts))
    return Table(
        source.data[rows],
        ids=numbered(len(source.data), "image_")[rows],
        features=np.array(source.feature_names),
        labels=source.target[rows].astype("U1"),
        notes=["scikit-learn's handwritten digits, thinned to 14:1 imbalance."],
    )


def pancancer(n_features: int = 13_634, fraction: float = 1.0, seed: int = 0) -> Table:
    """Synthetic tissues and their subtypes, under noise and strong factors that all share.

    `fraction` scales every class, down to three samples.
    """
    rng = np.random.default_rng(seed)
    sizes = [max(3, round(size * fraction)) for size in TISSUE_SIZES.values()]
    tissue = rng.permutation(np.repeat(np.arange(len(sizes)), sizes))
    n_samples = len(tissue)
    distinctness = rng.uniform(0.25, 0.6, (len(sizes), 1, 1))
    centres = rng.normal(0, distinctness, (len(sizes), 1, TISSUE_FACTORS))
    subtypes = rng.normal(centres, 0.25, (len(sizes), SUBTYPES, TISSUE_FACTORS))
    shared = rng.normal(
        0, 4 * np.arange(1, SHARED_FACTORS + 1) ** -0.7, (n_samples, SHARED_FACTORS)
    )
    factors = np.hstack([subtypes[tissue, rng.integers(SUBTYPES, size=n_samples)], shared])
    loadings = rng.normal(size=(factors.shape[1], n_features))
    table = Table(
        _coarse(factors) @ _coarse(loadings),
        ids=numbered(n_samples, "sample_"),
        features=numbered(n_features, "gene_"),
        labels=np.array(list(TISSUE_SIZES))[tissue],
        notes=["Synthetic data: only its shape and class sizes are those of real tumours."],
    )
    for _, chunk in table.chunks():
        chunk += NOISE * rng.standard_normal(chunk.shape, dtype=np.float32)
    return table


def _coarse(values: np.ndarray) -> np.ndarray:
    """Multiples of 1/64. Their products sum exactly, so no BLAS or thread count changes a bit."""
    return (np.round(values * 64) / 64).astype(np.float32)


class Builtin(NamedTuple):
    make: Callable[[], Table]
    synthetic: bool


BUILTIN = {
    "digits": Builtin(digits, synthetic=False),
    "pancancer": Builtin(pancancer, synthetic=True),
    "shapes": Builtin(shapes.volumes, synthetic=True),
    "shapes_mixed": Builtin(shapes.mixed, synthetic=True),
}
