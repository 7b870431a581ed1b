"""A form is redrawn at each answer, so it takes no more than it shows. Evaluating and explaining in full can take seconds."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from rulebound.checks.explanations import Derivation


class Course(NamedTuple):
    """It is the way that an assessment takes through its pack."""

    asked: dict[str, bool | None]
    """It is None for a question that depends on a gap."""
    possible: dict[str, Sequence[str]]
    """It has each judgement that rules derive. The overall one goes by the stated domains."""


class Grounds(NamedTuple):
    """They say why a judgement is settled."""

    sufficient: list[str]
    """These questions or domains alone give it."""
    rules: list[str]


def in_words(tree: "Derivation") -> Iterator[str]:
    """Gives the descriptions of the rules behind a judgement, each after those that it rests on, down to other judgements."""
    for step in tree.by:
        for premise in step.premises:
            if not premise.fact.startswith("judgement("):
                yield from in_words(premise)
        if step.description:
            yield step.description
