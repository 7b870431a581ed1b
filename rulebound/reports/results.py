"""Every export lists each result once, and words its support in the same way."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from rulebound.audits.audit import Audited
from rulebound.audits.consensus import settled
from rulebound.audits.overview import Overview
from rulebound.checks.findings import Finding
from rulebound.errors import InputError
from rulebound.files.text import log_notice
from rulebound.records import Assessment, Record, Unreadable
from rulebound.records.assessment import BEFORE, DEPARTURE, as_assessment
from rulebound.records.naming import study_and_outcome
from rulebound.reports.judgements import Columns, columns
from rulebound.rules.tree import OVERALL
from rulebound.wording import named, printable


class Final(NamedTuple):
    record: Assessment
    findings: Sequence[Finding]
    study: str
    outcome: str

    @property
    def name(self) -> str:
        """Tells it from the other results of its outcome, as a trial's second comparison must be."""
        _, known, rest = self.record.id.partition(f"/{self.outcome} (")
        return f"{self.study} ({rest}" if known else self.study

    @property
    def breaks_rules(self) -> bool:
        return any(each.severity == "error" for each in self.findings)


def final_results(entries: Iterable[Audited]) -> list[Final]:
    """Takes the consensus where there is one. An unreadable record keeps its place, with nothing in it."""
    taken = list(entries)
    rules = next((as_assessment(each.item).rules for each in taken if isinstance(each.item, Record)), None)
    if rules is None:
        raise InputError("nothing could be audited.")
    records = [
        Assessment(id=item.id or item.where, where=item.where, rules=rules, meta=item.meta)
        if isinstance(item, Unreadable)
        else as_assessment(item)
        for item, _, _ in taken
    ]
    found = list(settled(zip(records, (each.result.findings for each in taken), strict=True)))
    results = [Final(each.record, each.findings, *study_and_outcome(each.record)) for each in found]
    _tell(
        (each.record for each in found if not each.record.rules.pack.judged.keys().isdisjoint(each.disputed)),
        "The assessors differ, with no consensus. Those judgements are left blank. See rulebound compare.",
    )
    for each in results:
        for finding in each.findings if BEFORE in each.record.meta else ():
            if finding.severity == "error":
                _tell([each.record], printable(f"The consensus breaks the rules. {finding.message}"))
    if any(each.record.meta.get("weight") for each in results):
        _tell(
            (each.record for each in results if each.record.weight is None),
            "The weight is missing, is disputed, or is no plain number (1,200 may be 1.2), so those outcomes are not weighted.",
        )
    return results


def review_results(overview: Overview) -> list[Final]:
    """Gives none unless the audit was of one review, with something in it that could be read."""
    return final_results(overview.review) if overview.review and overview.packs else []


def _tell(records: Iterable[Assessment], notice: str) -> None:
    if ids := [each.id for each in records]:
        log_notice(printable(named(ids, len(ids), 5)), notice)


def one_instrument(results: Iterable[Final]) -> Columns:
    found = columns(each.record.rules for each in results)
    if len(found) > 1:
        names = " and ".join(each.pack.name for each in found)
        raise InputError(f"one table cannot hold both {names}. Export them apart.")
    return found[0]


def support(record: Assessment, subject: str) -> list[str]:
    """Gives the assessor's words and quotes on one question or judgement, a paragraph each."""
    reason = record.reasons.get(subject, "")
    quotes = record.evidence[subject].quotes if subject in record.evidence else []
    marked = (
        each if each.startswith(('"', "“")) else f'"{each}"' for each in quotes if each and each not in reason
    )
    return [*filter(None, [reason]), *(f"Quote: {each}" for each in marked)]


def remarks(record: Assessment, subject: str) -> list[str]:
    """Remarks on the whole record stand with its overall judgement."""
    return list(record.remarks) if subject == OVERALL else []


def departure(record: Assessment, subject: str) -> list[str]:
    return [f"{DEPARTURE} {record.overrides[subject]}"] if subject in record.overrides else []


def whole_support(record: Assessment, judged: str) -> list[str]:
    """Adds to a judgement's support that of its questions, and last the reason for a departure."""
    questions = [each.id for each in record.rules.pack.inputs(judged) if each.domain]
    texts = [f"{id_}: {text}" for id_ in questions for text in support(record, id_)]
    return [*support(record, judged), *texts, *remarks(record, judged), *departure(record, judged)]
