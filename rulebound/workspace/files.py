"""Files of assessments and trial reports are added to a review, which keeps a copy of each."""

import hashlib
import os
from itertools import count
from typing import Any

from rulebound.errors import InputError, RuleboundError
from rulebound.evidence.files import file_name
from rulebound.readers.reviews.reader import Held
from rulebound.records import Record
from rulebound.records.naming import assessor_of, is_consensus_name, result_id, study_and_outcome
from rulebound.review.file import ReviewFile
from rulebound.review.format import INPUT, REMOVED, REPORT, StoredFile, Thing, decoded, is_review
from rulebound.review.log import Author, Said, Step
from rulebound.review.reports import report_in
from rulebound.wording import plural, printable
from rulebound.workspace.linking import link, link_by_name
from rulebound.workspace.questions import has_columns
from rulebound.workspace.rereading import read_again
from rulebound.workspace.space import Workspace

MAX_BYTES = 100 << 20


def digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def digest_of(thing: Thing) -> str:
    return decoded(thing.body, StoredFile).digest


def add_input(
    space: Workspace,
    step: Step,
    name: str,
    data: bytes,
    rules: str = "",
    map_: dict[str, Any] | None = None,
    reads_packs: bool = False,
) -> int:
    """A file that gives no record is kept if a map could change that."""
    if is_review(data):
        raise InputError(f"{name}: it is a review. Open it with: rulebound open {name}")
    name = _free_name(space.file, INPUT, name, data)
    number = step.add(INPUT, name, StoredFile(digest(data), reads_packs=reads_packs), data=data)
    step.mark(number, "rules", rules or None, Said(name, "rules", "", rules))
    step.mark(number, "map", map_, Said(name, "map", "", "as given"))
    read_again(step, space.file.thing(number))
    # It has been read, so the end of the step need not read it again.
    step.touched[number] = set()
    thing, records = space.file.thing(number), space.file.records_of(number)
    refusal = decoded(thing.body, StoredFile).refusal
    if not records and not has_columns(space.file, thing):
        raise InputError(f"{name}: {refusal or 'it holds no record.'}")
    _tell_assessors_apart(space, step, thing)
    step.what = f"Added {name}" + (f", with {plural(len(records), 'record')}" if records else "")
    return number


def add_report(space: Workspace, step: Step, name: str, data: bytes, record: int = 0) -> Thing:
    """It is linked to the study of `record`, to a review's only study, or to those that are named like it."""
    ours = digest(data)
    known = [each for each in space.file.things(REPORT) if digest_of(each) == ours]
    report = known[0] if known and record else keep_report(space, step, name, data)
    records = space.reader.all()
    studies = {each.number: _study(each) for each in records if isinstance(each.item, Record)}
    wanted = studies.get(record) or (
        next(iter(studies.values())) if len(set(studies.values())) == 1 else None
    )
    for each in records:
        if each.number == record or (wanted and studies.get(each.number) == wanted and not each.report):
            link(step, each, report)
    link_by_name(step, [each for each in records if each.number not in step.touched])
    linked = sum("report" in fields for fields in step.touched.values())
    step.what = f"Added the report {report.name}, linked to {plural(linked, 'record')}"
    return report


def keep_report(space: Workspace, step: Step, name: str, data: bytes) -> Thing:
    name = _free_name(space.file, REPORT, name, data)
    try:
        report_in(data, name)
    except InputError as error:
        raise InputError(f"{name}: {error}") from None
    return space.file.thing(step.add(REPORT, name, StoredFile(digest(data)), data=data))


def remove(step: Step, number: int) -> None:
    thing = step.file.thing(number, INPUT, REPORT)
    for each in [thing, *step.file.records_of(number)]:
        step.require_seen(each.number)
    step.mark(number, "gone", REMOVED, Said(thing.name, f"the {thing.kind}", "", "removed"))
    step.what = f"Removed {thing.name}"


def upload(
    space: Workspace, author: Author, kind: str, name: str, data: bytes, record: int, rules: str
) -> tuple[int, str]:
    """Only the last part of the name is kept, and that is only shown."""
    name = printable(file_name(name)).strip()[-200:] or "upload"
    with space.step(author) as step:
        if kind == REPORT:
            return add_report(space, step, name, data, record).number, step.what
        return add_input(space, step, name, data, rules), step.what


def _free_name(file: ReviewFile, kind: str, name: str, data: bytes) -> str:
    if len(data) > MAX_BYTES:
        raise InputError(f"{name}: a review keeps files of up to {MAX_BYTES >> 20} MiB.")
    others = file.things(kind)
    if any(each.name == name and digest_of(each) == digest(data) for each in others):
        raise RuleboundError(f"{name} is in the review already.")
    (stem, suffix), taken = os.path.splitext(name), {each.name for each in others}
    return next(each for n in count(1) if (each := f"{stem} ({n}){suffix}" if n > 1 else name) not in taken)


def _study(held: Held) -> str:
    return study_and_outcome(held.item)[0].casefold() if isinstance(held.item, Record) else ""


def _tell_assessors_apart(space: Workspace, step: Step, added: Thing) -> None:
    """Two files that assess the same results and name nobody are two assessors, who go by the files' names."""
    unnamed: dict[int, set[str]] = {}
    ours: set[str] = set()
    theirs: set[str] = set()
    for each in space.reader.all() if len(space.file.things(INPUT)) > 1 else ():
        if isinstance(each.item, Record):
            name = result_id(each.item).casefold()
            (ours if each.thing.input == added.number else theirs).add(name)
            if each.thing.input and not assessor_of(each.item):
                unnamed.setdefault(each.thing.input, set()).add(name)
    for n, input_ in enumerate(space.file.things(INPUT), 1):
        if unnamed.get(input_.number, set()) & ours & theirs:
            stem = os.path.splitext(input_.name)[0]
            name = f"Assessor {n}" if is_consensus_name(stem) else stem
            step.mark(input_.number, "assessor", name, Said(input_.name, "assessor", "", name))
