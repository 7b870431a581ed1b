"""Everything that the command line writes from a file can be had from a review. This table offers it."""

import os
from collections.abc import Callable, Iterable
from functools import partial
from typing import NamedTuple

from rulebound.errors import RuleboundError
from rulebound.files.text import gathering_notices
from rulebound.reports.comparison import comparison_lines
from rulebound.reports.encoding import document, lines
from rulebound.reports.formats import FORMATS
from rulebound.reports.meeting import meeting_sheet
from rulebound.review.format import SUFFIX
from rulebound.wording import excerpt
from rulebound.workspace import writers
from rulebound.workspace.reading import saved_map
from rulebound.workspace.space import Workspace
from rulebound.workspace.writers import Wanted

_ON_THE_PAGE = {
    "See rulebound compare.": "Decide them under Consensus.",
    "Write .jsonl instead.": 'Download "Records" instead.',
    "This takes assessments with": "Choose an instrument above. This takes assessments with",
    "Export them apart.": "Choose an instrument above.",
    "name them in a column Assessor.": "see that each record names its own assessor.",
    "see --outcome.": "choose an outcome above.",
    "--plots draws all": "the figures here have all",
}
"""A writer's advice names the command line's way."""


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
        try:
            data = b"".join(offer.write(space, wanted))
        except RuleboundError as error:
            raise type(error)(_for_the_page(str(error))) from None
    name = writers.input_of(space, wanted).name if wanted.input else space.name.removesuffix(SUFFIX)
    stem = os.path.splitext(os.path.basename(name))[0]
    return Download(stem + offer.ending.format(suffix=wanted.suffix), data, list(map(_for_the_page, notices)))


def _for_the_page(notice: str) -> str:
    for ours, instead in _ON_THE_PAGE.items():
        notice = notice.replace(ours, instead)
    return notice


def _of_audit(name: str, label: str, ending: str, about: str = "") -> dict[str, Offer]:
    return {name: Offer(label, ending, partial(writers.audited, name), about, FORMATS[name].is_export)}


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
            f"Figures as {kind.upper()}", f"-figures-{kind}.zip", partial(writers.figures, f".{kind}")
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
            "Blank form",
            "-form.xlsx",
            writers.blank_form,
            "A workbook for someone to fill in.",
            needs_domains=True,
        ),
        "records": Offer(
            "Records",
            "-records.jsonl",
            writers.stored_records,
            "With their quotes, as every command reads them.",
        ),
    },
    "The audit": {
        **_of_audit("html", "Report", "-report.html", "One page to read, print or send."),
        **_of_audit("text", "Report as text", "-report.txt"),
        **_of_audit("csv", "Findings as a table", "-findings.csv"),
        **_of_audit("json", "Report as JSON", "-report.json"),
        **_of_audit("jsonl", "Results as JSON Lines", "-results.jsonl"),
        **_of_audit("junit", "Results as JUnit", "-junit.xml"),
        "explanations": Offer("Explanations", "-explanations.txt", writers.explanations),
        "repairs": Offer("Proposed repairs", "-repairs.txt", writers.repairs),
        "repairs-jsonl": Offer("Proposed repairs as JSON Lines", "-repairs.jsonl", writers.repairs_as_json),
    },
    "Two assessors": {
        "comparison": Offer(
            "Agreement",
            "-agreement.txt",
            partial(writers.compared, lambda _, report: lines(comparison_lines(report))),
        ),
        "comparison-json": Offer(
            "Agreement as JSON",
            "-agreement.json",
            partial(writers.compared, lambda _, report: document(report)),
        ),
        "meeting": Offer(
            "Meeting sheet",
            "-meeting.xlsx",
            partial(writers.compared, lambda paired, report: [meeting_sheet(paired, report)]),
            "For deciding on paper. It starts without the decisions made here.",
        ),
    },
    "The review itself": {
        "log": Offer(
            "Log of changes", "-log.csv", writers.changes, "Who changed what, when, and from what to what."
        ),
        "review": Offer(
            "A copy of the review",
            f"-copy{SUFFIX}",
            lambda space, _: [space.file.copy()],
            "To send or to keep.",
        ),
    },
}
_OTHERS = {
    "copy": Offer("Corrected copy", "-corrected{suffix}", partial(writers.corrected, False)),
    "changes": Offer("Changed cells", "-corrected{suffix}.changes.csv", partial(writers.corrected, True)),
    "map": Offer(
        "Map",
        ".map.json",
        lambda space, wanted: document(saved_map(writers.input_of(space, wanted))),
    ),
}
