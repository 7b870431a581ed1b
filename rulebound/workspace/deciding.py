"""A decision goes into a third record, the consensus, which starts as what the two assessors agree on."""

from rulebound.audits.metrics.compare import disagreements_of
from rulebound.errors import RuleboundError
from rulebound.records.assessment import BEFORE
from rulebound.records.naming import CONSENSUS
from rulebound.review.format import RECORD, StoredRecord
from rulebound.review.log import Conflict, Said, Step
from rulebound.rules.tree import NA
from rulebound.wording import plural
from rulebound.workspace import answering
from rulebound.workspace.consensus import Dispute, Pair, assessor_name, disputes_of, pairs, record_of
from rulebound.workspace.edit import Edit
from rulebound.workspace.linking import link
from rulebound.workspace.space import Workspace


def decide(space: Workspace, step: Step, first: int, id_: str, text: str) -> None:
    pair = _pair(space, step, first)
    edit = Edit(space, step, _begun(space, step, pair))
    edit.say(f"decided {id_}")
    step.what = _decide(edit, pair, id_, text)


def take_side(space: Workspace, step: Step, first: int, _: str, side: str) -> None:
    """Decides all that is open as one assessor has it, unless an earlier decision has settled it meanwhile."""
    pair = _pair(space, step, first)
    edit, record = Edit(space, step, _begun(space, step, pair)), pair.records[side == "second"]
    disputed = {each.subject.id for each in _disputes(pair)}
    for id_ in filter(disputed.__contains__, record.rules.pack.subjects):
        if id_ not in edit.held.thing.marks.value and (edit.held.base.of or not edit.record.value(id_).read):
            value = record.value(id_)
            if value.is_valid and id_ in edit.record.rules.pack.subjects:
                _decide(edit, pair, id_, value.written or NA)
    edit.say(f"took the rest from {assessor_name(pair.second if side == 'second' else pair.first)}")


def agree(space: Workspace, step: Step, first: int, *_: str) -> None:
    """Makes the consensus of a pair that differs on nothing. With no pair named, it does so for every such."""
    found = [_pair(space, step, first)] if first else pairs(space.reader.all())[0]
    agreed = [each for each in found if not each.final and not _disputes(each)]
    for each in agreed:
        _begun(space, step, each)
    step.what = (
        f"Made the consensus of {agreed[0].name if len(agreed) == 1 else plural(len(agreed), 'result')}"
    )


def _disputes(pair: Pair) -> list[Dispute]:
    return list(disputes_of(pair, list(disagreements_of(*pair.records))))


def _pair(space: Workspace, step: Step, first: int) -> Pair:
    pair = next((each for each in pairs(space.reader.all())[0] if each.first.number == first), None)
    if pair is None:
        raise Conflict("These two assessments are no longer a pair.")
    step.require_seen(pair.first.number)
    step.require_seen(pair.second.number)
    return pair


def _decide(edit: Edit, pair: Pair, id_: str, text: str) -> str:
    """The decision takes along the support, the quotes and the reason of whoever gave that value."""
    if id_ not in edit.record.rules.pack.subjects or not text:
        raise RuleboundError("A decision is one of the values that the question or domain takes.")
    answering.set_value(edit, id_, text)
    what, value = edit.step.what, edit.record.value(id_).read
    for each in pair.records:
        final, agrees = record_of(edit.held), each.value(id_).read == value
        if not agrees and id_ in each.reasons and final.reasons.get(id_) == each.reasons[id_]:
            answering.set_support(edit, id_, "")
    for each in (one for one in pair.records if one.value(id_).read == value):
        final = record_of(edit.held)
        if id_ in each.overrides and id_ not in final.overrides:
            answering.set_departure(edit, id_, each.overrides[id_])
        if id_ in each.reasons and id_ not in final.reasons:
            answering.set_support(edit, id_, each.reasons[id_])
        for quote in each.evidence[id_].quotes if id_ in each.evidence else ():
            answering.add_quote(edit, id_, quote)
    return what


def _begun(space: Workspace, step: Step, pair: Pair) -> int:
    if pair.final:
        return pair.final.number
    sides, before = (
        [pair.first.number, pair.second.number],
        [each.stated for each in pair.records],
    )
    base = StoredRecord(
        pair.name, f"consensus {pair.first.number}", pair.first.rules_key, meta={BEFORE: before}, of=sides
    )
    number = step.add(RECORD, pair.name, base, f"{pair.name} ({CONSENSUS})")
    space.file.rows("UPDATE things SET position = ? WHERE number = ?", pair.second.thing.position + 1, number)
    for each in sides:
        step.mark(each, "consensus", number, Said(pair.name))
    if report := pair.first.report or pair.second.report:
        link(step, space.reader.held(number), report)
    return number
