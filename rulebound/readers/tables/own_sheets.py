"""A form or a meeting sheet that rulebound wrote says so on a sheet of its own, with its version and its pack."""

from collections.abc import Iterable, Iterator

from rulebound.errors import InputError
from rulebound.readers.catalogue import Catalogue
from rulebound.readers.documents.blocks import Block, Line
from rulebound.readers.documents.grid import Grid
from rulebound.readers.ledger import Found, Ledger, is_not_applicable
from rulebound.readers.names import slots
from rulebound.readers.names.slots import Slot
from rulebound.records import Unread, Unreadable
from rulebound.records.assessment import BEFORE
from rulebound.records.naming import CONSENSUS
from rulebound.rules.sources import names
from rulebound.rules.tree import OVERALL
from rulebound.wording import excerpt

FORM, MEETING, AUDIT, VERSION = "rulebound form", "rulebound meeting sheet", "rulebound audit", 1
"""One of the first three stands in the first cell of that sheet, with the version beside it."""
APPENDIX = f"rulebound appendix {VERSION}"
"""This is the hidden caption of each table in an appendix."""
RULES, DECISIONS, FINDINGS = "Rules", "Decisions", "Findings"
RULES_OF_SHEET = "Rules of a sheet"
"""In a workbook of several packs, a pack and its sheet stand beside this."""
RESULT, ITEM, DECISION, SUPPORT, OVERRIDE = (
    "Result",
    "Item",
    "Decision",
    "Support",
    "Override (why you depart from the algorithm)",
)
SIDES = ("First", "Second")
DETAILS = ("Study", "Outcome", "Weight")


def about_sheet(grids: list[Grid]) -> Grid | None:
    about = next((each for each in grids if each.rows and each.rows[0][0] in (FORM, MEETING, AUDIT)), None)
    if about and about.text(0, 1) != str(VERSION):
        raise InputError(
            f'it is a {about.text(0, 0)} of version "{excerpt(about.text(0, 1))}", which this release cannot read.'
        )
    return about


def is_listing(grid: Grid, about: Grid) -> bool:
    """An annotated workbook lists its findings on a sheet that holds no assessment."""
    return about.text(0, 0) == AUDIT and grid.sheet == FINDINGS


def with_pack(name: str, catalogue: Catalogue) -> Catalogue:
    """A name such as "ours+rob2-crossover" stands for a review's own overall rule on one variant."""
    first, variant = name.partition("+")[0], name.rpartition("+")[2]
    if name and not catalogue.is_forced:
        if first not in names():
            raise InputError(
                f'it was made for the pack "{excerpt(first)}". Name that pack\'s file with --rules.'
            )
        catalogue = catalogue.fixed(catalogue.named(first))
    if catalogue.default.pack.is_protocol:
        fitting = (
            each for each in catalogue.variants(catalogue.default) if each.pack.name.endswith(f"+{variant}")
        )
        return catalogue.fixed(next(fitting, catalogue.default))
    return catalogue


def read_appendix(blocks: Iterable[Block], catalogue: Catalogue) -> Iterator[Found]:
    """Each table follows its result's heading, and has a row for each item."""
    name = ""
    for grid in blocks:
        if isinstance(grid, Line):
            name = grid.text if grid.is_heading else name
        if not isinstance(grid, Grid) or not grid.rows:
            continue
        rules = grid.text(0, 0).removeprefix("Item (").removesuffix(")")
        if rules == grid.text(0, 0):
            yield Unreadable(grid.name, "this table was added to the appendix, and was not audited.")
            continue
        ledger = Ledger(with_pack(rules, catalogue).default, grid.name, grid.name)
        ledger.id, ledger.table = name, grid
        for index in range(1, len(grid.rows)):
            item, _, value, support = (grid.text(index, column) for column in range(4))
            row = {ITEM: OVERALL if item == "Overall" else item, DECISION: value, SUPPORT: support}
            _enter(ledger, row, grid, index, 2)
        yield ledger


def pack_named_in(about: Grid) -> str:
    return next((row[1] for row in about.rows if row[0] == RULES and len(row) > 1), "")


def for_sheet(grid: Grid, about: Grid, catalogue: Catalogue) -> Catalogue:
    """Gives the catalogue for one sheet of a workbook that may have several packs."""
    if about.text(0, 0) != AUDIT or pack_named_in(about):
        return catalogue
    packs = {row[2]: row[1] for row in about.rows if row[0] == RULES_OF_SHEET and len(row) > 2}
    # A workbook without such rows has only the names of its sheets to go by.
    return with_pack(packs.get(grid.sheet, grid.sheet if grid.sheet in names() else ""), catalogue)


def read_meeting(grid: Grid, catalogue: Catalogue) -> Iterator[Found]:
    """Each row decides one item of one result. Rows and columns may have been sorted or moved."""
    top = next((n for n, row in enumerate(grid.rows[:20]) if {RESULT, ITEM, DECISION} <= set(row)), None)
    if top is None:
        raise InputError(
            f"{grid.sheet}: the columns {RESULT}, {ITEM} and {DECISION} must keep their headers."
        )
    header = grid.rows[top]
    ledgers: dict[str, Ledger] = {}
    for index in range(top + 1, len(grid.rows)):
        row = dict(zip(header, grid.rows[index], strict=False))
        if not (name := row.get(RESULT, "")):
            yield Unreadable(grid.where(index), f"the row names no {RESULT.lower()}.")
            continue
        if name not in ledgers:
            ledger = ledgers[name] = Ledger(
                with_pack(row.get(RULES, ""), catalogue).default, grid.where(index), grid.name
            )
            ledger.id, ledger.table = name, grid
            ledger.meta = {key.lower(): row[key] for key in DETAILS if row.get(key)} | {"assessor": CONSENSUS}
        _enter(ledgers[name], row, grid, index, header.index(DECISION))
    yield from ledgers.values()


def _enter(ledger: Ledger, row: dict[str, str], grid: Grid, index: int, column: int) -> None:
    item, decision, cell = row.get(ITEM, ""), row.get(DECISION, ""), grid.cell(index, column)
    where = cell.where if cell else ""
    if item not in ledger.vocabulary.subjects:
        ledger.unread.append(Unread(f'the item "{excerpt(item)}", which the rules lack', where))
        return
    ledger.enter(Slot(slots.VALUE, item, item), decision, cell)
    meaning = ledger.vocabulary.meaning
    chosen = (side for side in SIDES if decision and meaning(item, row.get(side)) == meaning(item, decision))
    row = row | {SUPPORT: row.get(SUPPORT) or row.get(f"{next(chosen, '')}'s notes", "")}
    for role, label in ((slots.REASON, SUPPORT), (slots.OVERRIDE, OVERRIDE)):
        if row.get(label):
            ledger.enter(Slot(role, f"{item} {label}", item), row[label])
    given = [row.get(side, "") for side in SIDES]
    if not decision and all(given) and not any(map(is_not_applicable, given)):
        ledger.unread.append(Unread(f"{item}, on which there is no decision yet", where))
    for side, text in zip(SIDES, given, strict=True):
        if text and item in ledger.vocabulary.judged:
            judgements = ledger.meta.setdefault(BEFORE, {}).setdefault(
                row.get(f"{side} assessor") or side, {}
            )
            judgements[item] = ledger.vocabulary.meaning(item, text)
