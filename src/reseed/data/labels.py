"""Labels from outside the matrix: a second file, or the samples' own ids."""

import re
from collections.abc import Sequence

import numpy as np

from reseed.data.readers.roles import choose, folded
from reseed.data.table import Table, listing
from reseed.errors import ReseedError

BEFORE_LAST_SEPARATOR = re.compile(r"(.+)[._\- ][^._\- ]+")


def prefixes(ids: Sequence[str] | np.ndarray, separator: bool | str) -> list[str]:
    """`brain` from `brain.391`; empty for an id that has no prefix."""
    if isinstance(separator, str):
        return [name.partition(separator)[0] if separator in name else "" for name in ids]
    return [found[1] if (found := BEFORE_LAST_SEPARATOR.fullmatch(name)) else "" for name in ids]


def prefixes_form_groups(ids: Sequence[str] | np.ndarray, separator: bool | str) -> bool:
    found = prefixes(ids, separator)
    return all(found) and 1 < len(set(found)) <= len(found) / 2


def label_by_prefix(table: Table, separator: bool | str) -> None:
    table.labels = np.array(prefixes(table.ids, separator))
    if not any(table.labels):
        raise ReseedError(
            f"The ids ({listing(table.ids, 3)}) have no prefix such as 'brain' in 'brain.391'. "
            "Set data.label_prefix to the text that ends it, or give the labels another way."
        )
    table.notes.append("Labels come from the ids' prefixes.")


def label_by_position(table: Table, labels: list[str], source: str) -> None:
    if len(labels) != len(table.ids):
        raise ReseedError(
            f"{source} has {len(labels):,} labels, and the data has {len(table.ids):,} samples. "
            "Use the label file that belongs to this data."
        )
    table.labels = np.array(labels)
    table.notes.append(f"Labels come from {source}, in order.")


def label_by_id(table: Table, rows: list[list[str]], label: str | None, source: str) -> None:
    """`rows` are the label file's cells. Its id column is the one that holds the samples' ids."""
    samples = set(table.ids.tolist())
    width = max(map(len, rows))
    if len(rows[0]) == width - 1 and (width > 2 or rows[0] == [label] or rows[1][0] in samples):
        rows = [["", *rows[0]], *rows[1:]]  # a header as R's write.table leaves it, not a title
    rows = [row + [""] * (width - len(row)) for row in rows]
    matches = [len(samples.intersection(column)) for column in zip(*rows, strict=True)]
    key = int(np.argmax(matches))
    if not matches[key]:
        raise ReseedError(
            f"No cell of {source} is one of the data's sample ids ({listing(table.ids, 3)}). Its "
            f"last row starts {listing(rows[-1], 3)}. Make the ids agree; if those are not the "
            "samples, set data.transpose."
        )
    header, body = _split_header(rows, key, samples)
    column = _label_column(header, body, key, label, source)

    known: dict[str, str] = {}
    for row in body:
        if row[key] and known.setdefault(row[key], row[column]) != row[column]:
            raise ReseedError(
                f"{source} gives sample {row[key]!r} two labels, {known[row[key]]!r} and "
                f"{row[column]!r}. Keep one."
            )
    table.labels = np.array([known.get(name, "") for name in table.ids.tolist()])
    table.notes.append(f"Labels come from the column {header[column]!r} of {source}.")
    if absent := [name for name in table.ids.tolist() if name not in known]:
        table.notes.append(f"Samples that are not in {source}: {listing(absent)}.")
    if extra := [name for name in known if name not in samples]:
        table.notes.append(f"Ids in {source} that are not in the data: {listing(extra)}.")


def _split_header(
    rows: list[list[str]], key: int, samples: set[str]
) -> tuple[list[str], list[list[str]]]:
    """The header is the first of the fullest rows above the samples. Titles are shorter."""
    first = next(i for i, row in enumerate(rows) if row[key] in samples)
    above = [i for i in range(first) if not rows[i][0].startswith("#")] or range(first)
    if not above:
        return [f"column {i + 1}" for i in range(len(rows[0]))], rows
    top = max(above, key=lambda i: sum(map(bool, rows[i][1:])))
    return rows[top], rows[top + 1 :]


def _label_column(
    header: list[str], body: list[list[str]], key: int, label: str | None, source: str
) -> int:
    if label is not None or "label" in map(folded, header):
        return choose(header, label or "label", "column", f"data.label in {source}")
    others = [i for i in range(len(header)) if i != key and any(row[i] for row in body)]
    if len(others) != 1:
        raise ReseedError(
            f"Set data.label to the column of {source} that holds the labels. "
            f"Its columns are {listing(header)}."
        )
    return others[0]
