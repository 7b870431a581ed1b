"""Everything that the command line writes from a file can be had from a review, by the same writers."""

import io
import json
import os
import zipfile
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any, NamedTuple

import msgspec

from rulebound.audits.metrics.compare import comparison
from rulebound.audits.outcomes import of_outcome
from rulebound.audits.overview import Overview
from rulebound.audits.summary import summary_of
from rulebound.checks.counts import BY_MODEL
from rulebound.checks.findings import KEEP_ANSWERS
from rulebound.checks.public_model import as_json
from rulebound.errors import InputError, RuleboundError
from rulebound.files.text import gathering_notices, log_notice
from rulebound.records import SCHEMA_VERSION, Record, Streamed, Unreadable
from rulebound.records.assessment import require_assessments
from rulebound.reports import form, plots
from rulebound.reports.comparison import comparison_lines
from rulebound.reports.csv import encode_rows
from rulebound.reports.explanations import explanation_lines
from rulebound.reports.formats import FORMATS, PAGE_GROUPS
from rulebound.reports.judgement_plots import COLOURS, Look
from rulebound.reports.meeting import meeting_sheet
from rulebound.reports.repairs import repair_lines
from rulebound.review import log
from rulebound.review.format import INPUT, SUFFIX
from rulebound.review.packs import pack_of
from rulebound.wording import excerpt
from rulebound.workspace import consensus, copies
from rulebound.workspace.reading import saved_map
from rulebound.workspace.space import Workspace


class Wanted(NamedTuple):
    """These narrow a download. None of them is a path."""

    outcome: str = ""
    colours: str = ""
    marks: str = ""
    suffix: str = ""
    input: str = ""
    rules: str = ""


class Download(NamedTuple):
    name: str
    data: bytes
    notices: list[str]


class Offer(NamedTuple):
    label: str
    ending: str
    write: Callable[[Workspace, Wanted], Iterable[bytes]]
    about: str = ""
    needs_domains: bool = False


def download(space: Workspace, key: str, wanted: Wanted) -> Download:
    offer = next((offers[key] for offers in (*OFFERS.values(), _OTHERS) if key in offers), None)
    if offer is None:
        raise RuleboundError(f'There is no download "{excerpt(key)}".')
    with gathering_notices() as notices:
        data = b"".join(offer.write(space, wanted))
    name = space.file.thing(_number(wanted), INPUT).name if wanted.input else space.name.removesuffix(SUFFIX)
    stem = os.path.splitext(os.path.basename(name))[0]
    return Download(stem + offer.ending.format(suffix=wanted.suffix), data, list(notices))


def _number(wanted: Wanted) -> int:
    return int(wanted.input) if wanted.input.isdecimal() and len(wanted.input) < 10 else 0


def _items(space: Workspace, wanted: Wanted) -> Iterable[Streamed]:
    records = space.records()
    if not records:
        raise InputError("The review holds no record yet.")
    for each in space.reader.cautions(records):
        log_notice(each.where, each.message)
    items = space.reader.items(records)
    return of_outcome(items, wanted.outcome, space.verifier.catalogue) if wanted.outcome else items


def _records(space: Workspace, wanted: Wanted) -> list[Record | Unreadable]:
    return [each for each in _items(space, wanted) if isinstance(each, Record | Unreadable)]


def _audit(name: str, space: Workspace, wanted: Wanted) -> Iterator[bytes]:
    format_, items = FORMATS[name], _items(space, wanted)
    audit = space.verifier.new_audit(by=BY_MODEL if format_.has_plots else None)
    found = audit.entries(items, format_.repairs) if format_.shows_records else audit.results(items)
    yield from format_.write(found, lambda: summary_of(audit, PAGE_GROUPS if name == "html" else None))
    if format_.is_export and summary_of(audit)["summary"]["verdicts"].keys() != {"consistent"}:
        log_notice(
            space.name, "Not every record is consistent. The export has the judgements as they are stated."
        )


def _figures(suffix: str, space: Workspace, wanted: Wanted) -> Iterator[bytes]:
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


def _lines(texts: Iterable[str]) -> Iterator[bytes]:
    return (f"{text}\n".encode(errors="replace") for text in texts)


def _document(value: Any) -> Iterator[bytes]:
    return _lines([json.dumps(value, indent=2, ensure_ascii=False)])


def _stored_records(space: Workspace, wanted: Wanted) -> Iterator[bytes]:
    for each in _records(space, wanted):
        if isinstance(each, Unreadable):
            log_notice(each.where, "It is unreadable, and so is not among the records.")
        else:
            yield msgspec.json.encode(each.as_written()) + b"\n"


def _repairs(space: Workspace, wanted: Wanted) -> Iterator[bytes]:
    return _lines(repair_lines(map(space.verifier.repair, _records(space, wanted)), KEEP_ANSWERS))


def _repairs_as_json(space: Workspace, wanted: Wanted) -> Iterator[bytes]:
    return (
        msgspec.json.encode(as_json(space.verifier.repair(each))) + b"\n" for each in _records(space, wanted)
    )


