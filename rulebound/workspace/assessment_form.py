"""An assessment's form has a section for each domain, with the questions that are asked and the judgement."""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from rulebound.api.verifier import Verifier
from rulebound.checks.assessments.messages import how_to_depart, wording
from rulebound.checks.courses import Grounds
from rulebound.checks.evidence import evidence_of
from rulebound.checks.findings import Finding, Quote
from rulebound.errors import InputError
from rulebound.readers.reviews.reader import Held
from rulebound.records import BLANK, Assessment, Evidence
from rulebound.records.assessment import as_assessment
from rulebound.records.record import Record
from rulebound.reports.judgements import long_heading
from rulebound.rules.describe import expects
from rulebound.rules.tree import NA, OVERALL, Subject
from rulebound.wording import listed
from rulebound.workspace.answering import is_unconfirmed, settled
from rulebound.workspace.form import GAPS, Choice, Cited, Control, Form, Proposal, Section
from rulebound.workspace.space import Checked
from rulebound.workspace.wording import shown, title, value_label

_UNEXPLAINED = {"judgement-mismatch", "overall-too-low", "overall-too-high"}
_DEPARTURES = {*_UNEXPLAINED, "override", "overall-escalated"}


def assessment_form(verifier: Verifier, checked: Checked, item: Record) -> Form:
    record, (held, result) = as_assessment(item), checked
    pack, form, cited = record.rules.pack, Form(), evidence_of(record)
    checker = verifier.of_assessment(record)
    (asked, possible), grounds = checker.course(record), checker.grounds(record)
    faulty = {each.subject for each in result.findings if each.code not in GAPS}
    lacking = {each.subject for each in result.findings if each.code in GAPS}

    def control(subject: Subject) -> Control:
        id_ = subject.id
        return Control(
            subject=id_,
            title=title(subject),
            wording=subject.description if subject.domain else "",
            choices=_choices(record, subject),
            text=shown(record, id_),
            expects=expects(subject),
            is_lacking=id_ in lacking,
            is_models=is_unconfirmed(held, record, id_),
            support=record.reasons.get(id_, ""),
            supported=_supported(held, record, id_),
            quotes=list(_cited(record, id_, cited.get(id_, Evidence()), result.quotes)),
            is_judgement=not subject.domain,
        )

    for id_, judged in pack.judged.items():
        section = Section(id=id_, title=long_heading(judged))
        for each in pack.inputs(id_) if id_ != OVERALL else ():
            if asked[each.id] or each.id in faulty or record.value(each.id).read not in (BLANK, NA):
                section.controls.append(control(each))
            elif asked[each.id] is False:
                section.skipped.append(each.id)
        section.controls.append(judgement := control(judged))
        if id_ in possible:
            judgement.gives = _gives(record, judged, possible[id_])
            judgement.because = _because(record, grounds.get(id_))
        codes = {each.code for each in result.findings if each.subject == id_}
        if codes & _UNEXPLAINED:
            # The finding gives the reason.
            judgement.because = []
        judgement.departure = record.overrides.get(id_, "" if codes & _DEPARTURES else None)
        form.sections.append(section)
    has_errors = any(each.severity == "error" for each in result.findings)
    can_fill = any(
        settled(record, id_, each) and record.value(id_).read == BLANK for id_, each in possible.items()
    )
    changes = verifier.repair(record).changes if has_errors or can_fill else []
    rejected = held.thing.marks.rejected
    # The overall judgement follows a domain's repair by itself, so it is proposed only where it is at fault now.
    proposals = [
        Proposal(
            id_,
            shown(record, id_),
            value_label(record, id_, str(each.to or "")),
            rejected.get(id_) == str(each.to),
        )
        for each in changes
        if (id_ := each.subject) in faulty or record.value(id_).read == BLANK
    ]
    homes = {each.subject: each for each in form.controls}
    findings = [
        _reworded(record, each)
        for each in result.findings
        if each.code not in GAPS or each.subject not in homes
    ]
    form.place(dict(homes), findings, proposals)
    return form


def _supported(held: Held, record: Assessment, id_: str) -> str:
    if id_ not in record.reasons or id_ in held.thing.marks.reason or id_ not in held.base.values:
        return ""
    before = held.base.values[id_].written or ""
    return before if record.rules.spellings.meaning(id_, before) != record.value(id_).read else ""


def _choices(record: Assessment, subject: Subject) -> list[Choice]:
    values = subject.allowed if subject.is_choice else ()
    read = record.value(subject.id).read
    return [Choice(each, value_label(record, subject.id, each), each == read) for each in values]


def _cited(record: Assessment, id_: str, evidence: Evidence, quotes: tuple[Quote, ...]) -> Iterator[Cited]:
    own = record.evidence.get(id_, Evidence()).quotes
    found = {each.quote: each for each in quotes if each.subject == id_}
    for text in dict.fromkeys(evidence.quotes):
        holder = text if text in own else next((each for each in own if text in each), None)
        yield Cited(text, found.get(text), "" if holder is None else f"q{holder}")
    for number in evidence.sentences:
        yield _sentence(record, id_, number)


def _sentence(record: Assessment, id_: str, number: int) -> Cited:
    try:
        source = record.sources and record.sources.of(record)
    except InputError:
        source = None
    if not source or not 0 <= number < len(source.sentences):
        return Cited(f"Sentence {number}", None, f"s{number}")
    _, text, place, _ = source.sentences[number]
    return Cited(text, Quote(id_, text, "found", source.name, place, (number,), ("", text, "")), f"s{number}")


def _gives(record: Assessment, judged: Subject, possible: Sequence[str]) -> list[str]:
    is_free = judged.is_choice and set(possible) >= set(judged.values)
    return [] if is_free else [value_label(record, judged.id, each) for each in possible]


def _because(record: Assessment, grounds: Grounds | None) -> list[str]:
    if grounds is None:
        return []
    facts = [f"{each} is {shown(record, each)}" for each in grounds.sufficient if shown(record, each)]
    return [*([f"{listed(facts)}."] if facts else []), *dict.fromkeys(grounds.rules)]


def _reworded(record: Assessment, finding: Finding) -> Finding:
    """The question's wording and the box for a reason stand right beside the message."""
    subject = record.rules.pack.subjects.get(finding.subject or "")
    if subject is None:
        return finding
    message = finding.message.replace(
        how_to_depart(subject.id), "Change the judgement, or say below why you depart."
    )
    return replace(finding, message=" ".join(message.replace(wording(subject), "").split()))
