"""Repairs are applied to a copy of the file that they were proposed for, and each is logged."""

import io
import os
import zipfile
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from rulebound.checks.proposals import Repair
from rulebound.errors import InputError
from rulebound.readers.catalogue import Catalogue
from rulebound.readers.documents.workbook import read_workbook
from rulebound.readers.formats import read_stream
from rulebound.readers.json_lines import decoded
from rulebound.records import BLANK, SCHEMA_VERSION, Assessment, Cell, Record, Unreadable, column_letters
from rulebound.records.assessment import as_assessment
from rulebound.records.places import Table
from rulebound.reports import form
from rulebound.reports.copies import delimited, workbook
from rulebound.reports.copies.spelling import Habits
from rulebound.reports.csv import encode_rows
from rulebound.reports.sheets import Sheet, new_book, saved
from rulebound.rules.tree import NA

WORKBOOKS, TEXTS = (".xlsx", ".xlsm"), (".csv", ".tsv", ".tab", ".txt")
CHANGED, _NO_CELL, _FORMULA = (
    "changed",
    "left: the table has no cell for it",
    "left: the cell holds a formula",
)


class Edit(NamedTuple):
    record: Assessment
    subject: str
    value: str
    cell: Cell | None
    old: str
    new: str
    state: str = CHANGED


class Copy(NamedTuple):
    data: bytes
    edits: list[Edit]

    def log(self) -> Iterator[bytes]:
        rows = (
            (each.record.id, each.subject, _place(each.cell), each.old, each.new, each.state, SCHEMA_VERSION)
            for each in self.edits
        )
        return encode_rows([("id", "subject", "cell", "from", "to", "state", "schema_version"), *rows])


def _place(cell: Cell | None) -> str:
    return f"{cell.sheet}!{column_letters(cell.column)}{cell.row}".removeprefix("!") if cell else ""


def corrected(
    data: bytes,
    name: str,
    suffix: str,
    repaired: Sequence[tuple[Record | Unreadable, Repair]],
    catalogue: Catalogue,
) -> Copy:
    """`suffix` names the kind of copy. Where that is the file's own kind, nothing but the repaired cells differs."""
    records = [as_assessment(item) for item, _ in repaired if isinstance(item, Record)]
    edits = list(_edits(repaired, Habits(records)))
    # A review's records know their cells, but have outgrown their table.
    if not any(each.cells and each.table for each in records):
        return Copy(_as_form(repaired, edits, suffix), edits)
    edits = [each if each.cell else each._replace(state=_NO_CELL) for each in edits]
    changes = {each.cell: each for each in edits if each.cell}
    own = os.path.splitext(name)[1].lower()
    if own in WORKBOOKS and suffix in WORKBOOKS and zipfile.is_zipfile(io.BytesIO(data)):
        texts = {cell: each.new for cell, each in changes.items()}
        copy, left = workbook.with_cells(data, texts, has_macros=suffix == ".xlsm")
        edits = [each._replace(state=_FORMULA) if each.cell in left else each for each in edits]
    elif own in TEXTS and suffix in (own, ".csv") and not any(cell.sheet for cell in changes):
        copy = delimited.with_cells(data, {cell: (each.old, each.new) for cell, each in changes.items()})
    else:
        copy = _as_values(_tables(data, name, records, suffix), changes, suffix)
    _require_as_meant(copy, name, records, edits, catalogue)
    return Copy(copy, edits)


def _edits(repaired: Sequence[tuple[Record | Unreadable, Repair]], habits: Habits) -> Iterator[Edit]:
    for item, repair in repaired:
        for change in repair.changes:
            record, id_ = as_assessment(item) if isinstance(item, Record) else None, change.subject
            assert record, "what could not be read has no changes"
            value, cell = record.rules.spellings.meaning(id_, str(change.to or "")), record.value(id_).cell
            old = habits.text_in(record, cell) if cell else record.value(id_).written or ""
            is_choice = record.rules.pack.subjects[id_].is_choice
            yield Edit(
                record,
                id_,
                value,
                cell,
                old,
                habits.rewritten(record, id_, value) if is_choice else str(change.to or ""),
            )


