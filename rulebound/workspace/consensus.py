"""Two assessors' records stand side by side, with what they differ on and what has been decided."""

from collections import Counter
from collections.abc import Iterator
from typing import Any, NamedTuple

from rulebound.audits.consensus import by_result, parted
from rulebound.audits.metrics.compare import CHANGES, Paired, comparison
from rulebound.files.text import gathering_notices
from rulebound.readers.reviews.reader import Held
from rulebound.records import BLANK, Assessment, Record
from rulebound.records.assessment import as_assessment
from rulebound.records.naming import assessor_of
from rulebound.rules.tree import NA, Subject
from rulebound.workspace.form import Choice
from rulebound.workspace.paging import paged
from rulebound.workspace.space import Checked, Workspace
from rulebound.workspace.wording import shown, title, value_label

PAGE, THIRD, OVERRULED = 20, "third", "overruled"


class Pair(NamedTuple):
    name: str
    first: Held
    second: Held
    final: Held | None
    others: list[Held]
    """These are the records of a third assessor, and so on."""

    @property
    def everyone(self) -> list[Held]:
        return [self.first, self.second, *self.others, *([self.final] if self.final else [])]

    @property
    def records(self) -> tuple[Assessment, Assessment]:
        return record_of(self.first), record_of(self.second)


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
    others: list[tuple[str, str]]
    """It has each further assessor's name and value."""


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
    agreed: list[Pair]
    """These have no disagreement, and no consensus yet."""
    alone: list[Held]
    repeated: list[Held]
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
        groups = list(by_result(map(record_of, held.values())))
    for name, group in groups:
        final, own = parted(group)
        if len(own) > 1 and own[0].rules.is_variant_of(own[1].rules):
            found.append(
                Pair(
                    name,
                    held[id(own[0])],
                    held[id(own[1])],
                    held.get(id(final)),
                    [held[id(each)] for each in own[2:]],
                )
            )
        else:
            alone += [held[id(each)] for each in own]
    return found, alone


def paired(records: list[Held]) -> Paired:
    return _as_paired(records, *pairs(records))


def _as_paired(records: list[Held], found: list[Pair], alone: list[Held]) -> Paired:
    firsts = {assessor_of(record_of(each.first)) for each in found} or {
        assessor_of(record_of(each)) for each in alone[:1]
    }
    sides: tuple[list[Assessment], list[Assessment]] = [], []
    for each in map(record_of, alone):
        sides[assessor_of(each) not in firsts].append(each)
    sides[1].extend(record_of(other) for each in found for other in each.others)
    unreadable = [each.item.where for each in records if not isinstance(each.item, Record)]
    return Paired([each.records for each in found], *sides, (unreadable, []))


def consensus(space: Workspace, page: int = 1) -> Consensus:
    """The order does not depend on the decisions, so that nothing moves while a person works down the page."""
    records = space.records()
    found, alone = pairs(records)
    report = comparison(_as_paired(records, found, alone))
    rows: dict[int, list[dict[str, Any]]] = {}
    for each in report["disagreements"]:
        rows.setdefault(each["pair"], []).append(each)
    rows |= {n: [] for n, each in enumerate(found) if n not in rows and any(_beside_agreement(each))}
    in_dispute = len(rows)
    rows |= {n: [] for n, each in enumerate(found) if n not in rows and each.final}
    disputed = [(found[n], list(disputes_of(found[n], each))) for n, each in rows.items()]
    agreed = [each for n, each in enumerate(found) if n not in rows]
    on_page, page, pages = paged(disputed, page, PAGE)
    meetings = [_meeting(space, *each) for each in on_page]
    undecided = sum(not each.decision for _, disputes in disputed for each in disputes)
    return Consensus(meetings, agreed, alone, repeated(alone), report, in_dispute, undecided, page, pages)


def record_of(held: Held) -> Assessment:
    assert isinstance(held.item, Record)
    return as_assessment(held.item)


def _meeting(space: Workspace, pair: Pair, disputes: list[Dispute]) -> Meeting:
    sides = [record_of(each) for each in pair.everyone]
    judgements = [
        (title(subject), [shown(each, id_) if id_ in each.rules.pack.judged else "" for each in sides])
        for id_, subject in sides[0].rules.pack.judged.items()
    ]
    assessors = list(map(assessor_name, pair.everyone))
    return Meeting(pair, assessors, disputes, pair.final and space.checked(pair.final), judgements)


def disputes_of(pair: Pair, rows: list[dict[str, Any]]) -> Iterator[Dispute]:
    first, final = pair.records[0], pair.final and record_of(pair.final)
    for row in (*rows, *_beside_agreement(pair)):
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
            [
                (assessor_name(each), shown(record_of(each), id_))
                for each in pair.others
                if id_ in record_of(each).values
            ],
        )


def _beside_agreement(pair: Pair) -> Iterator[dict[str, Any]]:
    """What the two agree on may be disputed by a third, or differ from a consensus that was decided or is older."""
    first, second = pair.records
    rivals = {THIRD: pair.others, OVERRULED: [pair.final] if pair.final else []}
    found = dict[str, str]()
    for effect, others in rivals.items():
        for id_ in first.rules.pack.subjects if others else ():
            ours, theirs = first.value(id_).read, {record_of(each).value(id_).read for each in others}
            if ours == second.value(id_).read != BLANK and theirs - {ours, BLANK}:
                found.setdefault(id_, effect)
    return ({"subject": id_, "effect": each, "notes": ["", ""], "gives": None} for id_, each in found.items())


def assessor_name(held: Held) -> str:
    return assessor_of(record_of(held)) or ("the model" if held.is_models else "the unnamed assessor")


def repeated(alone: list[Held]) -> list[Held]:
    """An assessor who has a result twice can be paired with nobody on it."""
    times = Counter(each.label.casefold() for each in alone)
    return [each for each in alone if times[each.label.casefold()] > 1 and assessor_of(record_of(each))]
