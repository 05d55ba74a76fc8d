"""Tables as CSV files that a spreadsheet opens without running or garbling the user's text."""

import re
from pathlib import Path

import pandas as pd

# Also text that already has the guard, so that two names never become one. Not plain numbers.
FORMULA = re.compile(r"^(?='*[=+\-@\t\r])(?![+-]?\d+\.?\d*$)")


def write_csv(table: pd.DataFrame, path: Path) -> None:
    guarded = table.map(lambda cell: FORMULA.sub("'", cell) if isinstance(cell, str) else cell)
    guarded.to_csv(path, index=False, encoding="utf-8-sig")  # Excel needs the mark to read UTF-8
