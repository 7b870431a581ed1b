"""Every workbook that rulebound writes holds its users' text as text, and offers a pack's values in lists."""

import io
import re
from collections.abc import Iterable, Sequence
from typing import Any

import openpyxl
from openpyxl.styles import Alignment, Font, PatternFill
from openpyxl.worksheet.datavalidation import DataValidation

from rulebound.errors import InputError
from rulebound.readers.tables.own_sheets import VERSION
from rulebound.records import column_letters
from rulebound.reports.judgements import label
from rulebound.rules.tree import NA, Pack, Subject
from rulebound.wording import xml_safe

WRAPPED = Alignment(wrap_text=True, vertical="top")
_MAX_ROWS, _MAX_TEXT = 1_048_576, 32_767


def new_book() -> Any:
    book = openpyxl.Workbook()
    book.remove(book.worksheets[0])
    return book


def saved(book: Any) -> bytes:
    buffer = io.BytesIO()
    book.save(buffer)
    return buffer.getvalue()


def fill(colour: str) -> PatternFill:
    return PatternFill("solid", fgColor=colour)


class Sheet:
    def __init__(self, book: Any, name: str) -> None:
        self.cells = book.create_sheet(re.sub(r"[\\/*?:\[\]'\x00-\x1f]", " ", name).strip()[:31] or "Table")
        self.last_row = 0

    def append(self, texts: Iterable[str | None], bold: bool = False) -> None:
        self.put(self.last_row + 1, texts, bold)

    def put(self, row: int, texts: Iterable[str | None], bold: bool = False) -> None:
        if row > _MAX_ROWS:
            raise InputError(f"a sheet holds at most {_MAX_ROWS:,} rows. Write CSV instead.")
        self.last_row = row
        for column, text in enumerate(texts, 1):
            if text:
                self.write(row, column, text, bold)

    def write(self, row: int, column: int, text: str, bold: bool = False) -> None:
        if len(text) > _MAX_TEXT:
            raise InputError(f'a cell holds at most {_MAX_TEXT:,} characters, and "{text[:40]}…" has more.')
        cell = self.cells.cell(row, column, xml_safe(text))
        # Otherwise text that starts with "=" is stored as a formula.
        cell.data_type = "s"
        if bold:
            cell.font, cell.alignment = Font(bold=True), WRAPPED

    def set_widths(self, widths: Iterable[float]) -> None:
        for column, width in enumerate(widths, 1):
            self.cells.column_dimensions[column_letters(column)].width = width


def choices(pack: Pack, subject: Subject) -> tuple[str, ...]:
    if not subject.is_choice:
        return ()
    may_be_skipped = subject.optional or bool(pack.asking(subject.id))
    return (*(label(pack, subject, value) for value in subject.values), *[NA] * may_be_skipped)


class About(Sheet):
    """This sheet says what the workbook is, and holds the values of its drop-down lists."""

    def __init__(self, book: Any, kind: str, rows: Iterable[Sequence[str]]) -> None:
        super().__init__(book, "About")
        self.append([kind, str(VERSION)], bold=True)
        for row in rows:
            self.append(row)
        self.set_widths([26, 18, 18, 18, 18, 18, 18])
        self._ranges: dict[tuple[str, ...], list[str]] = {}

    def offer(self, values: tuple[str, ...], cells: str) -> None:
        if values:
            self._ranges.setdefault(values, []).append(cells)

    def add_lists_to(self, sheet: Sheet) -> None:
        """Another value may still be typed, after a warning."""
        for values, ranges in self._ranges.items():
            self.append(["Drop-down list", *values])
            source = f"About!$B${self.last_row}:${column_letters(len(values) + 1)}${self.last_row}"
            settings: dict[str, Any] = {
                "allow_blank": True,
                "showErrorMessage": True,
                "errorStyle": "warning",
            }
            sheet.cells.add_data_validation(
                DataValidation("list", formula1=source, sqref=" ".join(ranges), **settings)
            )
