"""Excel and OpenDocument workbooks. A sheet follows the rules of a text table."""

from collections.abc import Iterator

import pyarrow as pa
from python_calamine import CalamineWorkbook

from reseed.data.readers.cells import Block
from reseed.data.readers.columns import PREVIEW_ROWS, read_grid
from reseed.data.readers.file import DataFile, Options, parsing
from reseed.data.readers.roles import choose
from reseed.data.table import Table, listing, require_room
from reseed.errors import ReseedError

BYTES_PER_CELL = 80  # each is a Python object for a while


def read(file: DataFile, options: Options) -> Table:
    numbered = _filled_rows(file, options.sheet)

    def blocks(skip: int, width: int) -> Iterator[Block]:
        numbers, body = zip(*list(numbered.items())[skip:], strict=True)
        yield Block(numbers, pa.array([cell for row in body for cell in row], pa.string()))

    return read_grid(list(numbered.values())[:PREVIEW_ROWS], blocks, options)


def rows(file: DataFile) -> list[list[str]]:
    return list(_filled_rows(file, None).values())


def _filled_rows(file: DataFile, sheet: str | None) -> dict[int, list[str]]:
    """By the numbers that the spreadsheet shows."""
    with parsing("a spreadsheet"), file.open() as stream:
        workbook = CalamineWorkbook.from_filelike(stream)
        names = workbook.sheet_names
        if sheet is not None:
            names = [names[choose(names, sheet, "sheet", "data.sheet")]]
        sheets = (workbook.get_sheet_by_name(name, load_merged_cells=False) for name in names)
        filled = [found for found in sheets if found.height]
        if len(filled) > 1:
            raise ReseedError(
                f"It has {len(filled)} sheets: {listing([found.name for found in filled])}. "
                "Choose the data's with data.sheet, or save the sheet as a file of its own."
            )
        if not filled:
            return {}
        require_room((filled[0].height, filled[0].width), BYTES_PER_CELL)
        cells, top = filled[0].to_python(), (filled[0].start or (0, 0))[0]
    typed = ([_as_typed(cell) for cell in row] for row in cells)
    return {number: row for number, row in enumerate(typed, start=top + 1) if any(row)}


def _as_typed(cell: object) -> str:
    whole = isinstance(cell, bool) or (isinstance(cell, float) and cell.is_integer())
    return f"{cell:.0f}" if whole else str(cell).strip()
