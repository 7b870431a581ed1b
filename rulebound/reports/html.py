"""The HTML report is one self-contained page, for people who will read, filter and print it."""

import base64
import hashlib
from collections.abc import Iterable, Iterator
from html import escape
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
from jinja2 import Environment, FileSystemLoader, StrictUndefined

from rulebound.audits.audit import Audited
from rulebound.audits.overview import Overview
from rulebound.checks.counts import NO_GROUP, group_of
from rulebound.checks.feedback import why_incomplete
from rulebound.checks.findings import EVIDENTIAL, Finding, Result
from rulebound.records import Record, Unreadable, column_letters
from rulebound.records.naming import assessor_of
from rulebound.reports import figures as words
from rulebound.reports.formats import PAGE_RECORDS
from rulebound.reports.json import Summary
from rulebound.reports.judgement_plots import Look
from rulebound.reports.methods import methods_paragraph
from rulebound.reports.outcomes import named_outcomes
from rulebound.reports.plots import outcome_plots, plots
from rulebound.reports.repairs import changed_value
from rulebound.reports.results import review_results
from rulebound.rules.tree import OVERALL, Rule, Subject
from rulebound.version import __version__
from rulebound.wording import either, excerpt, named, spoken

MAX_BYTES, _OUTCOMES = 7_000_000, 60
TEMPLATES = Path(__file__).with_name("templates")


class _Input(NamedTuple):
    subject: Subject
    written: str
    is_at_fault: bool


class _Path(NamedTuple):
    """It leads from the values that went in to the rules that they met."""

    inputs: list[_Input]
    rules: list[Rule]


def script_hash(script: str) -> str:
    return base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()


def notebook_html(report: dict[str, Any]) -> str:
    """Shows a stored report, which has results but no records, in a frame that keeps its styles to itself."""
    results = msgspec.convert(report["records"], list[Result])
    figures = {key: value for key, value in report["summary"].items() if value is not None}
    entries = (Audited(Unreadable("", ""), each) for each in results)
    page = b"".join(html_report(entries, lambda: report | {"summary": figures}))
    style = "width: 100%; height: 40rem; border: 0; background: white"
    return f'<iframe title="Consistency audit" sandbox="allow-scripts" style="{style}" srcdoc="{escape(page.decode())}"></iframe>'


def html_report(entries: Iterable[Audited], summary: Summary) -> Iterator[bytes]:
    overview = Overview()
    faulty: list[Audited] = []
    sound: list[Audited] = []
    files: dict[str, None] = {}
    for entry in overview.watch(entries):
        kept = sound if entry.result.verdict == "consistent" and not entry.result.findings else faulty
        if len(kept) < PAGE_RECORDS:
            kept.append(entry)
        if entry.item.file:
            files[Path(entry.item.file).name] = None
    report, environment = summary(), _environment()
    figures, script = report["summary"], (TEMPLATES / "report.js").read_text(encoding="utf-8")
    rates = {label: figures["metrics"].get(key, {}) for key, label in words.METRICS.items()}
    results = review_results(overview)
    outcomes = named_outcomes(results)
    is_review = bool(results) and "gold" not in figures
    page = environment.get_template("report.html").render(
        is_review=is_review,
        to_do=sum(
            bool(each.result.findings) or each.result.verdict != "consistent"
            for each in overview.review or ()
        ),
        departures=words.departures(figures),
        outcomes=list(zip(outcomes[:_OUTCOMES], outcome_plots(outcomes, Look()), strict=False)),
        outcomes_in_all=len(outcomes),
        report=report,
        summary=figures,
        files=named(list(files), len(files), 3),
        version=__version__,
        metrics=[(label, rate) for label, rate in rates.items() if rate.get("n")],
        not_checked=list(words.not_checked(figures)),
        gold=list(words.gold_sentences(figures["gold"])) if "gold" in figures else [],
        groups=words.group_table(report) if len(report.get("groups", ())) > 1 else [],
        plots=plots(report, overview, Look()),
        rows=list(_rows((faulty + sound)[:PAGE_RECORDS], environment, report.get("by"), is_review)),
        methods=methods_paragraph(report, overview.packs, results) if overview.packs else "",
        script=script,
        script_hash=script_hash(script),
    )
    yield page.encode()


def _environment() -> Environment:
    environment = Environment(
        loader=FileSystemLoader(TEMPLATES),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "spoken": spoken,
        "in_words": words.in_words,
        "either": either,
        "excerpt": excerpt,
        "changed": changed_value,
        "n": "{:,}".format,
        "percent": "{:.1%}".format,
    }
    return environment


def _rows(entries: list[Audited], environment: Environment, by: str | None, is_review: bool) -> Iterator[str]:
    """Yields a row for each record, for as long as the page has room."""
    template, size = environment.get_template("record.html"), 0
    for item, result, repair in entries:
        record = item if isinstance(item, Record) else None
        row = template.render(
            result=result,
            is_review=is_review,
            group=_group(item, by),
            repair=repair,
            why=why_incomplete(result),
            findings=[
                (each, _path(record, each) if record else None, _cell(record, each))
                for each in result.findings
            ],
            outline=record.outline() if record else None,
        )
        size += len(row.encode())
        if size > MAX_BYTES:
            return
        yield row


def _group(item: Record | Unreadable, by: str | None) -> str:
    group = group_of(by, item.file, item.meta)
    return group if group != NO_GROUP else assessor_of(item) if isinstance(item, Record) else ""


def _cell(record: Record | None, finding: Finding) -> str:
    cell = record.value(finding.subject or "").cell if record else None
    if cell is None:
        return ""
    return f"Cell {column_letters(cell.column)}{cell.row}" + f" of the sheet {cell.sheet}" * bool(cell.sheet)


def _path(record: Record, finding: Finding) -> _Path | None:
    pack = record.rules.pack
    subject = pack.subjects.get(finding.subject or "")
    if subject is None or finding.level == EVIDENTIAL or not (finding.expected or pack.is_tabular):
        return None
    inputs = []
    if subject.id == OVERALL or not record.values.keys().isdisjoint(pack.questions):
        inputs = [
            _Input(each, excerpt(record.value(each.id).written, 20), each.id == subject.id)
            for each in pack.inputs(subject.domain or subject.id)
        ]
    rules = {rule.name: rule for rule in pack.rules}
    return _Path(inputs, [rules[name] for name in finding.rules if name in rules])
