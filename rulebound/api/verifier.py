"""The public functions, `Pack`, the commands, the servers and the plug-ins all do their work through this class."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from rulebound.audits.audit import Audit
from rulebound.checks.checkers import assessment_checker, checker_for
from rulebound.checks.evaluations import Evaluation
from rulebound.checks.explanations import Explanation, not_explained
from rulebound.checks.findings import KEEP, KEEP_ANSWERS, OFFICIAL, Result, require_profile
from rulebound.checks.proposals import Repair, not_repaired
from rulebound.checks.protocol import AssessmentChecks, Checker
from rulebound.errors import InputError, RuleboundError
from rulebound.files.text import log_notice
from rulebound.ontology.opening import GraphSource, graph_source
from rulebound.readers.catalogue import Catalogue
from rulebound.readers.given import read_one
from rulebound.readers.series import known_shapes, learn_shape
from rulebound.records import Assessment, Record, Unreadable
from rulebound.records.assessment import as_assessment, require_assessments

if TYPE_CHECKING:
    from rulebound.checks.support import Support
    from rulebound.evidence.files import Sources


class Verifier:
    """Wherever a method takes a record, that is one which was read already, or anything that `verify` takes."""

    def __init__(
        self,
        catalogue: Catalogue,
        profile: str = OFFICIAL,
        graph: GraphSource | None = None,
        support: "Support | None" = None,
    ) -> None:
        require_profile(profile)
        self.catalogue, self.profile, self.graph = catalogue, profile, graph or graph_source(None)
        self.support = support

    def read(self, record: object) -> Record | Unreadable:
        return read_one(record, self.catalogue)

    def checker(self, record: Record) -> Checker[Any]:
        return checker_for(record.rules, self.profile, self.graph)

    def new_audit(self, sources: "Sources | None" = None, by: str | None = None) -> Audit:
        return Audit(
            self.catalogue, self.profile, graph=self.graph, sources=sources, by=by, support=self.support
        )

    def verify(self, record: object, sources: "Sources | None" = None) -> Result:
        if sources is None and self.support is None and (result := self._by_shortcut(record)):
            return result
        audit = self.new_audit(sources)
        result = audit.check(self.read(record)).result
        for notice in audit.notices.for_report():
            log_notice(notice["where"], notice["message"])
        return result

    def _by_shortcut(self, record: object) -> Result | None:
        known = known_shapes(self.catalogue)
        shortcuts = known and checker_for(self.catalogue.default.rules, self.profile, self.graph).shortcuts
        if not known or not shortcuts:
            return None
        if type(record) is dict and (result := shortcuts.result(record)):
            return result
        if hit := known.of_value(record):
            return shortcuts.plain_result(hit.plain)
        learn_shape(record, self.catalogue)
        return None

    def explain(self, record: object, sources: "Sources | None" = None) -> Explanation:
        item = self.read(record)
        if isinstance(item, Unreadable):
            return not_explained(item)
        return self.checker(item).explain(self._observed(item, sources))

    def repair(self, record: object, keep: str = KEEP_ANSWERS, sources: "Sources | None" = None) -> Repair:
        if keep not in KEEP:
            raise RuleboundError(f'keep is "answers" or "judgements", not "{keep}".')
        item = self.read(record)
        if isinstance(item, Unreadable):
            return not_repaired(item)
        return self.checker(item).repair(self._observed(item, sources), keep)

    def _observed(self, record: Record, sources: "Sources | None") -> Record:
        sources = sources or record.sources
        if sources is None and self.support is None:
            return record
        from rulebound.checks.observing import observed

        return observed(record, sources, self.support)[0]

    def read_answers(self, answers: Mapping[str, Any]) -> Assessment:
        require_assessments(self.catalogue.default.pack)
        if not isinstance(answers, Mapping):
            raise InputError('Give the answers by question id, as in {"1.1": "Y"}.')
        item = self.read({"answers": dict(answers)})
        if isinstance(item, Unreadable):
            raise InputError(f"The record is unreadable: {item.cause}")
        return as_assessment(item)

    def evaluate(self, record: Assessment) -> Evaluation:
        return self.of_assessment(record).evaluate(record)

    def of_assessment(self, record: Assessment) -> AssessmentChecks:
        return assessment_checker(record.rules, self.profile, self.graph)
