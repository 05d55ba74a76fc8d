"""From settings to a `Dataset`, by way of the cache."""

import json
from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any
from unicodedata import normalize

import numpy as np

from reseed.cache import Arrays, Cache, digest
from reseed.data import covariates
from reseed.data.auto_steps import settled_filling, settled_steps, totals_of
from reseed.data.builtin import BUILTIN
from reseed.data.cleaning import clean, settle
from reseed.data.cytometry import keep_markers
from reseed.data.dataset import Dataset, fingerprint_of
from reseed.data.preprocessing import measure, mix
from reseed.data.readers import DataFile
from reseed.data.recipe import Recipe
from reseed.data.settings import CYTOMETRY, UNRECORDED, Settings, recorded
from reseed.data.sources import UsersData
from reseed.data.table import Table, listing
from reseed.errors import ReseedError

VERSION = 10  # of the cache: raise it whenever the same file or built-in set would load differently
MATRIX_SALT = 5  # part of every stored run's key
MAX_CLASSES = 1000


def load(settings: Mapping[str, Any], cache: Cache) -> Dataset:
    """The data set that the `data.*` settings describe. The same content is read only once."""
    chosen = Settings.parse(settings)
    read: Callable[[], Table]
    if chosen.path or chosen.memory:
        given = UsersData(chosen)
        name, source, synthetic, read = given.file.name, given.content_key(), False, given.read
        chosen = replace(chosen, assay=given.assay)
        if given.file.is_slow_to_read:
            read = partial(_read_once, read, f"table-{digest(VERSION, source)}", cache)
    else:
        name = source = str(chosen.builtin)
        read, synthetic = BUILTIN[name]
    key = f"data-{digest(VERSION, source, chosen.assay, chosen.preprocessing)}"

    def measure_again() -> Arrays:
        kept: dict[str, np.ndarray] = {}
        _prepare(read(), chosen, lambda values: kept.update(X=values.copy()))
        return kept

    def keep(values: np.ndarray) -> None:  # apart, since only markers and models need it
        cache.get(f"{key}-measured", lambda: {"X": values})

    arrays = cache.get(key, lambda: _prepare(read(), chosen, keep))
    origin = {"settings": json.loads(json.dumps(dict(settings), default=str)), "key": key}
    origin |= {"name": name, "synthetic": synthetic, "folder": str(Path.cwd()), "version": VERSION}
    if chosen.memory and not isinstance(given.file, DataFile):
        origin["index_type"] = given.file.index_type(arrays["ids"])
    return _dataset(arrays, origin, lambda: cache.get(f"{key}-measured", measure_again)["X"])


def reload(source: Mapping[str, Any], cache: Cache, with_measured: bool = False) -> Dataset | None:
    """The data set that had this `source`, if the cache still has it."""
    arrays = cache.find(source["key"]) if source.get("version") == VERSION else None
    if not arrays:
        return None
    measured = with_measured and cache.find(f"{source['key']}-measured")
    dataset = _dataset(arrays, source, lambda: (measured or {})["X"])
    return None if with_measured and dataset.recipe.mixes_features and not measured else dataset


def _dataset(
    arrays: Arrays, source: Mapping[str, Any], read_measured: Callable[[], np.ndarray]
) -> Dataset:
    about = json.loads(arrays["about"].tobytes())
    about |= {key: tuple(about[key]) for key in ("classes", "notes")}
    about |= {
        key: arrays[key] for key in ("X", "missing_share", "ids", "features", "covariate_values")
    }
    return Dataset(
        **about,
        name=source["name"],
        labels=arrays["labels"] if about["classes"] else None,
        synthetic=source["synthetic"],
        recipe=Recipe.from_arrays(about["preprocessing"], arrays),
        source=dict(source),
        read_measured=read_measured,
    )


def _read_once(read: Callable[[], Table], key: str, cache: Cache) -> Table:
    """So that other preprocessing of the same file starts from its numbers, not from its text."""
    return Table.from_arrays(cache.get(key, lambda: read().arrays()))


def _prepare(table: Table, chosen: Settings, keep_measured: Callable[[np.ndarray], None]) -> Arrays:
    settle(table)
    shape, columns = table.values.shape, table.features
    cohort = digest(table.ids.tolist(), columns.tolist(), *table.numbers, shape)
    if chosen.assay == CYTOMETRY and not chosen.selection.columns:
        keep_markers(table)
    missing = settled_filling(table, chosen.preprocessing["missing"])
    medians, filled = clean(table, missing)
    asked = chosen.preprocessing | {"missing": missing}
    batch = covariates.batch_name(table, chosen)
    preprocessing = recorded(settled_steps(table, asked | {"batch": batch}, chosen.assay, columns))
    recipe, totals = Recipe(preprocessing, columns, table.features, medians, {}), totals_of(table)
    uncorrected = recorded(UNRECORDED | preprocessing | {"batch": None, "pca": None})
    keyed = uncorrected if batch else preprocessing
    matrix_key = digest(MATRIX_SALT, *table.numbers, table.values.shape, keyed)
    measure(table, preprocessing, recipe.learned)
    varies = _varies(table.values, recipe)
    if recipe.mixes_features:
        keep_measured(table.values)
    if batch:
        from reseed.data import batches  # which loads scikit-learn

        codes = covariates.batches_of(table, batch)
        batches.mix_corrected(table, codes, preprocessing, recipe.learned)
        matrix_key = digest(matrix_key, batches.VERSION, codes, preprocessing)
    else:
        mix(table, preprocessing, recipe.learned)
    missing_share = filled @ (recipe.needed / recipe.needed.sum())
    known = covariates.encoded(table, chosen, totals, missing_share)
    if table.values.shape != shape:
        read = f"As read, it has {shape[0]:,} samples and {shape[1]:,} features"
        table.notes.insert(0, f"{read}: {listing(columns, 4)}.")
    table.values.flags.writeable = False
    labels, classes = _encode_labels(table)
    if len(set(ids := table.ids.tolist())) < len(ids):
        repeated = [name for name, count in Counter(ids).items() if count > 1]
        table.notes.append(f"Some ids stand for more than one sample: {listing(repeated)}.")
    about = {
        "cohort": cohort,
        "matrix_key": matrix_key,
        "fingerprint": fingerprint_of(matrix_key, table.ids, table.features, labels, classes),
        "preprocessing": preprocessing,
        "varies": varies,
        "classes": classes,
        "notes": table.notes,
        "covariate_kinds": [(own.name, own.levels, own.is_group) for own in known],
    }
    return recipe.arrays() | {
        "X": table.values,
        "missing_share": missing_share,
        "covariate_values": np.reshape([own.values for own in known], (-1, len(ids))),
        "ids": table.ids,
        "features": table.features,
        "labels": labels,
        "about": np.frombuffer(json.dumps(about).encode(), np.uint8),
    }


def _varies(measured: np.ndarray, recipe: Recipe) -> bool:
    """Normalising leaves rounding errors between equal samples, and scaling enlarges them."""
    ranges = (np.array([rows.min(axis=0), rows.max(axis=0)]) for rows in (measured[:100], measured))
    return any(not np.allclose(low, high, 1e-14, 0) for low, high in map(recipe.unscaled, ranges))


def _encode_labels(table: Table) -> tuple[np.ndarray, list[str]]:
    names = [""] * len(table.ids) if table.labels is None else table.labels.tolist()
    spellings: dict[str, str] = {}  # é may be one character or two. The first spelling stands.
    names = [spellings.setdefault(normalize("NFC", name), name) for name in names]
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
