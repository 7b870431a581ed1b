"""The annotated workbook is a copy of the input's table, with each finding on its cell."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

from openpyxl.comments import Comment

from rulebound.audits.audit import Audited
from rulebound.checks.findings import Finding, Result
from rulebound.readers.names.slots import NOT_READ
from rulebound.readers.tables.own_sheets import AUDIT, FINDINGS, RULES, RULES_OF_SHEET, VERSION
from rulebound.records import Assessment, LoadedPack, Record, Unreadable
from rulebound.records.assessment import as_assessment
from rulebound.records.places import Table
from rulebound.reports import form
from rulebound.reports.json import Summary
from rulebound.reports.sheets import Sheet, fill, new_book, saved
from rulebound.reports.text import summary_lines
from rulebound.rules.tree import Pack
from rulebound.wording import excerpt, xml_safe

_FILLS = {"error": "F4B6A0", "warning": "FCE8A8", "note": "CFE6F7"}
_MOST_UNREAD, _LONGEST_UNREAD = 50, 600
"""So many lines of this length fit in a cell."""
_WIDTHS = {
    "Record": 28,
    "Where": 34,
    "Verdict": 13,
    "Severity": 9,
    "Code": 24,
    "Subject": 9,
    "Message": 110,
    "Rules": 30,
}


class _Sheet(Sheet):
    def __init__(self, book: Any, name: str) -> None:
        super().__init__(book, name)
        self.marks: dict[tuple[int, int], list[Finding]] = defaultdict(list)
        """It holds the findings that go on each cell, by row and column."""
        self.packs: set[str] = set()

    def paint_marks(self) -> None:
        for place, findings in self.marks.items():
            cell = self.cells.cell(*place)
            worst = min((finding.severity for finding in findings), key=list(_FILLS).index)
            cell.fill = fill(_FILLS[worst])
            text = "\n\n".join(f"{each.severity} ({each.code}): {each.message}" for each in findings)
            cell.comment = Comment(xml_safe(text), "rulebound", height=170 * len(findings), width=420)


class _PackSheet(_Sheet):
    """Records that came from no table get the layout of their pack's form."""

    def __init__(self, book: Any, pack: Pack) -> None:
        super().__init__(book, pack.name)
        self._header, self._columns = form.header(pack, is_worded=False), form.columns_of(pack)
        self.append(self._header, bold=True)

    def add(self, record: Assessment) -> dict[str, tuple[int, int]]:
        """Gives the place of each value."""
        self._add(
            form.row_of(record, self._columns), form.model_of(record), [each.what for each in record.unread]
        )
        numbered = enumerate(self._columns, len(form.DETAILS) + 1)
        return {each.id: (self.last_row, n) for n, (each, part) in numbered if not part}

    def add_unreadable(self, item: Unreadable) -> None:
        self._add([item.id or item.where], form.model_of(item), [item.cause])

    def _add(self, row: list[str], model: str, unread: list[str]) -> None:
        """What was not read stays with its row, or an audit of this sheet would pass over it."""
        lines = [excerpt(each, _LONGEST_UNREAD) for each in dict.fromkeys(unread)]
        if len(lines) > _MOST_UNREAD:
            lines[_MOST_UNREAD:] = [f"{len(lines) - _MOST_UNREAD:,} further parts"]
        self.append(row)
        for header, text in ((form.MODEL, model), (NOT_READ, "\n".join(lines))):
            if text:
                self.write(self.last_row, self._column_for(header), text)

    def _column_for(self, header: str) -> int:
        if header not in self._header:
            self._header.append(header)
            self.write(1, len(self._header), header, bold=True)
        return self._header.index(header) + 1


class _Book:
    def __init__(self) -> None:
        self.book = new_book()
        self.listing = _Sheet(self.book, FINDINGS)
        self.listing.append(_WIDTHS, bold=True)
        self.copies: dict[str, _Sheet] = {}
        """It has a sheet for each table that was read."""
        self.of_packs: dict[LoadedPack, _PackSheet] = {}
        self._copied_files: set[str] = set()

    def list_findings(self, result: Result) -> None:
        for each in result.findings:
            about = [result.id, each.where, result.verdict]
            self.listing.append(
                [*about, each.severity, each.code, each.subject, each.message, ", ".join(each.rules)]
            )

    def mark(self, record: Assessment, result: Result) -> None:
        if record.table:
            sheet = self._copy_of(record.table)
            self._copied_files.add(record.file)
            places = {
                subject: (cell.row, cell.column)
                for subject, cell in record.cells.items()
                if cell.sheet == record.table.sheet
            }
            elsewhere = min(places.values(), default=(1, 1))
        else:
            if record.rules not in self.of_packs:
                self.of_packs[record.rules] = _PackSheet(self.book, record.rules.pack)
            sheet = self.of_packs[record.rules]
            places = sheet.add(record)
            elsewhere = (sheet.last_row, 1)
        sheet.packs.add(record.rules.pack.name)
        for finding in result.findings:
            sheet.marks[places.get(finding.subject or "", elsewhere)].append(finding)

    def mark_unreadable(self, item: Unreadable, result: Result) -> None:
        """It follows the first pack's records, unless a copy of its table has it already."""
        if self.of_packs and item.file not in self._copied_files:
            sheet = next(iter(self.of_packs.values()))
            sheet.add_unreadable(item)
            sheet.marks[sheet.last_row, 1] += result.findings

    def saved(self, report: dict[str, Any]) -> bytes:
        sheets = [*self.copies.values(), *self.of_packs.values()]
        for sheet in sheets:
            sheet.paint_marks()
        for letter, width in zip("ABCDEFGH", _WIDTHS.values(), strict=True):
            self.listing.cells.column_dimensions[letter].width = width
        self.listing.cells.freeze_panes = "A2"
        about = _Sheet(self.book, "About this audit")
        about.append([AUDIT, str(VERSION)], bold=True)
        if len(report["packs"]) == 1:
            about.append([RULES, *report["packs"]])
        else:
            for sheet in (each for each in sheets if len(each.packs) == 1):
                about.append([RULES_OF_SHEET, *sheet.packs, sheet.cells.title])
        for line in "\n".join(summary_lines(report)).splitlines():
            about.append([line])
        self.book.move_sheet(self.listing.cells, len(sheets))
        self.book.active = 0
        return saved(self.book)

    def _copy_of(self, table: Table) -> _Sheet:
        if table.name not in self.copies:
            sheet = self.copies[table.name] = _Sheet(self.book, table.sheet or table.file.rpartition("/")[2])
            for number, cells in zip(table.numbers, table.rows, strict=True):
                sheet.put(number, cells)
        return self.copies[table.name]


def annotated_workbook(entries: Iterable[Audited], summary: Summary) -> Iterator[bytes]:
    book, unreadable = _Book(), []
    for entry in entries:
        book.list_findings(entry.result)
        if isinstance(entry.item, Record):
            book.mark(as_assessment(entry.item), entry.result)
        else:
            unreadable.append((entry.item, entry.result))
    for item, result in unreadable:
        book.mark_unreadable(item, result)
    yield book.saved(summary())
