"""Each function here hands a review to one of the writers that the command line uses."""

import io
import zipfile
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple

from rulebound.audits.metrics.compare import comparison
from rulebound.audits.outcomes import of_outcome
from rulebound.audits.overview import Overview
from rulebound.audits.summary import summary_of
from rulebound.checks.counts import BY_MODEL
from rulebound.checks.findings import KEEP_ANSWERS
from rulebound.checks.public_model import as_json
from rulebound.errors import InputError, RuleboundError
from rulebound.files.text import log_notice
from rulebound.records import SCHEMA_VERSION, Record, Streamed, Unreadable
from rulebound.records.assessment import require_assessments
from rulebound.reports import form, plots
from rulebound.reports.csv import encode_rows
from rulebound.reports.encoding import json_lines, lines
from rulebound.reports.explanations import explanation_lines
from rulebound.reports.formats import FORMATS, PAGE_GROUPS
from rulebound.reports.judgement_plots import COLOURS, Look
from rulebound.reports.repairs import repair_lines
from rulebound.review import log
from rulebound.review.format import INPUT, Thing, number_in
from rulebound.review.packs import pack_of
from rulebound.workspace import consensus, copies
from rulebound.workspace.glance import NOT_READ, instrument_of
from rulebound.workspace.holdings import cautions
from rulebound.workspace.space import Workspace


class Wanted(NamedTuple):
    """These narrow a download. None of them is a path."""

    outcome: str = ""
    instrument: str = ""
    colours: str = ""
    marks: str = ""
    suffix: str = ""
    input: str = ""
    rules: str = ""


def input_of(space: Workspace, wanted: Wanted) -> Thing:
    return space.file.thing(number_in(wanted.input), INPUT)


def _items(space: Workspace, wanted: Wanted) -> Iterable[Streamed]:
    records = space.records()
    if wanted.instrument:
        records = [each for each in records if instrument_of(each.item) in (wanted.instrument, NOT_READ)]
    if not records:
        raise InputError("The review holds no record yet.")
    for each in cautions(space):
        log_notice(each.where, each.message)
    items = space.reader.items(records)
    return of_outcome(items, wanted.outcome, space.verifier.catalogue) if wanted.outcome else items


def _records(space: Workspace, wanted: Wanted) -> list[Record | Unreadable]:
    return [each for each in _items(space, wanted) if isinstance(each, Record | Unreadable)]


def audited(name: str, space: Workspace, wanted: Wanted) -> Iterator[bytes]:
    format_, items = FORMATS[name], _items(space, wanted)
    audit = space.verifier.new_audit(by=BY_MODEL if format_.has_plots else None)
    found = audit.entries(items, format_.repairs) if format_.shows_records else audit.results(items)
    yield from format_.write(found, lambda: summary_of(audit, PAGE_GROUPS if name == "html" else None))
    if format_.is_export and summary_of(audit)["summary"]["verdicts"].keys() != {"consistent"}:
        log_notice(
            space.name, "Not every record is consistent. The export has the judgements as they are stated."
        )


def figures(suffix: str, space: Workspace, wanted: Wanted) -> Iterator[bytes]:
    audit, overview = space.verifier.new_audit(by=BY_MODEL), Overview()
    deque(overview.watch(audit.entries(_items(space, wanted))), maxlen=0)
    look = Look(wanted.colours if wanted.colours in COLOURS else Look().colours, wanted.marks != "no")
    found, notice = plots.all_plots(summary_of(audit), overview, look)
    if not found:
        raise InputError("There is nothing to draw yet.")
    if notice:
        log_notice(space.name, notice)
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for plot in found:
            archive.writestr(plot.name + suffix, plots.ENCODERS[suffix](plot))
    yield buffer.getvalue()


def stored_records(space: Workspace, wanted: Wanted) -> Iterator[bytes]:
    for each in _records(space, wanted):
        if isinstance(each, Unreadable):
            log_notice(each.where, "It is unreadable, so its line has only the cause.")
            cause = f"the original could not be read: {each.cause}"
            yield from json_lines([{"id": each.id or each.where, "error": cause}])
        else:
            yield from json_lines([_with_details(each)])


def _with_details(record: Record) -> dict[str, Any]:
    """A claim or a document is written as it was given, which lacks the name and the sign-off that it got here."""
    written = record.as_written()
    has_room = record.meta and isinstance(written.get("meta", {}), dict)
    return {"id": record.id} | written | ({"meta": record.meta} if has_room else {})


def repairs(space: Workspace, wanted: Wanted) -> Iterable[bytes]:
    return lines(repair_lines(map(space.verifier.repair, _records(space, wanted)), KEEP_ANSWERS))


def repairs_as_json(space: Workspace, wanted: Wanted) -> Iterable[bytes]:
    return json_lines(as_json(space.verifier.repair(each)) for each in _records(space, wanted))


def explanations(space: Workspace, wanted: Wanted) -> Iterable[bytes]:
    explained = map(space.verifier.explain, _records(space, wanted))
    return lines(line for each in explained for line in explanation_lines(each))


def compared(
    write: Callable[[Any, dict[str, Any]], Iterable[bytes]], space: Workspace, wanted: Wanted
) -> Iterable[bytes]:
    kept = set(map(id, _records(space, wanted)))
    paired = consensus.paired([each for each in space.records() if id(each.item) in kept])
    if not paired.pairs:
        raise InputError("No result has two assessors.")
    return write(paired, comparison(paired))


def changes(space: Workspace, _: Wanted) -> Iterator[bytes]:
    rows = [
        (step.number, step.at, step.who, step.what, *each, step.undoes, step.undone_by, SCHEMA_VERSION)
        for step in reversed(log.history(space.file))
        for each in log.changes(space.file, step.number)
    ]
    header = (
        "step",
        "when",
        "who",
        "what",
        "record",
        "part",
        "from",
        "to",
        "undoes",
        "undone_by",
        "schema_version",
    )
    return encode_rows([header, *rows])


def corrected(is_log: bool, space: Workspace, wanted: Wanted) -> Iterable[bytes]:
    input_ = input_of(space, wanted)
    if wanted.suffix not in copies.suffixes(input_):
        raise RuleboundError(f"A copy of {input_.name} ends in one of {', '.join(copies.suffixes(input_))}.")
    copy = copies.corrected_copy(space, input_, wanted.suffix)
    return copy.log() if is_log else [copy.data]


def blank_form(space: Workspace, wanted: Wanted) -> list[bytes]:
    require_assessments(pack := pack_of(space.file, wanted.rules).pack)
    return [form.form(pack)]
