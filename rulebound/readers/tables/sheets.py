"""The tables of a file are read one after another, be they the sheets of a workbook or stacked in one grid."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, islice, pairwise

from rulebound.errors import InputError
from rulebound.readers.catalogue import Catalogue
from rulebound.readers.choice import SETTLE, Unexplained
from rulebound.readers.documents.grid import Grid
from rulebound.readers.ledger import Found, is_number, may_be_reply, says_nothing
from rulebound.readers.names.slots import EXACT
from rulebound.readers.names.vocabulary import Vocabulary
from rulebound.readers.tables import own_sheets
from rulebound.readers.tables.duplicates import Duplicates
from rulebound.readers.tables.find import Table, find_table
from rulebound.readers.tables.header import SAMPLE, is_header, named_in
from rulebound.readers.tables.joins import are_parts, joined
from rulebound.readers.tables.long import LongTable
from rulebound.readers.tables.wide import WideTable
from rulebound.records import Notice, Unreadable
from rulebound.rules.tree import ASSESSMENT, Workbook
from rulebound.wording import excerpt

NO_TABLE = (
    "no row or column names the questions or domains of a known instrument (such as 1.1, D1 or Overall)."
    " Name a pack with --rules, or say which column is which with --map (see rulebound layout)."
)
_MARKS = ("x", "true", "✓", "nr", "unknown")
NO_ROWS = "the table has a header, but no assessment."


def require_assessments(catalogue: Catalogue) -> None:
    if (kind := catalogue.default.pack.kind) != ASSESSMENT:
        raise InputError(f"it holds no {kind} in JSON. Tables and workbooks are read for assessments only.")


def read_table(table: Table, duplicates: Duplicates) -> Iterator[Found]:
    if isinstance(table, LongTable):
        yield from table.read(duplicates)
        return
    yield from table.above()
    known: dict[tuple[str, ...], WideTable] = {}
    current: WideTable | None = table
    for grid in chain([table.grid], table.grid.rest):
        row = table.first if grid is table.grid else 0
        while row < len(grid.rows):
            if current:
                row = yield from current.read_rows(grid, row, duplicates)
            else:
                rest = range(row, len(grid.rows))
                row = next((n for n in rest if is_header(table.vocabulary, grid.rows[n])), rest.stop)
            if row == len(grid.rows):
                break
            # Several tables may be stacked, each under its own header.
            try:
                if (key := tuple(grid.rows[row])) not in known:
                    known[key] = _stacked(grid, row, table.catalogue)
                    yield from known[key].above()
                current = known[key]
            except InputError as error:
                yield Unreadable(grid.where(row), f"another table starts here, and {error}")
                current = None
            row += current.first if current else 1


def _stacked(grid: Grid, row: int, catalogue: Catalogue) -> WideTable:
    part = replace(
        grid, rows=grid.rows[row : row + SAMPLE], numbers=grid.numbers[row : row + SAMPLE], rest=()
    )
    table = find_table(part, catalogue)
    if not isinstance(table, WideTable) or table.header or table.grid is not part:
        raise InputError("its layout is not known. Save it as a file of its own.")
    return table


def why_no_table(grid: Grid, catalogue: Catalogue) -> str:
    """Says why a grid with no known layout should not be passed over, if it seems to hold assessments."""
    vocabulary, rows = catalogue.default, grid.rows[:SAMPLE]
    if not rows:
        return ""
    width = max(map(len, rows))
    for n in range(min(width, 500)):
        texts = [row[n] for row in rows[1:] if n < len(row) and row[n]]
        if texts and sum(text.startswith(("{", "[")) and may_be_reply(text) for text in texts) * 2 > len(
            texts
        ):
            label = excerpt(grid.text(0, n)) or grid.position(n)
            return f'"{label}" holds JSON. If that is the assessment, set the column to "reply" with --map.'
    judged = [_count_judgements(row, vocabulary) for row in rows]
    if sum(count > 3 for count in judged) * 2 >= len(rows) - 2 and max(judged, default=0) > 3:
        return f"it holds judgements, but no known instrument explains its headers. {SETTLE}"
    is_tally = any(map(vocabulary.tells, rows[0])) and all(
        is_number(cell) for row in rows[1:] for cell in row[1:] if cell
    )
    firm = [
        [
            slot
            for slot in named_in(vocabulary, row).values()
            if slot.strength >= EXACT and not is_number(slot.label)
        ]
        for row in rows
    ]
    if (
        len({slot.subject for row in firm for slot in row} & vocabulary.judged.keys()) > 3
        and len(rows) < 60
        and not is_tally
    ):
        return f"it names the domains, but its values or its layout are not understood. {SETTLE}"
    for above, row in pairwise(rows[:10]):
        named = named_in(vocabulary, above)
        if any(
            slot.strength >= EXACT and n < len(row) and vocabulary.is_valid(slot.subject, row[n])
            for n, slot in named.items()
        ):
            return f"it has too few questions or domains to tell its layout by. {SETTLE}"
        if sum(slot.strength >= EXACT for slot in named.values()) > 2 and any(
            not is_number(above[n]) for n in named
        ):
            return f"its headers name questions or domains, but its values may be codes. {SETTLE}"
    return ""


def _count_judgements(row: list[str], vocabulary: Vocabulary) -> int:
    """Signs and words of another language count too, if the row has little else."""
    known = sum(vocabulary.tells(cell) or vocabulary.is_judgement(cell) for cell in row)
    short = [
        cell for cell in row if 0 < len(cell) < 20 and not (is_number(cell) and any(map(str.isdigit, cell)))
    ]
    odd = Counter(
        cell
        for cell in short
        if not (says_nothing(cell) or vocabulary.is_any_value(cell) or cell.lower() in _MARKS)
    )
    repeated = sum(times for _, times in odd.most_common(3) if times > 1)
    return max(known, repeated if 4 < len(row) < 2 * repeated else 0)


def read_sheets(grids: list[Grid], file: str, catalogue: Catalogue) -> Iterator[Found]:
    if about := own_sheets.about_sheet(grids):
        grids = [each for each in grids if each is not about and not own_sheets.is_listing(each, about)]
        catalogue = own_sheets.with_pack(own_sheets.pack_named_in(about), catalogue)
        if about.text(0, 0) == own_sheets.MEETING and grids:
            decisions = next((each for each in grids if each.sheet == own_sheets.DECISIONS), grids[0])
            yield from with_records(own_sheets.read_meeting(decisions, catalogue))
            if others := [each.sheet for each in grids if each is not decisions and each.rows]:
                yield Notice(
                    file, f"Read as a meeting sheet. Its other sheets were not audited: {', '.join(others)}."
                )
            return
    tool = catalogue.default.workbook
    copies = _copies(grids, tool) if tool else []
    tables: list[Table | Unreadable] = []
    without_table = []
    for grid in (grid for grid in grids if grid.rows and grid.sheet not in copies):
        try:
            own = own_sheets.for_sheet(grid, about, catalogue) if about else catalogue
            if table := find_table(grid, own):
                tables.append(table)
            elif cause := why_no_table(grid, own):
                raise Unexplained(cause)
            else:
                without_table.append(grid.sheet)
        except InputError as error:
            tables.append(Unreadable(grid.name, str(error)))
    broken = [each for each in tables if isinstance(each, Unreadable)]
    if len(broken) == len(tables):
        for grid in grids:
            catalogue.show(grid)
        if broken:
            causes = (
                f"{each.where.removeprefix(file).removeprefix('!')}: {each.cause}".removeprefix(": ")
                for each in broken
            )
            raise InputError("\n".join(islice(causes, 10)))
        raise InputError(f"on every sheet, {NO_TABLE}")
    duplicates = Duplicates(file)
    found: Iterator[Found] = chain.from_iterable(
        [each] if isinstance(each, Unreadable) else read_table(each, duplicates) for each in tables
    )
    sound = [each for each in tables if not isinstance(each, Unreadable)]
    if are_parts(sound):
        for each in sound:
            each.takes_shortcuts = False
        found = joined(found)
    yield from with_records(found)
    yield from duplicates.notices()
    if tool and copies:
        yield Notice(file, f"Read as {tool.title}. Its other sheets were not audited: {', '.join(copies)}.")
    if without_table:
        yield Notice(file, f"Sheets with no table of assessments: {', '.join(without_table)}.")


def with_records(found: Iterator[Found]) -> Iterator[Found]:
    """Refuses tables that give nothing but notices."""
    notices: list[Found] = []
    for each in found:
        if not isinstance(each, Notice):
            yield from chain(notices, [each], found)
            return
        notices.append(each)
    raise InputError(NO_ROWS)


def _copies(grids: list[Grid], tool: Workbook) -> list[str]:
    """Names the sheets that only repeat the results, if the workbook is the instrument's own tool."""
    headers = [row for grid in grids if grid.sheet == tool.sheet for row in grid.rows[:10]]
    if not any(sum(tool.mark.casefold() in cell.casefold() for cell in row) > 2 for row in headers):
        return []
    # The tool makes a copy for each aim, such as "Figure (ITT)".
    return [
        grid.sheet for grid in grids if grid.rows and re.sub(r" ?\(\w+\)$", "", grid.sheet) in tool.copies
    ]
