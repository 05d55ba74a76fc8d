"""Excel and OpenDocument workbooks. A sheet follows the rules of a text table."""

from collections.abc import Iterator

import pyarrow as pa
from python_calamine import CalamineWorkbook

from reseed.data.layout.cells import NUMERIC, Block
from reseed.data.layout.tables import PREVIEW_ROWS, read_grid
from reseed.data.names import choose
from reseed.data.options import Options
from reseed.data.readers.file import DataFile, parsing
from reseed.data.table import Table, listing, require_room
from reseed.errors import ReseedError, Unclear

BYTES_PER_CELL = 80  # each is a Python object for a while
FEW_NUMBERS, MOSTLY_NUMBERS = 0.1, 0.6  # as shares of the cells


Rows = dict[int, list[str]]  # by the numbers that the spreadsheet shows


def read(file: DataFile, options: Options) -> Table:
    sheets = _sheets(file, options.sheet)
    tables = [name for name, own in sheets.items() if _share_of_numbers(own) > FEW_NUMBERS]
    if len(sheets) > 1 and len(tables) != 1:
        raise Unclear(
            f"It has {len(sheets)} sheets: {listing(list(sheets))}. Choose the data's.",
            {f"it is {name!r}": {"sheet": name} for name in tables or sheets},
        )
    name = next(iter(tables or sheets), "")
    numbered = sheets.get(name, {})

    def blocks(skip: int, width: int, least: int) -> Iterator[Block]:
        numbers, body = zip(*list(numbered.items())[skip:], strict=True)
        yield Block(numbers, pa.array([cell for row in body for cell in row], pa.string()))

    table = read_grid(list(numbered.values())[:PREVIEW_ROWS], blocks, options)
    if len(sheets) > 1:
        table.notes.insert(0, f"The sheet {name!r} is read, since no other is a table of numbers.")
    return table


def rows(file: DataFile) -> list[list[str]]:
    """Of several sheets, the one that is neither notes nor the data itself."""
    sheets = list(_sheets(file, None).values())
    for is_other in (_is_notes, lambda own: _share_of_numbers(own) > MOSTLY_NUMBERS):
        sheets = [own for own in sheets if not is_other(own)] or sheets
    if len(sheets) > 1:
        raise ReseedError("Several of its sheets may hold the labels. Save that one by itself.")
    return list(sheets[0].values()) if sheets else []


def _sheets(file: DataFile, wanted: str | None) -> dict[str, Rows]:
    """Those that are not empty."""
    found = {}
    with parsing("a spreadsheet"), file.open() as stream:
        workbook = CalamineWorkbook.from_filelike(stream)
        names = workbook.sheet_names
        if wanted is not None:
            names = [names[choose(names, wanted, "sheet", "data.sheet")]]
        for name in names:
            sheet = workbook.get_sheet_by_name(name, load_merged_cells=False)
            require_room((sheet.height, sheet.width), BYTES_PER_CELL)
            typed = ([_as_typed(cell) for cell in row] for row in sheet.to_python())
            top = (sheet.start or (0, 0))[0] + 1
            found[name] = {number: row for number, row in enumerate(typed, top) if any(row)}
    return {name: own for name, own in found.items() if own}


def _share_of_numbers(sheet: Rows) -> float:
    """Of the cells in its last rows. A list of settings, with one number in a row, has none."""
    last = list(sheet.values())[-PREVIEW_ROWS:]
    counts = [sum(1 for cell in row if NUMERIC.fullmatch(cell)) for row in last]
    is_table = sum(count > 1 for count in counts) > 1
    return is_table * sum(counts) / sum(1 for row in last for cell in row if cell)


def _is_notes(sheet: Rows) -> bool:
    return sum(sum(map(bool, row)) > 1 for row in sheet.values()) < 2


def _as_typed(cell: object) -> str:
    whole = isinstance(cell, bool) or (isinstance(cell, float) and cell.is_integer())
    return f"{cell:.0f}" if whole else str(cell).strip()