def _as_form(repaired: Sequence[tuple[Record | Unreadable, Repair]], edits: list[Edit], suffix: str) -> bytes:
    """Records that came from no table get the layout of their pack's form."""
    if unreadable := [item for item, _ in repaired if isinstance(item, Unreadable)]:
        raise InputError(
            f"a table would lose {unreadable[0].where}, which is unreadable. Write .jsonl instead."
        )
    read = [as_assessment(item) for item, _ in repaired if isinstance(item, Record)]
    if len({each.rules for each in read}) > 1 or any(each.unread for each in read):
        cause = (
            "part of one was not read" if any(each.unread for each in read) else "they follow several packs"
        )
        raise InputError(f"one table cannot hold these records whole, because {cause}. Write .jsonl instead.")
    copies = {
        id(each): replace(each, answers=dict(each.answers), judgements=dict(each.judgements)) for each in read
    }
    for each in edits:
        copies[id(each.record)].put(each.subject, each.new or each.value)
    pack, records = read[0].rules.pack, list(copies.values())
    if suffix in WORKBOOKS:
        _require_plain(suffix)
        return form.form(pack, records)
    return b"".join(encode_rows(form.table_of(pack, records, is_worded=False), _delimiter(suffix)))


def _tables(data: bytes, name: str, records: Sequence[Assessment], suffix: str) -> Sequence[Table]:
    if suffix in WORKBOOKS and name.lower().endswith((".xls", ".ods", ".xlsb")):
        return read_workbook(data, name)
    return list({each.table.name: each.table for each in records if each.table}.values())


def _as_values(tables: Sequence[Table], changes: Mapping[Cell, Edit], suffix: str) -> bytes:
    """A file of another kind keeps its layout, and loses its formatting."""
    sheets = {each.sheet: dict(zip(each.numbers, map(list, each.rows), strict=True)) for each in tables}
    for cell, edit in changes.items():
        row = sheets.setdefault(cell.sheet, {}).setdefault(cell.row, [])
        row.extend([""] * (cell.column - len(row)))
        row[cell.column - 1] = edit.new
    if suffix not in WORKBOOKS:
        if len(sheets) > 1:
            raise InputError(
                f"it has assessments on {len(sheets)} sheets, and a {suffix} file holds one. Write .xlsx."
            )
        (rows,) = sheets.values()
        width = max(map(len, rows.values()))
        return b"".join(
            encode_rows(([*each, *[""] * (width - len(each))] for each in rows.values()), _delimiter(suffix))
        )
    _require_plain(suffix)
    book = new_book()
    for title, rows in sheets.items():
        sheet = Sheet(book, title)
        for number, cells in rows.items():
            sheet.put(number, cells)
    return saved(book)


def _delimiter(suffix: str) -> str:
    return "\t" if suffix == ".tsv" else ","


def _require_plain(suffix: str) -> None:
    if suffix != ".xlsx":
        raise InputError(f"only a workbook can be copied to {suffix}. Write .xlsx.")


def _require_as_meant(
    copy: bytes, name: str, records: Sequence[Assessment], edits: Sequence[Edit], catalogue: Catalogue
) -> None:
    """The copy is read back. Merged or shared cells could make a change miss its record, or reach another."""
    meant = {id(each): {id_: value.read for id_, value in each.values.items()} for each in records}
    for each in edits:
        if each.state == CHANGED:
            meant[id(each.record)][each.subject] = each.value
    items = decoded(read_stream(io.BytesIO(copy), name, catalogue), catalogue)
    found = (each for each in items if isinstance(each, Record))
    for record in records:
        # With --id, the records are only some of the file's.
        again = next((each for each in found if record.id in (each.id, record.where)), None)
        differing = (
            id_
            for id_, value in meant[id(record)].items()
            if not again or (again.value(id_).read != value and {again.value(id_).read, value} != {BLANK, NA})
        )
        if id_ := next(differing, None):
            raise InputError(
                f"a copy would not read back rightly at {record.place_of(id_)} ({id_}). Write .jsonl instead."
            )
