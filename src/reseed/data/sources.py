"""The user's files as one labelled table, with the samples in its rows."""

from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from reseed.cache import digest
from reseed.data import covariates, labels
from reseed.data.cleaning import settle
from reseed.data.readers import DataFile
from reseed.data.settings import CYTOMETRY, Settings
from reseed.data.table import Table

if TYPE_CHECKING:
    from reseed.data.in_memory import InMemory


class UsersData:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.file: DataFile | InMemory
        if settings.memory:
            from reseed.data.in_memory import held  # which loads pandas

            self.file = held(settings.memory)
        else:
            self.file = DataFile(Path(str(settings.path)))
        self.label_file = DataFile(settings.label_file) if settings.label_file else None
        self._table: Table | None = None

    def content_key(self) -> str:
        """Covers all that decides the table, and nothing of where its files lie."""
        reading = {
            key: value
            for key, value in asdict(self.settings).items()
            if key not in ("builtin", "path", "label_file", "assay", "preprocessing")
        }
        reading["annotations"] = self.settings.options.annotations
        second = self.label_file and [self.label_file.content_key(), self.label_file.path.name]
        if isinstance(self.file, DataFile) and not self._is_one_layer:
            return digest(self.file.content_key(), second, reading)
        self._table = self.read()
        return digest(_digest_of(self._table), second, reading)

    @property
    def assay(self) -> str | None:
        is_cytometry = isinstance(self.file, DataFile) and self.file.is_cytometry
        return self.settings.assay or (CYTOMETRY if is_cytometry else None)

    @property
    def _is_one_layer(self) -> bool:
        """Which may be a small part of its file, and quicker to read than the whole is to hash."""
        return self.settings.layer is not None and not self.file.is_slow_to_read

    def read(self) -> Table:
        """A table of the caller's own, to change as it likes."""
        table, self._table = self._table, None
        return table or self._read()

    def _read(self) -> Table:
        given, options = self.settings, self.settings.options
        if given.label_prefix:
            grouped = partial(labels.prefixes_form_groups, separator=given.label_prefix)
            table = self.file.read(options._replace(are_samples=grouped))
            labels.label_by_prefix(table, given.label_prefix)
        elif self.label_file is None:
            table = self.file.read(options)
        else:
            rows, source = self.label_file.rows(), self.label_file.path.name
            cells = {cell for row in rows for cell in row}
            listed = options._replace(
                label=None, are_samples=lambda names: len(cells.intersection(names)) / len(names)
            )
            table = self.file.read(listed)
            if self.label_file.by_position:
                labels.label_by_position(table, [label for (label,) in rows], source)
            else:
                labels.label_by_id(table, rows, options, source)
        table.notes += filter(None, [table.label_note])
        covariates.gather(table, given)
        settle(table)
        if table.labels is not None:
            labels.leave_out_copies(table, given.label)
            if not given.keep_na_labels:
                labels.drop_na_labels(table)
        return table


def _known(table: Table) -> list[object]:
    cells = (own.tolist() if own.dtype == object else own for own in table.annotations.values())
    return [list(table.annotations), *cells]


def _digest_of(table: Table) -> str:
    return digest(
        *table.numbers, table.ids, table.features, table.labels, table.notes, *_known(table)
    )
