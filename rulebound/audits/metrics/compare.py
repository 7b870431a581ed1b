"""Two assessors are compared: how far they agree, and which of their disagreements matter."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from msgspec.structs import replace

from rulebound.audits.consensus import by_result, parted
from rulebound.audits.metrics.kappa import Pairs, agreement
from rulebound.audits.metrics.pairing import Partners
from rulebound.checks.checkers import assessment_checker
from rulebound.errors import InputError
from rulebound.records import BLANK, SCHEMA_VERSION, Assessment, Record, Unreadable, Value
from rulebound.records.assessment import as_assessment
from rulebound.records.naming import assessor_of, result_id, study_and_outcome
from rulebound.rules.tree import NA, OVERALL, Subject

CHANGES, NONE_HERE, CANNOT = EFFECTS = ("changes", "none-here", "cannot")


_LEAST_LIKENESS = 70


class Paired(NamedTuple):
    pairs: list[tuple[Assessment, Assessment]]
    only_first: list[Assessment]
    only_second: list[Assessment]
    unreadable: tuple[list[str], list[str]]
    """These are the places, on either side, that gave no record."""


def of_two_files(first: Iterable[Record | Unreadable], second: Iterable[Record | Unreadable]) -> Paired:
    ours, theirs = Partners(first), Partners(second)
    # Two files of one record each are partners even if one of them has no id.
    is_lone = len(ours.records) == len(theirs.records) == 1 and any(
        each.records[0].id == each.records[0].where for each in (ours, theirs)
    )
    pairs, only_first = [], []
    for record in map(as_assessment, ours.records):
        partner = theirs.records[0] if is_lone else theirs.of(record)
        if partner is not None and partner.rules.is_variant_of(record.rules):
            pairs.append((record, as_assessment(partner)))
        else:
            only_first.append(record)
    only_second = [] if is_lone and pairs else list(map(as_assessment, theirs.unpaired()))
    places = ([each.where for each in ours.unreadable], [each.where for each in theirs.unreadable])
    if not pairs:
        samples = " and ".join(f'"{each.records[0].id}"' for each in (ours, theirs) if each.records)
        near = "".join(f' Is "{one}" "{other}"?' for one, other in _near_matches(only_first, only_second)[:3])
        raise InputError(
            f"no record of the first file has a partner in the second. Their first ids are {samples}.{near}"
        )
    return Paired(pairs, only_first, only_second, places)


def of_one_file(items: Iterable[Record | Unreadable]) -> Paired:
    """Each result's two assessors are partners, whoever they are. A consensus takes no part."""
    taken = list(items)
    records = [as_assessment(each) for each in taken if isinstance(each, Record)]
    order = {name: n for n, name in enumerate(dict.fromkeys(map(assessor_of, records)))}
    found = Paired([], [], [], ([each.where for each in taken if isinstance(each, Unreadable)], []))
    for name, alike in by_result(records):
        group = [
            replace(each, id=name, meta=each.meta | {"assessor": assessor_of(each), "group": ""})
            for each in alike
        ]
        own = parted(group)[1] if len(group) > 1 else group
        first, *others = sorted(own, key=lambda each: order[assessor_of(each)])
        if others and others[0].rules.is_variant_of(first.rules):
            found.pairs.append((first, others[0]))
            found.only_second.extend(others[1:])
        else:
            (found.only_second if order[assessor_of(first)] else found.only_first).append(first)
            found.only_second.extend(others)
    if not found.pairs:
        raise InputError(
            "no result has two assessors here. Name them in a column Assessor, or give a second file."
        )
    return found


def comparison(paired: Paired) -> dict[str, Any]:
    disagreements = [
        each | {"pair": n} for n, pair in enumerate(paired.pairs) for each in disagreements_of(*pair)
    ]
    return {
        "schema_version": SCHEMA_VERSION,
        "paired": len(paired.pairs),
        "only_first": [*paired.unreadable[0], *(each.id for each in paired.only_first)],
        "only_second": [*(each.id for each in paired.only_second), *paired.unreadable[1]],
        "near_matches": _near_matches(paired.only_first, paired.only_second),
        "agreement": _agreements(paired.pairs),
        "disagreements": sorted(disagreements, key=lambda each: EFFECTS.index(each["effect"])),
    }


