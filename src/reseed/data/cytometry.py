"""What is known of cytometers' channels and values."""

import re

import numpy as np

from reseed.data.table import Table, listing
from reseed.errors import ReseedError

SCATTER = re.compile(r"(?i)(.*\W)?([a-z]?[fs]sc(\d|\b|_)|[fs]s\b|scatter).*")
BOOKKEEPING = re.compile(
    r"(?i)time(stamp|\b.*)|hdr-.+|(event|cell)[ _.]?(length|count|number|#)?|center|offset|width"
    r"|residual|amplitude|bead_?dist|bc_separation_dist|mahalanobis_dist|pulse width|sample_?id"
)
OF_MASS = re.compile(r"(?i:event|cell)_length|.*\d\)?D[id]\b.*")
FLOW_COFACTOR, MASS_COFACTOR = 150, 5


def keep_markers(table: Table) -> None:
    others = np.array(
        [bool(SCATTER.fullmatch(name) or BOOKKEEPING.fullmatch(name)) for name in table.features]
    )
    if others.all():
        raise ReseedError("It has only time and scatter channels. Choose some with data.columns.")
    if others.any():
        table.notes.append(
            f"Channels that measure no marker are left out: {listing(table.features[others])}. "
            "data.columns can choose them."
        )
        table.keep(features=~others)


def has_scatter(channels: np.ndarray) -> bool:
    return any(map(SCATTER.fullmatch, channels.tolist()))


def cofactor(channels: np.ndarray, values: np.ndarray) -> int:
    """A mass cytometer counts ions, so that many values are 0 and none is far below."""
    are_ions = np.nanmin(values) > -5 and np.mean(values <= 0) > 0.02
    is_mass = are_ions or any(map(OF_MASS.fullmatch, channels.tolist()))
    return MASS_COFACTOR if is_mass and not has_scatter(channels) else FLOW_COFACTOR
