"""This is the plain way to check an assessment's three levels. It remembers nothing between records."""

from collections.abc import Collection, Mapping
from typing import NamedTuple

from msgspec.structs import replace

from rulebound.checks.assessments.aggregation import Aggregation
from rulebound.checks.assessments.atomic import DomainState, domain_state
from rulebound.checks.assessments.messages import Messages, Values
from rulebound.checks.assessments.outcome import Fault, Outcome, outcome_of
from rulebound.checks.assessments.scores import question_scores, record_scores
from rulebound.checks.checked import Checked
from rulebound.checks.counts import Count
from rulebound.checks.findings import Finding, severity
from rulebound.records import BLANK, NO_VALUE, Assessment, LoadedPack
from rulebound.rules.tree import OVERALL
from rulebound.solver.soundness import require_sound
from rulebound.wording import spoken


class Analysis(NamedTuple):
    """It holds what a record's answers and judgements come to, before anything is put into words."""

    states: Mapping[str, DomainState]
    """It has the state of each domain that has questions."""
    outcome: Outcome


class Logic:
    def __init__(self, rules: LoadedPack, profile: str) -> None:
        require_sound(rules.compiled)
        self.rules, self.compiled, self.pack, self.profile = rules, rules.compiled, rules.pack, profile
        self.questions = {
            domain: self.compiled.tables[domain].inputs
            for domain in self.pack.domains
            if self.pack.inputs(domain)
        }
        """It gives the ids of the questions of each domain that has any."""
        self.aggregation = Aggregation(self.compiled)
        self.messages = Messages(self.aggregation, profile)

    def check(self, record: Assessment) -> Checked:
        return self._checked(record, self.analyse(record.values, record.overrides))

    def _checked(self, record: Assessment, analysis: Analysis) -> Checked:
        values = record.values
        findings = [
            replace(each, where=record.place_of(each.subject))
            for each in self.findings(analysis, values, record.overrides)
            + self._empty_columns(record, analysis)
        ]
        if any(each.could_judge for each in record.unread):
            findings = [self._allowing_for_unread(each, analysis.outcome) for each in findings]
        findings += across_rows(record)
        return Checked(
            findings=findings,
            levels=analysis.outcome.levels,
            possible=analysis.outcome.possible,
            unchecked=tuple(record.unchecked),
            counts=self.scores(analysis),
            is_checked=bool(analysis.outcome.levels),
            is_whole=not (analysis.outcome.left_out or record.unchecked),
            needs_quotes=True,
            stands_on_evidence=True,
        )

    def _empty_columns(self, record: Assessment, analysis: Analysis) -> list[Finding]:
        """A table that has columns for the judgements does not leave that level out, even if they are empty."""
        outcome = analysis.outcome
        if not record.is_in_table or not outcome.is_answered or "domain" in outcome.levels:
            return []
        return [
            self._worded(
                Fault("missing-judgement", "aggregation" if id_ == OVERALL else "domain", id_),
                analysis,
                record.values,
                {},
            )
            for id_, value in record.judgements.items()
            if value.read == BLANK
        ]

    def _allowing_for_unread(self, finding: Finding, outcome: Outcome) -> Finding:
        """An overall judgement that is worse than its domains may rest on one that was not read."""
        if finding.code not in ("overall-too-high", "overall-too-low"):
            return finding
        place = self.aggregation.judgements.index
        if place(outcome.stated[OVERALL]) < max(map(place, self.aggregation.possible(outcome.standing))):
            return finding
        message = f"{finding.message} It may rest on a judgement that was not read."
        return replace(finding, code="overall-undetermined", severity="warning", message=message)

    def analyse(self, values: Values, overridden: Collection[str] = ()) -> Analysis:
        states = {
            domain: domain_state(self.compiled, domain, [values.get(id_, NO_VALUE).read for id_ in ids])
            for domain, ids in self.questions.items()
        }
        stated = {id_: values.get(id_, NO_VALUE).read for id_ in self.pack.domains}
        if OVERALL in values:
            stated[OVERALL] = values[OVERALL].read
        return Analysis(states, outcome_of(self.aggregation, states, stated, overridden))

    def scores(self, analysis: Analysis) -> list[Count]:
        counts = record_scores(self.aggregation, analysis.states, analysis.outcome)
        if analysis.outcome.is_answered:
            for state in analysis.states.values():
                counts += question_scores(state)
        return counts

    def findings(self, analysis: Analysis, values: Values, overrides: Mapping[str, str]) -> list[Finding]:
        """Gives the findings domain by domain, and then the one on the overall judgement."""
        states, outcome = analysis
        findings = []
        for subject in (*self.pack.domains, OVERALL):
            if outcome.is_answered and subject in states:
                for slip in states[subject].slips:
                    findings.append(self.messages.slip(slip, states[subject], values))
            if subject in outcome.faults:
                findings.append(self._worded(outcome.faults[subject], analysis, values, overrides))
        return findings

    def _worded(
        self, fault: Fault, analysis: Analysis, values: Values, overrides: Mapping[str, str]
    ) -> Finding:
        subject, outcome = fault.subject, analysis.outcome
        stated = values.get(subject, NO_VALUE)
        if not stated.is_valid:
            if subject == OVERALL:
                possible = tuple(self.aggregation.possible(outcome.standing))
            else:
                possible = outcome.possible.get(subject) or self.pack.domains[subject].allowed
            return self.messages.unusable(fault, stated, possible)
        override = overrides[subject] if fault.code == "override" else ""
        if subject == OVERALL:
            return self.messages.overall(fault, stated.read, outcome.standing, override)
        return self.messages.domain(fault, analysis.states[subject], values, override)


def across_rows(record: Assessment) -> list[Finding]:
    found = []
    for id_, other, where in record.differs:
        message = (
            f"Question {id_} is {spoken(record.value(id_).read)} here, but {spoken(other)} for the same study at {where}."
            " It is about the study, so it cannot depend on the result."
        )
        code = "differs-within-study"
        found.append(Finding(code, "input", severity(code), id_, message, where=record.place_of(id_)))
    if record.duplicate_of:
        message = f"The same study, outcome and assessor are also at {record.duplicate_of}. Both are audited."
        found.append(Finding("duplicate", "input", severity("duplicate"), None, message, where=record.where))
    return found
