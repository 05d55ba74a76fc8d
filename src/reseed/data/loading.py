"""From settings to a `Dataset`, by way of the cache."""

import json
from collections import Counter
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from reseed.cache import Arrays, Cache, digest
from reseed.data.builtin import BUILTIN
from reseed.data.cleaning import clean, settle
from reseed.data.dataset import Dataset
from reseed.data.preprocessing import preprocess
from reseed.data.recipe import Recipe
from reseed.data.settings import Settings
from reseed.data.sources import UsersData
from reseed.data.table import Table, listing
from reseed.errors import ReseedError

VERSION = 6  # of the cache: raise it whenever the same file or built-in set would load differently
MATRIX_SALT = 5  # part of every stored run's key
MAX_CLASSES = 1000


def load(settings: Mapping[str, Any], cache: Cache) -> Dataset:
    """The data set that the `data.*` settings describe. The same content is read only once."""
    chosen = Settings.parse(settings)
    read: Callable[[], Table]
    if chosen.path:
        files = UsersData(chosen)
        name, source, synthetic, read = files.file.name, files.content_key(), False, files.read
        if files.file.is_slow_to_read:
            read = partial(_read_once, read, f"table-{digest(VERSION, source)}", cache)
    else:
        name = source = str(chosen.builtin)
        read, synthetic = BUILTIN[name]
    key = f"data-{digest(VERSION, source, chosen.preprocessing)}"
    arrays = cache.get(key, lambda: _prepare(read(), chosen.preprocessing))
    origin = {"settings": json.loads(json.dumps(dict(settings), default=str)), "key": key}
    origin |= {"name": name, "synthetic": synthetic, "folder": str(Path.cwd())}
    return _dataset(arrays, chosen, origin)


def reload(source: dict[str, Any], cache: Cache) -> Dataset | None:
    """The data set that had this `source`, if the cache still has it."""
    arrays = cache.find(source["key"])
    if not arrays or "missing_share" not in arrays:  # or an earlier release wrote it
        return None
    return _dataset(arrays, Settings.parse(source["settings"]), source)


def _dataset(arrays: Arrays, chosen: Settings, source: dict[str, Any]) -> Dataset:
    about = json.loads(arrays["about"].tobytes())
    return Dataset(
        name=source["name"],
        X=arrays["X"],
        measured=arrays.get("measured", arrays["X"]),
        missing_share=arrays["missing_share"],
        ids=arrays["ids"],
        features=arrays["features"],
        labels=arrays["labels"] if about["classes"] else None,
        classes=tuple(about["classes"]),
        matrix_key=about["matrix_key"],
        fingerprint=about["fingerprint"],
        synthetic=source["synthetic"],
        preprocessing=chosen.preprocessing,
        notes=tuple(about["notes"]),
        recipe=Recipe.from_arrays(chosen.preprocessing, arrays),
        source=source,
    )


def _read_once(read: Callable[[], Table], key: str, cache: Cache) -> Table:
    """So that other preprocessing of the same file starts from its numbers, not from its text."""

    def arrays() -> Arrays:
        fields = vars(read())
        return {name: np.asarray(value) for name, value in fields.items() if value is not None}

    kept = cache.get(key, arrays)
    values, notes = kept["values"].copy(), kept["notes"].tolist()
    return Table(values, kept["ids"], kept["features"], kept.get("labels"), notes)


def _prepare(table: Table, preprocessing: dict[str, Any]) -> Arrays:
    settle(table)
    shape, columns = table.values.shape, table.features
    medians, filled = clean(table, preprocessing.get("missing", "median"))
    recipe = Recipe(preprocessing, columns, table.features, medians, {})
    matrix = table.values
    numbers = [matrix.data, matrix.indices, matrix.indptr] if table.is_sparse else [matrix]
    matrix_key = digest(MATRIX_SALT, *numbers, matrix.shape, preprocessing)
    del matrix, numbers
    measured = preprocess(table, preprocessing, recipe.learned)
    if table.values.shape != shape:
        read = f"As read, it has {shape[0]:,} samples and {shape[1]:,} features"
        table.notes.insert(0, f"{read}: {listing(columns, 4)}.")
    table.values.flags.writeable = False
    labels, classes = _encode_labels(table)
    ids, features = table.ids.tolist(), table.features.tolist()
    if len(set(ids)) < len(ids):
        repeated = [name for name, count in Counter(ids).items() if count > 1]
        table.notes.append(f"Some ids stand for more than one sample: {listing(repeated)}.")
    about = {
        "matrix_key": matrix_key,
        "fingerprint": digest(matrix_key, ids, features, labels, classes),
        "classes": classes,
        "notes": table.notes,
    }
    arrays = recipe.arrays() | ({} if measured is table.values else {"measured": measured})
    return arrays | {
        "X": table.values,
        "missing_share": filled @ (recipe.needed / recipe.needed.sum()),
        "ids": table.ids,
        "features": table.features,
        "labels": labels,
        "about": np.frombuffer(json.dumps(about).encode(), np.uint8),
    }


def _encode_labels(table: Table) -> tuple[np.ndarray, list[str]]:
    names = [""] * len(table.ids) if table.labels is None else table.labels.tolist()
    classes = list(dict.fromkeys(filter(None, names)))
    if len(classes) > MAX_CLASSES:
        raise ReseedError(
            f"The labels have {len(classes):,} classes ({listing(classes, 3)}), and the limit is "
            f"{MAX_CLASSES:,}. They look like ids or measurements: set data.label to a column "
            "of groups, or rename this one."
        )
    if table.labels is not None and "" in names:
        table.notes.append(f"Samples with no label: {names.count(''):,} of {len(names):,}.")
    codes = {name: code for code, name in enumerate(classes)}
    return np.array([codes.get(name, -1) for name in names], np.int32), classes
