"""Labels from outside the matrix: a second file, or the samples' own ids."""

import re
from collections.abc import Sequence
from contextlib import suppress
from statistics import multimode

import numpy as np

from reseed.data.layout.roles import Role, is_technical, role
from reseed.data.names import choose, folded, matches
from reseed.data.options import Options
from reseed.data.table import Table, listing
from reseed.errors import ReseedError
from reseed.records import are_numbered

MIN_COMPARED = 20  # samples; on fewer, a feature may equal the labels by chance
# As R, pandas, spreadsheets, databases and clinical tables write that a value is absent.
NOT_AVAILABLE = re.compile(
    r"NA|NaN|NAN|nan|NULL|null|<NA>|N\.A\.|'?--|\?|#(VALUE!|REF!|DIV/0!|NAME\?|NUM!|NULL!)"
    r"|(?i:#?n/a|not (reported|available)|\[(not [a-z]+|unknown|discrepancy|pending)\])"
)
SEPARATOR = re.compile(r"[._\- ]")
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
    table.label_note = "Labels come from the ids' prefixes."


def label_by_annotation(table: Table, label: str | None, kind: str) -> None:
    """`kind` is what the format calls an annotation."""
    names = list(table.annotations)
    if label is not None or "label" in map(folded, names):
        name = names[choose(names, label or "label", kind, "data.label")]
        table.labels, table.label_name = as_text(table.annotations.pop(name)), name
        table.label_note = f"Labels come from the {kind} {name!r}."
    elif groups := [name for name in names if table.annotations[name].dtype.kind in "UO"]:
        table.label_note = f"Labels could come from {listing(groups)}: set data.label."


def as_text(annotation: np.ndarray) -> np.ndarray:
    text = annotation.astype(str)
    return np.where(np.isnan(annotation), "", text) if annotation.dtype.kind == "f" else text


def label_by_position(table: Table, labels: list[str], source: str) -> None:
    if len(labels) != len(table.ids):
        raise ReseedError(
            f"{source} has {len(labels):,} labels, and the data has {len(table.ids):,} samples. "
            "Use the label file that belongs to this data."
        )
    table.labels = np.array(labels)
    table.label_note = f"Labels come from {source}, in order."


class LabelSheet:
    """The cells of a label file, joined to samples on the column that holds their ids."""

    def __init__(
        self, ids: np.ndarray, rows: list[list[str]], label: str | None, source: str
    ) -> None:
        samples, width = set(ids.tolist()), max(map(len, rows))
        if len(rows[0]) == width - 1 and (width > 2 or rows[0] == [label] or rows[1][0] in samples):
            rows = [["", *rows[0]], *rows[1:]]  # a header as R's write.table leaves it, not a title
        rows = [row + [""] * (width - len(row)) for row in rows]
        self.ids, self.source, self.key = ids, source, _id_column(ids, rows, source)
        self.header, self.body = _split_header(rows, self.key, samples)

    def column(self, index: int, strict: bool = True) -> np.ndarray:
        """A cell for each sample; empty for one that the file lacks. `strict` refuses two."""
        known: dict[str, str] = {}
        for name, cell in ((row[self.key], row[index]) for row in self.body):
            if name and known.setdefault(name, cell) != cell and strict:
                raise ReseedError(
                    f"{self.source} gives sample {name!r} two labels, {known[name]!r} and "
                    f"{cell!r}. Keep one."
                )
        return np.array([known.get(name, "") for name in self.ids.tolist()])


def label_by_id(table: Table, rows: list[list[str]], options: Options, source: str) -> None:
    """The file's other columns become annotations, if they are named or are technical."""
    ids = _as_listed(table, rows, source)
    sheet = LabelSheet(ids, rows, options.label, source)
    header, key = sheet.header, sheet.key
    named = {i for found in matches(header, options.annotations) for i in found}
    covariates = named | {i for i, name in enumerate(header) if i != key and is_technical(name)}
    column = _label_column(sheet, options.label, named, is_needed=not covariates)
    for i in sorted(covariates - {column}):
        table.annotations[header[i]] = sheet.column(i, strict=i in named)
    on = repr(header[key]) if header[key] else "its row names"
    if column is None:
        table.label_note = f"Covariates come from {source}, joined on {on}."
    else:
        table.labels, table.label_name = sheet.column(column), header[column]
        table.label_note = (
            f"Labels come from the column {header[column]!r} of {source}, joined on {on}."
        )
    samples = set(ids.tolist())
    listed = dict.fromkeys(row[key] for row in sheet.body if row[key])
    if len(absent := table.ids[[name not in listed for name in ids.tolist()]]):
        table.notes.append(f"Samples that are not in {source}: {listing(absent)}.")
    if extra := [name for name in listed if name not in samples]:
        table.notes.append(f"Ids in {source} that are not in the data: {listing(extra)}.")


