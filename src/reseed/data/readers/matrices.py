"""What the formats share that store a matrix apart from its names and annotations."""

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING

import numpy as np

from reseed.data.labels import label_by_annotation
from reseed.data.names import Selection, choose
from reseed.data.options import Options
from reseed.data.table import Table, listing
from reseed.errors import ReseedError

if TYPE_CHECKING:
    import pandas as pd

Annotations = dict[str, np.ndarray]

GENES = "Gene Expression"


def chosen_layer(
    layers: Mapping[str, Callable[[], Table]], wanted: str | None, usual: str | None = None
) -> Table:
    """Only that one is read. Without a `usual` one, it is the first."""
    if not (names := list(layers)):
        raise ReseedError("It holds no matrix. Give the file that has the measurements.")
    if wanted is None and usual not in (None, *names):
        raise ReseedError(f"It has no matrix {usual!r}. Set data.layer to one of {listing(names)}.")
    name = names[choose(names, wanted or usual or names[0], "layer", "data.layer")]
    table = layers[name]()
    if others := [other for other in names if other != name]:
        table.notes.append(f"The matrix is {name!r}. data.layer can choose {listing(others)}.")
    return table


def by_samples(
    table: Table,
    options: Options,
    of_rows: Annotations | None = None,
    of_columns: Annotations | None = None,
    *,
    features_in_rows: bool = False,
    kind: str = "annotation",
) -> Table:
    """From the matrix as it is stored to the labelled samples and the chosen features."""
    turned = features_in_rows if options.transpose is None else options.transpose
    if turned:
        table.turn()
    table.annotations = dict((of_columns if turned else of_rows) or {})
    select(table, options.selection)
    label_by_annotation(table, options.label, kind)
    return table


def select(table: Table, selection: Selection) -> None:
    """Each name or pattern chooses among the features or, if none matches, among the samples."""
    if not selection:
        return
    features, ids = table.features.tolist(), table.ids.tolist()
    of_features = selection.within(features)
    of_samples = selection.without(of_features).within(ids)
    selection.without(of_features).without(of_samples).chosen(features)  # names what is in neither
    masks = {"Samples": of_samples.chosen(ids), "Features": of_features.chosen(features)}
    for (side, mask), names in zip(masks.items(), (table.ids, table.features), strict=True):
        if not mask.any():
            raise ReseedError(f"data.drop leaves no {side.lower()}. Name fewer.")
        if not mask.all():
            table.notes.append(
                f"{side} that were not chosen are left out: {listing(names[~mask])}."
            )
    table.keep(*masks.values())


def keep_genes(table: Table, kinds: np.ndarray, options: Options) -> None:
    """Of 10x features, which are in rows. `data.columns` may choose antibodies or peaks."""
    names = table.ids.tolist()
    wanted = options.selection.within(names)
    kept = (kinds == GENES) | [name in options.features for name in names]
    kept |= bool(wanted.columns) & wanted.chosen(names)
    if GENES in kinds and (others := sorted(set(kinds[~kept].tolist()))):
        table.keep(samples=kept)
        table.notes.append(f"Features that are not genes are left out: {listing(others)}.")


def annotations_of(frame: "pd.DataFrame") -> Annotations:
    """Categories stay shared strings, since there may be a million samples."""
    found = {}
    for name, column in frame.items():
        if column.dtype.kind == "f":
            found[str(name)] = column.to_numpy(na_value=np.nan)
        elif column.dtype.kind in "iu" and not column.hasnans:
            found[str(name)] = column.to_numpy(np.int64)
        else:
            codes, values = column.factorize()
            found[str(name)] = np.array([*map(str, values), ""], object)[codes]
    return found


def decoded(names: np.ndarray) -> np.ndarray:
    """HDF5 and NumPy store text as bytes."""
    if names.dtype.kind == "O":
        names = np.array(names.tolist())
    is_bytes = names.dtype.kind == "S"
    return np.strings.decode(names, "utf-8", "backslashreplace") if is_bytes else names
