"""This checker takes records with questions and domains."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from rulebound.checks.assessments.grades import level_grades, settled_domains
from rulebound.checks.assessments.logic import Logic
from rulebound.checks.assessments.messages import Values
from rulebound.checks.assessments.schema import assessment_schema
from rulebound.checks.checked import Checked
from rulebound.checks.courses import Course, Grounds, in_words
from rulebound.checks.findings import Result
from rulebound.checks.protocol import DictChecker, Shortcuts
from rulebound.records import Assessment
from rulebound.rules.tree import OVERALL, Pack

if TYPE_CHECKING:
    from rulebound.checks.evaluations import Evaluation
    from rulebound.checks.explanations import Explanation
    from rulebound.checks.proposals import Repair


class AssessmentChecker:
    def __init__(self, logic: Logic) -> None:
        self.logic = logic

    @property
    def shortcuts(self) -> Shortcuts | None:
        return None

    @property
    def dict_checker(self) -> DictChecker | None:
        return self.shortcuts

    def check(self, record: Assessment) -> Checked:
        return self.logic.check(record)

    def explain(self, record: Assessment) -> "Explanation":
        from rulebound.checks.assessments.explain import explain

        return explain(self.logic, record)

    def repair(self, record: Assessment, keep: str) -> "Repair":
        from rulebound.checks.assessments.repairs import repair

        return repair(self.logic, record, keep)

    @staticmethod
    def schema(pack: Pack) -> dict[str, Any]:
        return assessment_schema(pack)

    def grades(self, record: Assessment, result: Result, has_source: bool) -> dict[str, float]:
        return level_grades(record, result, has_source)

    def evaluate(self, record: Assessment) -> "Evaluation":
        from rulebound.checks.assessments.evaluation import evaluate

        return evaluate(self.logic, record)

    def course(self, record: Assessment) -> Course:
        states, outcome = self.logic.analyse(record.values, record.overrides)
        asked = {each.question.id: each.asked for state in states.values() for each in state.questions}
        overall = (
            {OVERALL: self.logic.aggregation.possible(outcome.standing)} if self.logic.pack.overall else {}
        )
        return Course(asked, {**outcome.possible, **overall})

    def grounds(self, record: Assessment) -> dict[str, Grounds]:
        return {
            each.subject: Grounds(
                list(each.sufficient), [text for tree in each.derivation[:1] for text in in_words(tree)]
            )
            for each in self.explain(record).judgements
            if len(each.possible) == 1
        }

    def possible(self, values: Values) -> Mapping[str, Sequence[str]]:
        return self.logic.analyse(values).outcome.possible

    def settled(self, record: Assessment) -> dict[str, str]:
        return settled_domains(self.logic, record)

    def agreement(self, record: Assessment, reference: Assessment) -> float:
        settled = settled_domains(self.logic, reference)
        return sum(record.value(domain).read == value for domain, value in settled.items()) / max(
            1, len(settled)
        )
