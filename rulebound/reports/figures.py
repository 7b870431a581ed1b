"""Every report that people read puts a summary's figures into these words."""

from collections.abc import Iterator
from typing import Any

from rulebound.wording import named, plural

METRICS = {
    "car": "Skip logic followed (CAR)",
    "lf": "Domains follow from answers (LF)",
    "vr": "Overall follows from domains (VR)",
    "end_to_end": "All three (end to end)",
    "sound_atomic": "The parts hold",
    "sound_aggregation": "The conclusion follows",
    "sound_evidential": "The parts are grounded",
    "quotes_found": "Quotes found in the source",
    "stated_accuracy": "Stated judgements equal gold",
    "logical_accuracy": "Derived judgements equal gold",
    "bgr": "Right on weak evidence (BGR)",
    "rfr": "Wrong on good evidence (RFR)",
}
_SHORT = {
    "end_to_end": "end to end",
    "sound_atomic": "steps",
    "sound_aggregation": "conclusion",
    "sound_evidential": "grounded",
    "quotes_found": "quotes",
    "stated_accuracy": "stated",
    "logical_accuracy": "logical",
}
_LEFT_OUT = {
    "atomic": "Skip logic was not checked in {}: no answers.",
    "domain": "Domain judgements were not checked against answers in {}: one or the other is absent.",
    "aggregation": "The overall judgement was not checked in {}: it is absent, or all that it rests on is.",
    "evidential": "Quotes were not checked in {}: no quote, or no source.",
    "premises": "No premise was verified in {}.",
    "verdict": "The verdict was not checked in {}: it is absent, or unknown with no premise.",
    "hops": "No hop was checked in {} of a chain.",
    "answer": "The answer was not checked in {}: it is absent, or there are no stances or hops.",
    "snippets": "The answer was not checked against snippets in {}: there are none, or it is free text.",
    "ontology": "Something was left open in {}: free text, or what the ontology does not settle.",
}
_IN_WORDS = {
    "atomic": "which questions are asked",
    "domain": "the domain judgements",
    "aggregation": "the overall judgement",
    "evidential": "the quotes",
    "answered-when-skipped": "answer to a question that is not asked",
    "skipped-when-required": "question wrongly skipped",
    "judgement-mismatch": "judgement that the answers do not give",
    "judgement-undetermined": "judgement that the answers leave open",
    "overall-too-low": "overall judgement too low",
    "overall-too-high": "overall judgement too high",
    "overall-escalated": "overall judgement raised by discretion",
    "overall-undetermined": "overall judgement that the domains leave open",
    "override": "departure to confirm",
    "unread": "part that was not read",
}
_TESTS = {
    "car_binomial": "CAR against chance (exact binomial)",
    "e2_mcnemar": "The two kinds of E2 (exact McNemar)",
    "overall_kappa": "Stated against worst-of overall (quadratic weighted kappa)",
    "evidence_chi_square": "Good evidence against a right judgement (chi-square)",
}


def in_words(name: str) -> str:
    """Puts a finding's code, or a level of the checks, as a reviewer would say it."""
    return _IN_WORDS.get(name) or name.replace("-", " ")


def departures(summary: dict[str, Any]) -> str:
    """The rules cannot tell a good reason from a poor one, so a person must read each."""
    signed = summary.get("signed_departures", 0)
    if not (count := summary["findings"].get("override", 0) - signed):
        return f"Signed off: {plural(signed, 'departure')} from the algorithm." if signed else ""
    waiting = (
        f"{plural(count, 'departure')} from the algorithm {'awaits' if count == 1 else 'await'} confirmation"
    )
    records = summary["by_override"]
    return f"{waiting}. Consistent only by an override: {records:,}." if records else f"{waiting}."


def not_checked(summary: dict[str, Any], noun: str = "record", in_prose: bool = False) -> Iterator[str]:
    for level, sentence in _LEFT_OUT.items():
        if count := summary["left_out"].get(level):
            yield sentence.format(plural(count, noun))
    if "quotes_found" not in summary["metrics"]:
        yield "Supporting quotes were not checked." if in_prose else "Quotes were not checked (no --source)."


def gold_sentences(gold: dict[str, Any]) -> Iterator[str]:
    yield f"{plural(gold['paired'], 'record')} paired with gold."
    if gold["unpaired"]:
        yield f"{gold['unpaired']:,} with no single gold partner: {named(gold['without_gold'], gold['unpaired'])}."
    if unused := gold["unused_gold"]:
        yield f"{plural(len(unused), 'gold record')} with no partner: {named(unused, len(unused))}."
    if gold["evidence_items"]:
        means = f"mean Jaccard {gold['jaccard']:.3f}, mean F1 {gold['evidence_f1']:.3f}"
        yield f"Evidence on {plural(gold['evidence_items'], 'item')}: {means}; threshold {gold['tau']:g}."
    else:
        yield "Evidence overlap was not checked: gold cites no sentences."
    classes = gold["error_classes"]
    if counted := ", ".join(
        f"{name} {each['k']:,}/{each['n']:,}" for name, each in classes.items() if each["n"]
    ):
        yield f"Error classes: {counted}."
    if (e2 := classes["E2"])["k"]:
        yield f"In E2: {e2['spurious_understanding']:,} spurious understanding, {e2['over_adherence']:,} over-adherence."
    for name, test in (gold["tests"] or {}).items():
        if test:
            values = ", ".join(
                f"{key} = {test[key]:.3g}" for key in ("statistic", "kappa", "p") if key in test
            )
            if "chance" in test:
                values = f"chance = {test['chance']}, {values}"
            yield f"{_TESTS[name]}: {values}."


def group_table(report: dict[str, Any]) -> list[list[str]]:
    """Gives a header, and then a row for each group, with the rates that any record has."""
    names = [name for name in METRICS if report["summary"]["metrics"].get(name, {}).get("n")]
    rows = [[report["by"], "records", "unreadable", *(_SHORT.get(name, name.upper()) for name in names)]]
    for group, summary in report["groups"].items():
        rates = [summary["metrics"].get(name, {}).get("rate") for name in names]
        counts = (f"{n:,}" for n in (summary["records"], summary["verdicts"].get("unreadable", 0)))
        rows.append([group, *counts, *("-" if each is None else f"{each:.1%}" for each in rates)])
    return rows