def _explanations(space: Workspace, wanted: Wanted) -> Iterator[bytes]:
    explained = map(space.verifier.explain, _records(space, wanted))
    return _lines(line for each in explained for line in explanation_lines(each))


def _compared(
    write: Callable[[Any, dict[str, Any]], Iterable[bytes]], space: Workspace, wanted: Wanted
) -> Iterable[bytes]:
    kept = set(map(id, _records(space, wanted)))
    paired = consensus.paired([each for each in space.records() if id(each.item) in kept])
    if not paired.pairs:
        raise InputError("No result has two assessors.")
    return write(paired, comparison(paired))


def _log(space: Workspace, _: Wanted) -> Iterator[bytes]:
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


def _copy(is_log: bool, space: Workspace, wanted: Wanted) -> Iterable[bytes]:
    input_ = space.file.thing(_number(wanted), INPUT)
    if wanted.suffix not in copies.suffixes(input_):
        raise RuleboundError(f"A copy of {input_.name} ends in one of {', '.join(copies.suffixes(input_))}.")
    copy = copies.corrected_copy(space, input_, wanted.suffix)
    return copy.log() if is_log else [copy.data]


def _form(space: Workspace, wanted: Wanted) -> list[bytes]:
    require_assessments(pack := pack_of(space.file, wanted.rules).pack)
    return [form.form(pack)]


def _of_audit(name: str, label: str, ending: str, about: str = "") -> dict[str, Offer]:
    return {name: Offer(label, ending, partial(_audit, name), about, FORMATS[name].is_export)}


OFFERS: dict[str, dict[str, Offer]] = {
    "For the manuscript": {
        **_of_audit(
            "docx", "Appendix", "-appendix.docx", "Each result's answers and judgements, with their support."
        ),
        **_of_audit(
            "methods", "Methods paragraph", "-methods.txt", "How the results were assessed and checked."
        ),
        **_of_audit("outcomes", "Summary by outcome", "-outcomes.txt", "What a GRADE rating starts from."),
    },
    "Figures": {
        f"figures-{kind}": Offer(
            f"Figures as {kind.upper()}", f"-figures-{kind}.zip", partial(_figures, f".{kind}")
        )
        for kind in ("svg", "png", "pdf")
    },
    "For other tools": {
        **_of_audit(
            "xlsx",
            "Annotated workbook",
            "-annotated.xlsx",
            "Every record as it now stands, with its findings.",
        ),
        **_of_audit("robvis", "robvis", "-robvis.csv"),
        **_of_audit("robvis-weighted", "robvis, with weights", "-robvis-weighted.csv"),
        **_of_audit("revman", "RevMan", "-revman.csv"),
        "form": Offer(
            "Blank form", "-form.xlsx", _form, "A workbook for someone to fill in.", needs_domains=True
        ),
        "records": Offer(
            "Records", "-records.jsonl", _stored_records, "With their quotes, as every command reads them."
        ),
    },
    "The audit": {
        **_of_audit("html", "Report", "-report.html", "One page to read, print or send."),
        **_of_audit("text", "Report as text", "-report.txt"),
        **_of_audit("csv", "Findings as a table", "-findings.csv"),
        **_of_audit("json", "Report as JSON", "-report.json"),
        **_of_audit("jsonl", "Results as JSON Lines", "-results.jsonl"),
        **_of_audit("junit", "Results as JUnit", "-junit.xml"),
        "explanations": Offer("Explanations", "-explanations.txt", _explanations),
        "repairs": Offer("Proposed repairs", "-repairs.txt", _repairs),
        "repairs-jsonl": Offer("Proposed repairs as JSON Lines", "-repairs.jsonl", _repairs_as_json),
    },
    "Two assessors": {
        "comparison": Offer(
            "Agreement",
            "-agreement.txt",
            partial(_compared, lambda _, report: _lines(comparison_lines(report))),
        ),
        "comparison-json": Offer(
            "Agreement as JSON", "-agreement.json", partial(_compared, lambda _, report: _document(report))
        ),
        "meeting": Offer(
            "Meeting sheet",
            "-meeting.xlsx",
            partial(_compared, lambda paired, report: [meeting_sheet(paired, report)]),
            "For deciding on paper. It starts without the decisions made here.",
        ),
    },
    "The review itself": {
        "log": Offer("Log of changes", "-log.csv", _log, "Who changed what, when, and from what to what."),
        "review": Offer(
            "A copy of the review",
            f"-copy{SUFFIX}",
            lambda space, _: [space.file.copy()],
            "To send or to keep.",
        ),
    },
}
_OTHERS = {
    "copy": Offer("Corrected copy", "-corrected{suffix}", partial(_copy, False)),
    "changes": Offer("Changed cells", "-corrected{suffix}.changes.csv", partial(_copy, True)),
    "map": Offer(
        "Map",
        ".map.json",
        lambda space, wanted: _document(saved_map(space.file.thing(_number(wanted), INPUT))),
    ),
}
