"""Tables in Excel workbooks."""

import datetime
import warnings
from pathlib import Path
from typing import Any

import numpy as np
import openpyxl

from jointlab.data import InputError, Notice
from jointlab.readers.layout import SEARCHED_ROWS, find_layout
from jointlab.readers.table import Column, Table
from jointlab.readers.text import read_text


def read_workbook(path: Path) -> Table:
    """The table on the sheet with the most rows of numbers."""
    sheets = _sheets(path)
    title = max(
        sheets, key=lambda name: sum(any(map(str.isdigit, "".join(r))) for r in sheets[name])
    )
    rows = sheets[title]
    if all(not any(row[1:]) for row in rows):
        # CSV text that was pasted into one column.
        table = read_text("\n".join(row[0] for row in rows if row))
        columns, settings = table.columns, table.settings
    else:
        layout = find_layout(rows[:SEARCHED_ROWS])
        body = [row for row in rows[layout.start :] if any(row)]
        settings, width = layout.settings, len(layout.headings)
        cells = np.array([(row + [""] * width)[:width] for row in body], "O").reshape(-1, width).T
        columns = [Column(n + 1, name, cells[n]) for n, name in enumerate(layout.headings)]
    several = sum(any(map(any, sheet)) for sheet in sheets.values()) > 1
    return Table(columns, settings, (Notice("longest-sheet", title=title),) if several else ())


def _sheets(path: Path) -> dict[str, list[list[str]]]:
    sheets = {}
    try:
        with path.open("rb") as file, warnings.catch_warnings(action="ignore"):
            for sheet in openpyxl.load_workbook(file, read_only=True, data_only=True).worksheets:
                # Some programs write a wrong size, and the rows beyond it would be lost.
                sheet.reset_dimensions()
                sheets[sheet.title] = [list(map(_text, row)) for row in sheet.values]
    except Exception as error:  # openpyxl passes on whatever its zip and XML parsers raise
        raise InputError("It is not a readable workbook. Save it as .xlsx or CSV.") from error
    return sheets


def _text(cell: Any) -> str:
    if isinstance(cell, datetime.timedelta):
        return f"{cell.total_seconds()} s"
    return "" if cell is None else str(cell).strip().replace("−", "-")
