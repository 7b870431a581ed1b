"""This checker takes assessments of any pack, by its typed formulas."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from rulebound.checks.assessments.grades import level_grades
from rulebound.checks.assessments.schema import assessment_schema
from rulebound.checks.courses import Course, Grounds, in_words
from rulebound.checks.findings import TOO_LARGE, Result
from rulebound.checks.protocol import DictChecker
from rulebound.checks.typed.analysis import Analysis
from rulebound.checks.typed.logic import UNSOLVED, TypedLogic, reads_of
from rulebound.errors import InputError
from rulebound.records import Assessment, Value
from rulebound.records.amounts import canonical
from rulebound.rules.tree import NA, Pack

if TYPE_CHECKING:
    from rulebound.checks.evaluations import Evaluation
    from rulebound.checks.explanations import Explanation
    from rulebound.checks.proposals import Repair


class TypedChecker(TypedLogic):
    shortcuts = None

    @property
    def dict_checker(self) -> DictChecker | None:
        return None

    def explain(self, record: Assessment) -> "Explanation":
        from rulebound.checks.explanations import Explanation
        from rulebound.checks.typed.explain import explained

        result = self.check(record).result(record, self.profile)
        try:
            judgements = explained(Analysis(self.situation(reads_of(record.values))), record)
        except UNSOLVED:
            judgements = []
        return Explanation(
            id=record.id,
            where=record.where,
            rules=self.pack.name,
            kind=self.pack.kind,
            verdict=result.verdict,
            cause="" if judgements else "The rules could not be worked out for this record in time.",
            next=next((each.next for each in judgements if each.next), None),
            judgements=judgements,
            findings=[each.message for each in result.findings if each.subject not in self.pack.judged],
        )

    def repair(self, record: Assessment, keep: str) -> "Repair":
        from rulebound.checks.typed.repairs import repair

        return repair(self, record, keep)

    def evaluate(self, record: Assessment) -> "Evaluation":
        from rulebound.checks.typed.evaluation import evaluate

        try:
            return evaluate(self.situation(reads_of(record.values)), record)
        except UNSOLVED:
            raise InputError(TOO_LARGE) from None

    def course(self, record: Assessment) -> Course:
        try:
            analysis = self.analysis(reads_of(record.values), tuple(record.overrides))
        except UNSOLVED:
            return Course(dict.fromkeys(self.pack.questions, True), {})
        mapped = [id_ for id_ in self.pack.judged if analysis.model.judged[id_].is_mapped]
        asked = {id_: each.asked for id_, each in analysis.standings.items()}
        return Course(asked, {id_: analysis.possible[id_].texts for id_ in mapped})

    def grounds(self, record: Assessment) -> dict[str, Grounds]:
        from rulebound.checks.typed.explain import derivations

        settled = [id_ for id_, values in self.course(record).possible.items() if len(values) == 1]
        try:
            situation = self.situation(reads_of(record.values))
            trees = {id_: derivations(situation, id_)[:1] for id_ in settled}
        except UNSOLVED:
            return {}
        return {
            id_: Grounds([], [text for tree in each for text in in_words(tree)])
            for id_, each in trees.items()
        }

    def possible(self, values: Mapping[str, Value]) -> Mapping[str, Sequence[str]]:
        try:
            return self.analysis(reads_of(values)).texts
        except UNSOLVED:
            return {}

    def settled(self, record: Assessment) -> dict[str, str]:
        try:
            derived = {
                id_: each.only for id_, each in self.analysis(reads_of(record.values)).possible.items()
            }
        except UNSOLVED:
            derived = {}
        found = {
            id_: str(value) if isinstance(value, str) else canonical(value)
            for id_, value in derived.items()
            if value is not None
        }
        found |= {id_: value.read for id_, value in record.judgements.items() if value.is_valid}
        return {id_: found[id_] for id_ in self.pack.domains if found.get(id_, NA) != NA}

    @staticmethod
    def schema(pack: Pack) -> dict[str, Any]:
        return assessment_schema(pack)

    def grades(self, record: Assessment, result: Result, has_source: bool) -> dict[str, float]:
        grades = level_grades(record, result, has_source)
        own = (
            each
            for each in result.findings
            if each.severity != "note" and each.subject not in self.pack.subjects
        )
        # A finding of the pack's own need not name a question or a domain.
        return grades and grades | {each.level: 0.0 for each in own}

    def agreement(self, record: Assessment, reference: Assessment) -> float:
        settled = self.settled(reference)
        return sum(record.value(id_).read == value for id_, value in settled.items()) / max(1, len(settled))