def _near_matches(first: list[Assessment], second: list[Assessment]) -> list[tuple[str, str]]:
    """These are only suggested: "Smith 2019" and "Smith 2020" may well be two studies."""
    from rapidfuzz import fuzz, process, utils

    studies, found = [study_and_outcome(each)[0] for each in second[:1000]], []
    settings: dict[str, Any] = {"processor": utils.default_process, "score_cutoff": _LEAST_LIKENESS}
    for record in first[:1000]:
        # An outcome that two studies share must not make them look alike, so the studies are matched first.
        alike = process.extract(
            study_and_outcome(record)[0], studies, scorer=fuzz.token_set_ratio, limit=50, **settings
        )
        names = [result_id(second[index]) for _, _, index in alike]
        best = process.extractOne(result_id(record), names, scorer=fuzz.token_set_ratio, **settings)
        if best and best[0] != result_id(record):
            found.append((result_id(record), best[0]))
    return found


def _agreements(partners: list[tuple[Assessment, Assessment]]) -> dict[str, Any]:
    questions: dict[str, Pairs] = defaultdict(Counter)
    domains: dict[str, Pairs] = defaultdict(Counter)
    for record, partner in partners:
        for id_, subject in record.rules.pack.subjects.items():
            ours, theirs = record.value(id_), partner.value(id_)
            # Two assessors who both skip a question have not agreed on it.
            if ours.is_valid and theirs.is_valid and (ours.read, theirs.read) != (NA, NA):
                (questions if subject.domain else domains)[id_][ours.read, theirs.read] += 1
    return {
        "all_questions": agreement(sum(questions.values(), Counter())),
        "all_domains": agreement(sum((pairs for id_, pairs in domains.items() if id_ != OVERALL), Counter())),
        "questions": {id_: agreement(pairs) for id_, pairs in sorted(questions.items())},
        "domains": {id_: agreement(pairs) for id_, pairs in sorted(domains.items())},
    }


def disagreements_of(record: Assessment, partner: Assessment) -> Iterator[dict[str, Any]]:
    for subject in _compared(record, partner):
        ours, theirs = record.value(subject.id), partner.value(subject.id)
        if ours.read == theirs.read or {ours.read, theirs.read} == {NA, BLANK}:
            continue
        effect, gives = CHANGES, None
        if subject.domain:
            gives = [_possible(record, subject, each.answers) for each in (record, partner)]
            effect = _effect(record, partner, subject, gives)
        yield {
            "id": result_id(record),
            "subject": subject.id,
            "domain": subject.domain or subject.id,
            "first": ours.shown,
            "second": theirs.shown,
            "assessors": [assessor_of(each) for each in (record, partner)],
            "notes": [_note(each, subject) for each in (record, partner)],
            "effect": effect,
            "gives": gives,
            "where": [each.place_of(subject.id) for each in (record, partner)],
        }


def _note(record: Assessment, subject: Subject) -> str:
    """An assessor with no words on this very item may have explained it with another of its domain."""
    domain = subject.domain or subject.id
    around = [domain, *(each.id for each in record.rules.pack.inputs(domain) if each.domain)]

    def said(id_: str) -> list[str]:
        quotes = record.evidence[id_].quotes if id_ in record.evidence else []
        return [
            *filter(None, (record.reasons.get(id_), record.overrides.get(id_))),
            *(f'"{each}"' for each in quotes),
        ]

    return "\n".join(said(subject.id) or [f"{id_}: {text}" for id_ in around for text in said(id_)])


def _compared(record: Assessment, partner: Assessment) -> Iterator[Subject]:
    """Answers are compared only if both records have some, and so are judgements."""
    pack = record.rules.pack

    def both_have(ids: Iterable[str]) -> bool:
        return all(any(each.value(id_).read for id_ in ids) for each in (record, partner))

    has_answers, has_judgements = both_have(pack.questions), both_have(pack.judged)
    for id_, judged in pack.judged.items():
        if has_answers and id_ != OVERALL:
            yield from (each for each in pack.inputs(id_) if each.domain)
        if has_judgements:
            yield judged


def _effect(record: Assessment, partner: Assessment, question: Subject, gives: list[list[str]]) -> str:
    """`gives` has the judgements that each assessor's answers allow in the question's domain."""
    ours, theirs = record.value(question.id), partner.value(question.id)
    alike = record.rules.compiled.alike.get(question.id, {})
    if alike.get(ours.read, ours.read) == alike.get(theirs.read, theirs.read):
        return CANNOT
    if gives[0] == gives[1]:
        return NONE_HERE
    if NA not in (ours.read, theirs.read):
        return CHANGES
    # An answer against NA only follows from an earlier disagreement, unless it is a slip.
    swapped = [
        _possible(record, question, record.answers | {question.id: theirs}),
        _possible(record, question, partner.answers | {question.id: ours}),
    ]
    return NONE_HERE if swapped == gives else CHANGES


def _possible(record: Assessment, question: Subject, answers: dict[str, Value]) -> list[str]:
    return list(assessment_checker(record.rules).possible(answers).get(question.domain, ()))