def _as_listed(table: Table, rows: list[list[str]], source: str) -> np.ndarray:
    """The ids as a label file has them: with other separators, or cut down to the patient's."""
    cells = {cell for row in rows for cell in row}
    if not cells.isdisjoint(ids := table.ids.tolist()):
        return table.ids
    fields = [tuple(SEPARATOR.split(name)) for name in ids]
    width = max(multimode(map(len, rows)))
    columns = list(zip(*(row for row in rows if len(row) == width), strict=True))
    by_fields = [{tuple(SEPARATOR.split(cell)): cell for cell in own if cell} for own in columns]
    for length in range(max(map(len, fields)), 0, -1):
        for column, spellings in zip(columns, by_fields, strict=True):
            found = [spellings.get(own[:length], "") for own in fields]
            # A group's name starts many ids too, but is in many rows.
            is_key = len(spellings) == sum(map(bool, column))
            matched = set(found) - {""}
            if is_key and len(matched) > 1 and 2 * len(matched) >= min(len(ids), len(spellings)):
                first = next(i for i, cell in enumerate(found) if cell)
                table.notes.append(
                    f"{source} writes the ids another way: {ids[first]!r} is its {found[first]!r}."
                )
                return np.array([cell or name for cell, name in zip(found, ids, strict=True)])
    return table.ids


def _id_column(ids: np.ndarray, rows: list[list[str]], source: str) -> int:
    """Small numbers match by accident, so a header that says `id` outranks any count."""
    samples = set(ids.tolist())
    columns = list(zip(*rows, strict=True))
    matches = {i: len(samples.intersection(column)) for i, column in enumerate(columns)}
    found = [i for i in matches if matches[i]]
    if not found:
        raise ReseedError(
            f"No cell of {source} is one of the data's sample ids ({listing(ids, 3)}). Its "
            f"last row starts {listing(rows[-1], 3)}. Make the ids agree or, if those are not "
            "the samples, set data.transpose."
        )
    header = _split_header(rows, found[0], samples)[0]
    found = [i for i in found if role(header[i]) is Role.ID] or found
    key, *tied = (i for i in found if matches[i] == max(matches[j] for j in found))
    if any(columns[i][-len(samples) :] != columns[key][-len(samples) :] for i in tied):
        names = listing([header[i] for i in (key, *tied)])
        raise ReseedError(f"In {source}, {names} could each be the ids. Call the right one 'id'.")
    doubtful = "0" in columns[key] or role(header[key]) is not Role.ID
    if doubtful and matches[key] < len(samples) and are_numbered(ids):
        raise ReseedError(
            f"The data's samples are merely numbered 1 to {len(samples):,}, and {source} lacks "
            "some of these numbers, so a join could shift the labels. Give both files the same ids."
        )
    return key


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
    sheet: LabelSheet, label: str | None, named: set[int], is_needed: bool
) -> int | None:
    """Those that are `named` as covariates are not taken for the labels unasked."""
    header, source = sheet.header, sheet.source
    if label is not None or "label" in map(folded, header):
        return choose(header, label or "label", "column", f"data.label in {source}")
    others = [i for i in range(len(header)) if i != sheet.key and any(row[i] for row in sheet.body)]
    others = [i for i in others if role(header[i]) is not Role.INDEX] or others
    if len(others) == 1 and others[0] not in named:
        return others[0]
    if is_needed:
        raise ReseedError(
            f"Set data.label to the column of {source} that holds the labels. "
            f"Its columns are {listing(header)}."
        )
    return None


def are_absent(labels: np.ndarray) -> np.ndarray:
    """Whether each label is empty, or a word for a missing value."""
    words = [word for word in np.unique(labels) if NOT_AVAILABLE.fullmatch(word.strip())]
    return np.isin(labels, ["", *words])


def drop_na_labels(table: Table) -> None:
    assert table.labels is not None
    absent = are_absent(table.labels)
    if words := sorted(set(table.labels[absent].tolist()) - {""}):
        table.notes.append(
            f"These count as no label: {listing(words)}. To keep them as classes, set "
            "data.keep_na_labels=true."
        )
        table.labels = np.where(absent, "", table.labels)


def leave_out_copies(table: Table, label: str | None) -> None:
    """The labels must not also be a feature, under their own name or as the same numbers."""
    assert table.labels is not None
    copies = np.array([label is not None and folded(f) == folded(label) for f in table.features])
    labelled = np.flatnonzero(~are_absent(table.labels))
    with suppress(ValueError):  # labels that are not numbers
        numbers = table.labels[labelled].astype(float)
        if not table.is_sparse and len(labelled) >= MIN_COMPARED and np.ptp(numbers):
            for feature in np.flatnonzero(table.values[labelled[0]] == numbers[0]):
                copies[feature] |= (table.values[labelled, feature] == numbers).all()
    if copies.any() and not copies.all():
        table.notes.append(
            f"Features that repeat the labels are left out: {listing(table.features[copies])}."
        )
        table.keep(features=~copies)
