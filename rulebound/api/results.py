"""These are the public types of results and reports."""

from functools import lru_cache
from typing import Any, Literal

from msgspec.structs import asdict
from pydantic import ConfigDict, TypeAdapter

from rulebound.checks import findings
from rulebound.checks.feedback import feedback
from rulebound.checks.public_model import PublicModel
from rulebound.extras import require
from rulebound.records import SCHEMA_VERSION
from rulebound.reports.csv import finding_rows
from rulebound.rules.tree import ASSESSMENT


class Finding(PublicModel):
    """It is one thing that is wrong, or worth knowing, about a record."""

    code: str
    level: str
    severity: Literal["error", "warning", "note"]
    subject: str | None
    message: str
    rules: tuple[str, ...] = ()
    """These are the names of the rules that say so."""
    expected: tuple[str, ...] = ()
    """These values would be right."""
    where: str = ""
    involves: tuple[str, ...] = ()
    """For a conflict, this is a minimal set of premises."""


class Quote(PublicModel):
    """It is a quote, with the place where its source has it."""

    subject: str
    quote: str
    status: Literal["found", "altered", "not-found"]
    source: str
    place: str = ""
    sentences: tuple[int, ...] = ()
    context: tuple[str, str, str] | None = None
    difference: str = ""
    too_short: bool = False
    """It is found, but singles out no passage."""


class Result(PublicModel):
    """It is what the audit of one record found."""

    id: str
    where: str
    rules: str | None
    verdict: Literal["consistent", "inconsistent", "incomplete", "unreadable"]
    checked: list[str]
    possible: dict[str, list[str]]
    findings: list[Finding]
    unchecked: list[str] = []
    """It lists keys that the pack lacks. For a claim or an answer, it has a sentence for each thing left open."""
    quotes: tuple[Quote, ...] = ()
    kind: str = ASSESSMENT
    """It is "assessment", "claim" or "answer"."""
    schema_version: int = SCHEMA_VERSION

    def feedback(self) -> str:
        """Gives the text to hand back to a model, which is empty when the record is consistent."""
        return feedback(self)


class Rate(PublicModel):
    """It is a proportion with its 95% Wilson interval. Some rates carry their parts as further attributes."""

    model_config = ConfigDict(extra="allow")

    k: int
    n: int
    rate: float | None
    ci: tuple[float, float] | None


class Summary(PublicModel):
    records: int
    verdicts: dict[str, int]
    findings: dict[str, int]
    left_out: dict[str, int]
    """It says, for each level, how many records lack it."""
    metrics: dict[str, Rate]
    models: dict[str, int] = {}
    by_override: int = 0
    """So many of the consistent records are consistent only by an override."""
    model_checked: int = 0
    """A person has signed off so many records that a model made."""
    signed_departures: int = 0
    gold: dict[str, Any] | None = None


class Notice(PublicModel):
    """It tells of something in an input that was not used, or was assumed."""

    where: str
    message: str


class Report(PublicModel):
    """It is a whole audit. `Report.model_validate_json` opens what `--format json` wrote."""

    schema_version: int = SCHEMA_VERSION
    profile: str
    packs: dict[str, str]
    summary: Summary
    notices: list[Notice] = []
    support: str | None = None
    """It names the entailment model that read the premises, or is "none" where words alone were compared."""
    by: str | None = None
    groups: dict[str, Summary] = {}
    records: list[Result] = []

    def to_frame(self) -> Any:
        """Gives a pandas data frame with the rows and columns of `--format csv`."""
        require("pandas", "A data frame", "pandas")
        import pandas

        header, *rows = finding_rows(self.records)
        return pandas.DataFrame(rows, columns=header).drop(columns="schema_version")

    def _repr_html_(self) -> str:
        from rulebound.reports.html import notebook_html

        return notebook_html(self.model_dump())


_validated = TypeAdapter(Result).validator.validate_python


def public(result: findings.Result) -> Result:
    fields = asdict(result)
    if result.findings:
        fields["findings"] = list(map(_public_finding, result.findings))
    if result.quotes:
        fields["quotes"] = list(map(asdict, result.quotes))
    made: Result = _validated(fields)
    return made


@lru_cache(maxsize=1 << 13)
def _public_finding(finding: findings.Finding) -> Finding:
    """A finding cannot be changed, so results may share it."""
    return Finding.model_validate(asdict(finding))
