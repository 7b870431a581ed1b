"""Every checker offers these methods, so the code above never asks which kind of record it has."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Protocol, TypeVar

from rulebound.checks.checked import Checked
from rulebound.checks.counts import Count
from rulebound.checks.courses import Course, Grounds
from rulebound.checks.findings import Result
from rulebound.records import Assessment, Batch, Lines, Plain, Record, Value
from rulebound.rules.tree import Pack

if TYPE_CHECKING:
    from rulebound.checks.evaluations import Evaluation
    from rulebound.checks.explanations import Explanation
    from rulebound.checks.proposals import Repair

R = TypeVar("R", bound=Record, contravariant=True)


class LineChecker(Protocol):
    """It checks and counts many lines of JSON, or a batch, at once, and leaves the ones that it does not fully understand."""

    def results(self, block: Lines | Batch) -> list[Result | None]:
        """Gives the result of each line, or None for a line that it left."""

    def count(self, block: Lines | Batch) -> list[int]:
        """Makes no results, and gives the indices of the lines that it left."""

    def take_counts(self) -> Iterator[tuple[str, Counter[Count]]]:
        """Hands over each group's counts, and starts again from nothing."""


class DictChecker(Protocol):
    """It gives what reading and checking would, in less time, for a record in rulebound's own layout."""

    def result(self, given: dict[Any, Any]) -> Result | None:
        """Gives the result of one record, or None if it has to be read in the usual way."""


class Shortcuts(DictChecker, Protocol):
    """These do the same for many records at once, and for those that a reader has looked over."""

    def plain_result(self, plain: Plain) -> Result:
        """Gives the result of a record that a reader has looked over."""

    def line_checker(self, by: str | None) -> LineChecker:
        """Gives a new line checker, which counts by this key of `meta`, or by file."""


class Checker(Protocol[R]):
    """A checker applies one profile to the records of one pack. It is safe to share between threads."""

    @property
    def shortcuts(self) -> Shortcuts | None: ...

    @property
    def dict_checker(self) -> DictChecker | None: ...

    def check(self, record: R) -> Checked:
        """Checks the record's logic."""

    def explain(self, record: R) -> "Explanation":
        """Shows how each conclusion is derived."""

    def repair(self, record: R, keep: str) -> "Repair":
        """Proposes the fewest changes that make the record consistent."""

    @staticmethod
    def schema(pack: Pack) -> dict[str, Any]:
        """Gives the JSON Schema of the pack's records."""

    def grades(self, record: R, result: Result, has_source: bool) -> dict[str, float]:
        """Gives the share that holds on each level. A record that says nothing gets no grades."""

    def agreement(self, record: R, reference: R) -> float:
        """Says how far, from 0 to 1, the record's conclusions are those of a trusted reference."""


class AssessmentChecks(Checker[Assessment], Protocol):
    """A checker of questions and domains offers these too."""

    def evaluate(self, record: Assessment) -> "Evaluation":
        """Gives what the answers so far allow, and the state of each question."""

    def course(self, record: Assessment) -> Course:
        """Gives the questions that are asked, and the judgements that the rules allow."""

    def grounds(self, record: Assessment) -> dict[str, Grounds]:
        """Gives the grounds of each judgement that the rules settle."""

    def possible(self, values: Mapping[str, Value]) -> Mapping[str, Sequence[str]]:
        """Gives the judgements that each derived domain can have."""

    def settled(self, record: Assessment) -> dict[str, str]:
        """Gives each domain's judgement that a trusted record states, or that its answers settle."""
