"""A form has a row for each result, and a column for each question and judgement with its support."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from rulebound.readers.tables.own_sheets import FORM, RULES
from rulebound.records import Assessment, Record, Unreadable, column_letters
from rulebound.records.naming import assessor_of, study_and_outcome
from rulebound.reports.results import remarks, support
from rulebound.reports.sheets import WRAPPED, About, Sheet, choices, fill, new_book, saved
from rulebound.rules.describe import expects
from rulebound.rules.tree import Pack, Subject

DETAILS = ("Study", "Outcome", "Assessor", "Weight")
MODEL = "Model"
_ROWS = 2000
"""This many rows have drop-down lists. Further ones are read all the same."""
_ADVICE = (
    "Fill in a row for each result. Two assessors each take a row of their own, and name themselves under Assessor.",
    "Answer NA, or nothing, where a question is not asked. Weight is the result's weight in its meta-analysis, if you have it.",
    "Under override, say why a judgement departs from the algorithm.",
    "Then run: rulebound audit FILE. Keep this sheet, and the first line of each header.",
)


class Column(NamedTuple):
    subject: Subject
    part: str = ""
    """This is empty for the value itself, or else "support" or "override"."""


def in_order(pack: Pack) -> Iterator[Subject]:
    for id_, judged in pack.judged.items():
        yield from (each for each in pack.inputs(id_) if each.domain)
        yield judged


def columns_of(pack: Pack) -> list[Column]:
    derived = pack.derived
    return [
        Column(each, part)
        for each in in_order(pack)
        for part in ("", "support", *["override"] * (each.id in derived))
    ]


def header(pack: Pack, is_worded: bool = True) -> list[str]:
    """A reader goes by the first line of a header, and the wording below it is for people."""

    def text(subject: Subject, part: str) -> str:
        if part or not is_worded:
            return f"{subject.id} {part}".strip()
        conditions = [rule.description for rule in pack.asking(subject.id)]
        kind = "" if subject.is_choice else f"Give {expects(subject)}."
        return "\n".join(filter(None, [subject.id, subject.description, *conditions, kind]))

    # In the Newcastle-Ottawa Scale, "Outcome" is a domain.
    taken = {name.casefold() for id_, each in pack.subjects.items() for name in (id_, *each.names)}
    return [
        *(f"{each} name" if each.casefold() in taken else each for each in DETAILS),
        *(text(*each) for each in columns_of(pack)),
    ]


def detail_cells(record: Record) -> list[str]:
    return [*study_and_outcome(record), assessor_of(record), str(record.meta.get("weight") or "")]


def row_of(record: Assessment, columns: Sequence[Column]) -> list[str]:
    def text(id_: str, part: str) -> str:
        if part == "support":
            return "\n".join([*support(record, id_), *remarks(record, id_)])
        return record.overrides.get(id_, "") if part else record.value(id_).written or ""

    return [*detail_cells(record), *(text(subject.id, part) for subject, part in columns)]


def table_of(pack: Pack, records: Sequence[Assessment], is_worded: bool = True) -> list[list[str]]:
    """Gives the header and the rows. Where a model made a record, a last column names it."""
    columns = columns_of(pack)
    rows = [header(pack, is_worded), *(row_of(each, columns) for each in records)]
    if any(models := [model_of(each) for each in records]):
        return [[*row, model] for row, model in zip(rows, [MODEL, *models], strict=True)]
    return rows


def model_of(item: Assessment | Unreadable) -> str:
    return str(item.meta.get("model") or "")


def form(pack: Pack, records: Sequence[Assessment] = ()) -> bytes:
    book, columns = new_book(), columns_of(pack)
    sheet = Sheet(book, "Assessments")
    about = About(
        book, FORM, [[RULES, pack.name], [pack.description], [pack.source], *([each] for each in _ADVICE)]
    )
    texts, *rows = table_of(pack, records)
    sheet.append(texts, bold=True)
    for row in rows:
        sheet.append(row)
    sheet.set_widths([24, 18, 12, 9, *(30 if each.part else 24 for each in columns)])
    for number, (subject, part) in enumerate(columns, len(DETAILS) + 1):
        letters = column_letters(number)
        sheet.cells[f"{letters}1"].fill = fill("F3F4F6" if part else "CFE6F7" if subject.domain else "FCE8A8")
        if part:
            sheet.cells.column_dimensions[letters].alignment = WRAPPED
        else:
            about.offer(choices(pack, subject), f"{letters}2:{letters}{_ROWS + len(records)}")
    lines = max(sum(len(line) // 22 + 1 for line in each.split("\n")) for each in texts)
    sheet.cells.row_dimensions[1].height = min(15 * lines + 6, 260)
    sheet.cells.freeze_panes = "C2"
    about.add_lists_to(sheet)
    return saved(book)
