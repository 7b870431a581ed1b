"""Two assessors' records stand side by side. A decision goes into a third, the consensus, which starts as what they agree on."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from rulebound.audits.consensus import by_result, parted
from rulebound.audits.metrics.compare import CHANGES, Paired, comparison
from rulebound.errors import RuleboundError
from rulebound.files.text import gathering_notices
from rulebound.readers.reviews.reader import Held
from rulebound.records import BLANK, Assessment, Record
from rulebound.records.assessment import as_assessment
from rulebound.records.naming import assessor_of
from rulebound.review.format import RECORD, StoredRecord
from rulebound.review.log import Conflict, Step
from rulebound.rules.tree import NA, Subject
from rulebound.workspace import answering
from rulebound.workspace.edit import Edit
from rulebound.workspace.form import Choice
from rulebound.workspace.linking import link
from rulebound.workspace.space import Checked, Workspace
from rulebound.workspace.wording import shown, title, value_label

PAGE = 20


class Pair(NamedTuple):
    name: str
    first: Held
    second: Held
    final: Held | None

    @property
    def records(self) -> tuple[Assessment, Assessment]:
        return _record(self.first), _record(self.second)


class Dispute(NamedTuple):
    subject: Subject
    title: str
    effect: str
    values: list[str]
    notes: list[str]
    gives: list[str]
    choices: list[Choice]
    decision: str
    """It is empty until there is one."""


class Meeting(NamedTuple):
    pair: Pair
    assessors: list[str]
    disputes: list[Dispute]
    final: Checked | None
    judgements: list[tuple[str, list[str]]]
    """It has each domain with the judgements of both, and that of the consensus."""

    @property
    def undecided(self) -> int:
        return sum(not each.decision for each in self.disputes)


class Consensus(NamedTuple):
    meetings: list[Meeting]
    alone: list[Held]
    report: dict[str, Any]
    in_dispute: int
    undecided: int
    page: int
    pages: int


def pairs(records: list[Held]) -> tuple[list[Pair], list[Held]]:
    """Gives each result that two have assessed, and the records that have no partner."""
    held = {id(each.item): each for each in records if isinstance(each.item, Record) and each.item.stated}
    found, alone = [], []
    with gathering_notices():
        groups = list(by_result(map(_record, held.values())))
    for name, group in groups:
        final, own = parted(group)
        if len(own) > 1 and own[0].rules.is_variant_of(own[1].rules):
            found.append(Pair(name, held[id(own[0])], held[id(own[1])], held.get(id(final))))
            own = own[2:]
        alone += [held[id(each)] for each in own]
    return found, alone


def paired(records: list[Held]) -> Paired:
    found, alone = pairs(records)
    firsts = {assessor_of(_record(each.first)) for each in found} or {
        assessor_of(_record(each)) for each in alone[:1]
    }
    sides: tuple[list[Assessment], list[Assessment]] = [], []
    for each in map(_record, alone):
        sides[assessor_of(each) not in firsts].append(each)
    unreadable = [each.item.where for each in records if not isinstance(each.item, Record)]
    return Paired([each.records for each in found], *sides, (unreadable, []))


def consensus(space: Workspace, page: int = 1) -> Consensus:
    """The order does not depend on the decisions, so that nothing moves while a person works down the page."""
    records = space.records()
    (found, alone), report = pairs(records), comparison(paired(records))
    rows: dict[int, list[dict[str, Any]]] = {}
    for each in report["disagreements"]:
        rows.setdefault(each["pair"], []).append(each)
    disputed = [(found[n], list(_disputes(found[n], each))) for n, each in rows.items()]
    pages = max(1, -(-len(disputed) // PAGE))
    page = min(max(1, page), pages)
    meetings = [_meeting(space, *each) for each in disputed[(page - 1) * PAGE : page * PAGE]]
    undecided = sum(not each.decision for _, disputes in disputed for each in disputes)
    return Consensus(meetings, alone, report, len(disputed), undecided, page, pages)


def decide(space: Workspace, step: Step, first: int, id_: str, text: str) -> None:
    """The decision takes along the support, the quotes and the reason of whoever gave that value."""
    pair = next((each for each in pairs(space.reader.all())[0] if each.first.number == first), None)
    if pair is None:
        raise Conflict("These two assessments are no longer a pair.")
    step.require_seen(pair.first.number)
    step.require_seen(pair.second.number)
    edit = Edit(space, step, pair.final.number if pair.final else _begin(space, step, pair))
    if id_ not in edit.record.rules.pack.subjects or not text:
        raise RuleboundError("A decision is one of the values that the question or domain takes.")
    answering.set_value(edit, id_, text)
    what, final = step.what, _record(edit.held)
    for each in pair.records:
        if each.value(id_).read == final.value(id_).read:
            if id_ in each.overrides and id_ not in final.overrides:
                answering.set_departure(edit, id_, each.overrides[id_])
            if id_ in each.reasons and id_ not in final.reasons:
                answering.set_support(edit, id_, each.reasons[id_])
            for quote in each.evidence[id_].quotes if id_ in each.evidence else ():
                answering.add_quote(edit, id_, quote)
    step.what = what.replace(": ", " (consensus): ", 1) if what else f"{pair.name} (consensus): decided {id_}"


def _record(held: Held) -> Assessment:
    assert isinstance(held.item, Record)
    return as_assessment(held.item)


def _begin(space: Workspace, step: Step, pair: Pair) -> int:
    base = StoredRecord(
        pair.name, f"entry {step.number}", pair.first.rules_key, of=[pair.first.number, pair.second.number]
    )
    number = step.add(RECORD, pair.name, base)
    space.file.rows("UPDATE things SET position = ? WHERE number = ?", pair.second.thing.position + 1, number)
    if report := pair.first.report or pair.second.report:
        link(step, space.reader.held(number), report)
    return number


def _meeting(space: Workspace, pair: Pair, disputes: list[Dispute]) -> Meeting:
    sides = [*pair.records, *([_record(pair.final)] if pair.final else [])]
    judgements = [
        (title(subject), [shown(each, id_) if id_ in each.rules.pack.judged else "" for each in sides])
        for id_, subject in sides[0].rules.pack.judged.items()
    ]
    assessors = [assessor_of(each) or "Unnamed" for each in pair.records]
    return Meeting(pair, assessors, disputes, pair.final and space.checked(pair.final), judgements)


def _disputes(pair: Pair, rows: list[dict[str, Any]]) -> Iterator[Dispute]:
    first, final = pair.records[0], pair.final and _record(pair.final)
    for row in rows:
        id_ = row["subject"]
        subject = first.rules.pack.subjects[id_]
        # Until a person decides, a consensus that was begun here has only what one side gave.
        is_decided = bool(pair.final and (not pair.final.base.of or id_ in pair.final.thing.marks.value))
        read = final.value(id_).read if final and is_decided else BLANK
        may_skip = subject.domain and first.rules.pack.asking(id_) and not subject.optional
        values = (*subject.allowed, *([NA] if may_skip else [])) if subject.is_choice else ()
        gives = row["gives"] if row["gives"] and row["effect"] == CHANGES else []
        yield Dispute(
            subject,
            title(subject),
            row["effect"],
            [shown(each, id_) if id_ in each.values else "" for each in pair.records],
            row["notes"],
            [" or ".join(value_label(first, subject.domain, one) for one in each) for each in gives],
            [Choice(each, value_label(first, id_, each), each == read) for each in values],
            shown(final, id_) if final and read else "",
        )
