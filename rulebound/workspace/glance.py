"""The review at a glance is a table for each instrument, of its results by its domains."""

from collections import Counter
from collections.abc import Iterable
from itertools import groupby
from typing import NamedTuple

from rulebound.checks.findings import VERDICTS
from rulebound.records import Record, Unreadable
from rulebound.records.naming import assessor_of, study_and_outcome
from rulebound.reports.judgement_plots import Look, Painter, Style
from rulebound.reports.judgements import columns
from rulebound.rules.tree import NA, Subject
from rulebound.wording import excerpt
from rulebound.workspace.paging import paged
from rulebound.workspace.space import Checked, Workspace
from rulebound.workspace.wording import shown, title

PAGE = 200
STATES = {
    "attention": "needs attention",
    "model": "a model's, not signed off",
    "signed": "signed off",
    "unsigned": "not signed off",
}
UNNAMED, NOT_READ = "(none)", "Not read"
_SEVERITIES = ("error", "warning", "note")


class Filters(NamedTuple):
    outcome: str = ""
    assessor: str = ""
    verdict: str = ""
    state: str = ""
    search: str = ""


class Light(NamedTuple):
    domain: str
    label: str
    style: Style | None
    """A number has none, and is shown as it is."""
    severity: str
    """It is that of the worst finding in the domain."""


class Row(NamedTuple):
    checked: Checked
    study: str
    outcome: str
    assessor: str
    lights: list[Light]
    conclusion: str

    @property
    def lacks_answers(self) -> bool:
        """Its pack has questions, but it has only judgements, so little could be checked."""
        record = self.checked.held.item
        is_asked = isinstance(record, Record) and record.rules.pack.questions
        return bool(is_asked) and "atomic" not in self.checked.result.checked


class Table(NamedTuple):
    name: str
    domains: dict[str, str]
    """It gives each domain's description by its heading."""
    rows: list[Row]
    legend: dict[str, Style]


class Glance(NamedTuple):
    tables: list[Table]
    verdicts: dict[str, int]
    choices: dict[str, list[str]]
    total: int
    matching: int
    signed: int
    departures: int
    page: int
    pages: int


def glance(space: Workspace, filters: Filters, page: int = 1) -> Glance:
    rows = [_row(space.checked(each)) for each in space.records()]
    matching = [each for each in rows if _matches(each, filters)]
    instruments, results = (
        {name: n for n, name in enumerate(dict.fromkeys(map(key, rows)))} for key in (_instrument, _result)
    )
    matching.sort(key=lambda each: (instruments[_instrument(each)], results[_result(each)]))
    on_page, page, pages = paged(matching, page, PAGE)
    counts = Counter(each.checked.result.verdict for each in rows)
    return Glance(
        tables=[_table(*each) for each in groupby(on_page, _instrument)],
        verdicts={each: counts[each] for each in VERDICTS if counts[each]},
        choices={
            "outcome": distinct(each.outcome or UNNAMED for each in rows),
            "assessor": distinct(each.assessor or UNNAMED for each in rows),
        },
        total=len(rows),
        matching=len(matching),
        signed=sum(bool(each.checked.held.signed) for each in rows),
        departures=sum(any(one.code == "override" for one in each.checked.result.findings) for each in rows),
        page=page,
        pages=pages,
    )


def distinct(names: Iterable[str]) -> list[str]:
    """Names that differ only in case are one."""
    return sorted({each.casefold(): each for each in names}.values(), key=str.casefold)


def next_needing_attention(space: Workspace, after: int) -> int | None:
    """It goes round from the end of the review to its start."""
    records = space.records()
    start = next((n + 1 for n, each in enumerate(records) if each.number == after), 0)
    others = (each for each in (*records[start:], *records[:start]) if each.number != after)
    return next((each.number for each in others if space.checked(each).needs_attention), None)


def _row(checked: Checked) -> Row:
    record = checked.held.item
    if not isinstance(record, Record):
        return Row(checked, checked.held.name, "", "", [], record.cause)
    outline = record.outline()
    conclusion = (
        ": ".join(excerpt(each, 160) for each in (outline.conclusion, outline.about) if each)
        if outline
        else ""
    )
    return Row(checked, *study_and_outcome(record), assessor_of(record), [], conclusion)


def instrument_of(item: Record | Unreadable) -> str:
    """The variants of an instrument are one, since one table can hold their judgements."""
    if isinstance(item, Unreadable):
        return NOT_READ
    return item.rules.pack.lineage[0] if item.stated else item.rules.pack.name


def _instrument(row: Row) -> str:
    return instrument_of(row.checked.held.item)


def _result(row: Row) -> str:
    """The assessments of one result stand together, whatever files they are from."""
    return f"{row.study}/{row.outcome}".casefold() if row.assessor else str(row.checked.held.number)


def _matches(row: Row, filters: Filters) -> bool:
    held = row.checked.held
    states = {
        "attention": row.checked.needs_attention,
        "model": held.is_models and not held.signed,
        "signed": bool(held.signed),
        "unsigned": not held.signed,
    }
    return (
        filters.outcome.casefold() in ("", (row.outcome or UNNAMED).casefold())
        and filters.assessor.casefold() in ("", (row.assessor or UNNAMED).casefold())
        and filters.verdict in ("", row.checked.result.verdict)
        and states.get(filters.state, True)
        and filters.search.strip().casefold() in held.name.casefold()
    )


def _table(name: str, found: Iterable[Row]) -> Table:
    rows = list(found)
    records = [item for each in rows if isinstance(item := each.checked.held.item, Record)]
    if not records:
        return Table(name, {}, rows, {})
    painter = Painter(columns(each.rules for each in records)[0], Look())
    subjects = painter.subjects.values()
    for row, record in zip(rows, records, strict=True):
        row.lights.extend(_light(painter, row.checked, record, each) for each in subjects)
    legend = {
        painter.label(each, value): painter.style(each, value) for each in subjects for value in each.values
    }
    legend |= {each.label: each.style for row in rows for each in row.lights if each.style}
    return Table(name, {title(each): each.description for each in subjects}, rows, legend)


def _light(painter: Painter, checked: Checked, record: Record, subject: Subject) -> Light:
    pack, id_ = record.rules.pack, subject.id
    within = {id_, *(each.id for each in pack.inputs(id_) if each.domain)}
    found = {each.severity for each in checked.result.findings if each.subject in within}
    severity = next((each for each in _SEVERITIES if each in found), "")
    value = record.value(id_).read if id_ in pack.judged else NA
    if not subject.values and record.value(id_).is_valid:
        return Light(id_, shown(record, id_), None, severity)
    return Light(id_, painter.label(subject, value), painter.style(subject, value), severity)
