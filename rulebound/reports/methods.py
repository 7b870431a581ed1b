"""A paragraph for a manuscript's methods is written from the run's own figures."""

from collections import Counter, deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from rulebound.audits.audit import Audited
from rulebound.audits.overview import Overview
from rulebound.checks.feedback import record_noun
from rulebound.records import LoadedPack
from rulebound.records.naming import UNNAMED_MODEL
from rulebound.reports.assessment_methods import assessment_sentences, published
from rulebound.reports.figures import not_checked
from rulebound.reports.json import Summary
from rulebound.reports.results import Final, review_results
from rulebound.rules.tree import Pack
from rulebound.version import __version__
from rulebound.wording import listed, plural, printable

_CLAIMS = {
    "car": "conditional questions followed the skip logic",
    "lf": "domain judgements were the ones that the answers give",
    "vr": "overall judgements were the ones that the domains give",
    "sound_atomic": "records had parts that all hold",
    "sound_aggregation": "conclusions followed from their grounds",
    "sound_evidential": "records were grounded in what they cite",
    "quotes_found": "quotes were found in their source",
    "stated_accuracy": "domain judgements agreed with the reference assessment",
}


def methods_paragraph(
    report: dict[str, Any], rules: Iterable[LoadedPack], results: Sequence[Final] = ()
) -> str:
    """With the results of a review, it first describes how they were assessed."""
    summary = report["summary"]
    packs = {each.pack.name: each.pack for each in rules}
    noun = record_noun(packs.values())
    cited = [
        _cited(packs[name], digest, bool(results))
        for name, digest in report["packs"].items()
        if name in packs
    ]
    against = f"the rule {'packs' if len(cited) > 1 else 'pack'} {listed(cited) or 'named'}"
    is_merged = 0 < len(results) < summary["records"]
    whose = ", counting each assessor's own and any consensus," if is_merged else ""
    sentences = [
        *(assessment_sentences(results) if results else ()),
        f"We checked {plural(summary['records'], noun)}{whose} for logical consistency with rulebound {__version__},"
        f" under its {report['profile']} profile, against {against}.",
    ]
    if models := summary.get("models"):
        sentences.append(_made_by(models))
        if checked := summary.get("model_checked"):
            sentences.append(
                f"A person checked and signed off {checked:,} of those {sum(models.values()):,}."
            )
    else:
        sentences.append("The records name no language model as their assessor.")
    sentences.append(_models_used(report.get("support")))
    rates = [(summary["metrics"].get(name), claim) for name, claim in _CLAIMS.items()]
    if held := [
        f"{each['k']:,} of {each['n']:,} {claim} ({each['rate']:.1%})"
        for each, claim in rates
        if each and each["n"]
    ]:
        sentences.append(f"In all, {listed(held)}.")
    sentences.append(
        f"Of the {noun}s, {listed([f'{n:,} {_was(n)} {verdict}' for verdict, n in summary['verdicts'].items()])}."
    )
    if is_merged:
        # A departure that the assessors and their consensus share is one departure.
        final = Counter(finding.code for each in results for finding in each.findings)
        sentences += (f"In the final results, {each}" for each in _departures(final))
    else:
        sentences += _departures(summary["findings"])
    sentences += not_checked(summary, noun, in_prose=True)
    sentences.append("Consistency does not show that the answers are correct.")
    return printable(" ".join(sentences))


def _departures(findings: Mapping[str, int]) -> Iterator[str]:
    for code, what in (
        ("override", "a recorded reason"),
        ("overall-escalated", "the discretion that the tool allows"),
    ):
        if count := findings.get(code):
            yield f"{plural(count, 'judgement')} departed from the algorithm by {what}."


def _cited(pack: Pack, digest: str, is_described: bool) -> str:
    """A pack that extends an instrument inherits its source, whose authors did not write the changes."""
    base = published(pack)
    source = "; ".join(filter(None, (pack.source, pack.version)))
    if base and base.files.keys() != pack.files.keys() and base.source == pack.source:
        source = f"the review's own changes to {base.name}" + f", which follows {source}" * (not is_described)
    elif is_described:
        source = ""
    return f"{pack.name} ({'; '.join(filter(None, (source, digest[:19])))})"


def _made_by(models: dict[str, int]) -> str:
    if models.keys() == {UNNAMED_MODEL}:
        return f"A language model, which the records do not name, was the assessor of {models[UNNAMED_MODEL]:,} of them."
    made = listed([f"{name} ({count:,})" for name, count in models.items()])
    return (
        f"The records name the language {'models' if len(models) > 1 else 'model'} {made} as their assessor."
    )


def _models_used(support: str | None) -> str:
    from rulebound.checks.support import NO_MODEL

    if support in (None, NO_MODEL):
        return "The check itself used no language model."
    return f"The entailment model {support} read any premises against their claims and quotes, and rules judged its readings."


def _was(count: int) -> str:
    return "was" if count == 1 else "were"


def methods_report(entries: Iterable[Audited], summary: Summary) -> Iterator[bytes]:
    overview = Overview()
    deque(overview.watch(entries), maxlen=0)
    results = review_results(overview)
    yield (methods_paragraph(summary(), overview.packs, results) + "\n").encode()
