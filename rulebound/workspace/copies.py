"""A corrected copy of an input holds the answers and judgements as they now stand in the review."""

import os

from rulebound.checks.proposals import Repair, change
from rulebound.errors import InputError
from rulebound.files.text import log_notice
from rulebound.readers.json_lines import decoded
from rulebound.records import Notice, Record, Unreadable, Value
from rulebound.records.assessment import as_assessment
from rulebound.reports.copies.corrected import CHANGED, TEXTS, WORKBOOKS, Copy, corrected
from rulebound.review.format import Thing
from rulebound.rules.tree import Subject
from rulebound.wording import named, plural
from rulebound.workspace.rereading import by_place, catalogue_for, earlier_records, reading
from rulebound.workspace.space import Workspace

_NOT_CARRIED = {
    "override": "reasons for departures",
    "reason": "support",
    "evidence": "quotes",
    "detail": "names and weights",
    "gone": "removals",
}


def suffixes(input_: Thing) -> list[str]:
    """The file's own kind comes first."""
    own = os.path.splitext(input_.name)[1].lower()
    return list(dict.fromkeys([own if own in (*WORKBOOKS, *TEXTS[:2]) else ".xlsx", ".xlsx", ".csv"]))


def corrected_copy(space: Workspace, input_: Thing, suffix: str) -> Copy:
    file, catalogue = space.file, catalogue_for(space.file, input_)
    catalogue.keeps_tables = True
    items = [
        each for each in decoded(reading(file, input_, catalogue), catalogue) if not isinstance(each, Notice)
    ]
    things, repaired, left = earlier_records(file, input_), [], dict[str, list[str]]()
    for place, item in by_place(items).items():
        if place not in things:
            raise InputError(
                f"{item.where} is now read in another way than when it was added. Take the annotated workbook."
            )
        held = space.reader.alone(things[place])
        repaired.append((item, _differences(item, held.item)))
        for field, words in _NOT_CARRIED.items():
            if getattr(held.thing.marks, field):
                left.setdefault(words, []).append(held.name)
        if isinstance(item, Unreadable) and isinstance(held.item, Record):
            left.setdefault("records that were filled in by hand", []).append(held.name)
    if not any(isinstance(each, Record) for each in items):
        raise InputError(f"{input_.name} gives no record.")
    copy = corrected(file.data(input_.number), input_.name, suffix, repaired, catalogue)
    for words, names in left.items():
        log_notice(
            named(names, len(names), 5),
            f"The copy lacks your changes to {words}. The annotated workbook has them.",
        )
    if any(each.cell and each.cell.sheet for each in copy.edits):
        log_notice(
            input_.name,
            "Columns and sheets that repeat or work out a changed value, such as an algorithm's, still have the old one.",
        )
    if count := sum(each.state != CHANGED for each in copy.edits):
        log_notice(
            input_.name,
            f"{plural(count, 'change')} could not be put in a cell. The list of changes says why.",
        )
    if any(not each.thing.input for each in space.records()):
        log_notice(
            input_.name,
            "A consensus or a record that was added here is not in the copy. The annotated workbook has it.",
        )
    return copy


def _differences(read: Record | Unreadable, now: Record | Unreadable) -> Repair:
    changes = []
    if isinstance(read, Record) and isinstance(now, Record):
        for id_, subject in as_assessment(read).rules.pack.subjects.items():
            before, after = read.value(id_), now.value(id_)
            if before.read != after.read and id_ in now.values:
                changes.append(change(id_, before.written, _text(subject, before, after)))
    return Repair(id=read.id, where=read.where, changes=changes, questions=[], verdict="", record=None)


def _text(subject: Subject, before: Value, after: Value) -> str:
    """A bare number was typed in the pack's unit, and the file's column may have another."""
    if subject.is_choice or not after.is_valid:
        return after.read if after.is_valid else ""
    unit = subject.number.unit if subject.number and subject.number.units and not subject.many else ""
    is_bare, was_bare = (not any(map(str.isalpha, each.written or "")) for each in (after, before))
    return (
        f"{after.written} {unit}"
        if unit and is_bare and not (was_bare and before.is_valid)
        else after.written or ""
    )
