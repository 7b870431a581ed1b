"""A form is all that a page shows of one record. It is worked out here, so that the page has nothing to decide."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from rulebound.checks.findings import Finding, Quote

GAPS = ("missing-answer", "missing-judgement")
"""An empty control says these better than a message does."""


class Choice(NamedTuple):
    value: str
    label: str
    is_chosen: bool


class Proposal(NamedTuple):
    subject: str
    before: str
    after: str
    is_rejected: bool


class Cited(NamedTuple):
    text: str
    found: Quote | None
    """It is None while there is no report to look in."""
    key: str = ""
    """A quote with none stands in the support, and goes when that is edited."""


@dataclass
class Remarks:
    """These stand beside a control, a section or the whole record."""

    findings: list[Finding] = field(default_factory=list)
    proposals: list[Proposal] = field(default_factory=list)
    quotes: list[Cited] = field(default_factory=list)


@dataclass
class Control(Remarks):
    subject: str = ""
    title: str = ""
    wording: str = ""
    choices: list[Choice] = field(default_factory=list)
    """With none, the value is typed."""
    text: str = ""
    expects: str = ""
    is_lacking: bool = False
    is_models: bool = False
    """A model gave the value, and no person has confirmed or changed it."""
    support: str | None = None
    """It is None where the record has no place for support or quotes."""
    supported: str = ""
    """The support was written for this value, which has since been changed."""
    is_member: bool = False
    is_judgement: bool = False
    gives: list[str] = field(default_factory=list)
    """The rules allow these judgements."""
    because: list[str] = field(default_factory=list)
    departure: str | None = None
    """It is the reason for a departure, and None where none is needed."""


@dataclass
class Section(Remarks):
    id: str = ""
    title: str = ""
    controls: list[Control] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)
    is_member: bool = False
    """It is one of a list, and can be removed."""
    takes_quotes: bool = False
    lists: dict[str, str] = field(default_factory=dict)
    """A member can be added to each of these. It gives their names by their place."""


@dataclass
class Form(Remarks):
    sections: list[Section] = field(default_factory=list)
    json: str = ""
    """A record whose shape is its own can also be edited as a whole."""

    @property
    def controls(self) -> list[Control]:
        return [control for section in self.sections for control in section.controls]

    @property
    def unconfirmed(self) -> list[Control]:
        return [each for each in self.controls if each.is_models]

    def place(
        self, homes: dict[str, Remarks], findings: Iterable[Finding], proposals: Iterable[Proposal]
    ) -> None:
        """What has no home of its own stands at the top, so that nothing is left out."""
        for finding in findings:
            homes.get(finding.subject or "", self).findings.append(finding)
        for proposal in proposals:
            homes.get(proposal.subject, self).proposals.append(proposal)
