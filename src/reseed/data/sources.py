"""The user's files as one labelled table, with the samples in its rows."""

from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from reseed.cache import digest
from reseed.data import labels
from reseed.data.cleaning import settle
from reseed.data.readers import DataFile, Options
from reseed.data.settings import Settings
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

    def content_key(self) -> str:
        """Covers all that decides the table, and nothing of where its files lie."""
        reading = {
            key: value
            for key, value in asdict(self.settings).items()
            if key not in ("builtin", "path", "label_file", "preprocessing")
        }
        second = self.label_file and [self.label_file.content_key(), self.label_file.path.name]
        own = (
            self.file.content_key() if isinstance(self.file, DataFile) else _digest_of(self.read())
        )
        return digest(own, second, reading)

    def read(self) -> Table:
        given = self.settings
        options = Options(given.label, given.transpose, given.sheet, given.layer)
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
                labels.label_by_id(table, rows, given.label, source)
        table.notes += filter(None, [table.label_note])
        settle(table)
        if table.labels is not None:
            labels.leave_out_copies(table, given.label)
            if not given.keep_na_labels:
                labels.drop_na_labels(table)
        return table


def _digest_of(table: Table) -> str:
    return digest(*table.numbers, table.ids, table.features, table.labels, table.notes)
