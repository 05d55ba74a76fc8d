"""Tables as CSV files that a spreadsheet opens without running or garbling the user's text."""

import re
from pathlib import Path
from typing import IO

import pandas as pd

# Also text that already has the guard, so that two names never become one. Not plain numbers.
RISKY_START = r"(?='*[=+\-@\t\r])"
FORMULA = re.compile(rf"^{RISKY_START}(?![+-]?\d+\.?\d*$)")


def write_csv(table: pd.DataFrame, file: Path | IO[bytes]) -> None:
    guarded = table.copy()
    for name, column in table.select_dtypes(exclude=["number", "bool"]).items():
        distinct = column.dropna().unique().tolist()
        if risky := {text: f"'{text}" for text in distinct if FORMULA.match(text)}:
            guarded[name] = column.map(risky).fillna(column)
    guarded.to_csv(file, index=False, encoding="utf-8-sig")  # Excel needs the mark to read UTF-8
