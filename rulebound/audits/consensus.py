"""A result that several people assessed counts once: as their consensus, or else as far as they agree."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from rulebound.checks.checkers import assessment_checker
from rulebound.checks.findings import OFFICIAL, Finding
from rulebound.files.text import log_notice
from rulebound.records import Assessment
from rulebound.records.merging import merged
from rulebound.records.naming import assessor_of, is_consensus, result_id
from rulebound.wording import printable

_NO_DETAILS = ("id", "assessor", "group", "weight", "study", "outcome", "time", "date")
_REPEATED = (
    "It is listed more than once, and each counts. If two people assessed it, name them in a column Assessor."
)


class Settled(NamedTuple):
    record: Assessment
    findings: Sequence[Finding]
    disputed: Sequence[str] = ()
    """The assessors differ on these, and no consensus settles them. They are blank."""


class Group(NamedTuple):
    name: str
    """No other result has this id."""
    records: list[Assessment]


def by_result(records: Iterable[Assessment]) -> Iterator[Group]:
    """Groups the assessments of each result. Two rows that one assessor named alike are two results."""
    namesakes: dict[str, list[Assessment]] = defaultdict(list)
    for record in records:
        namesakes[
            "/".join(" ".join(each.split()) for each in result_id(record).casefold().split("/"))
        ].append(record)
    for alike in namesakes.values():
        name = result_id(alike[0])
        if len(alike) == len({assessor_of(each).casefold() for each in alike}):
            yield Group(name, alike)
        elif key := _telling_apart(alike):
            groups: dict[str, list[Assessment]] = defaultdict(list)
            for each in alike:
                groups[_detail(each, key)].append(each)
            yield from (Group(f"{name} ({each[0].meta[key]})", each) for each in groups.values())
        else:
            log_notice(printable(name), _REPEATED)
            yield from (Group(name + f" ({n})" * (n > 1), [each]) for n, each in enumerate(alike, 1))


def _detail(record: Assessment, key: str) -> str:
    text = str(record.meta.get(key) or "")
    is_note = len(text) > 60 or text in record.remarks or text in record.reasons.values()
    return "" if is_note else text.casefold()


def _telling_apart(alike: Sequence[Assessment]) -> str:
    """Finds a detail, such as the comparison, in which each assessor's rows differ and the assessors agree."""
    assessors = {assessor_of(each).casefold() for each in alike}
    for key in (each for each in alike[0].meta if each.casefold() not in _NO_DETAILS):
        details = [_detail(each, key) for each in alike]
        is_distinct = len({(assessor_of(each).casefold(), _detail(each, key)) for each in alike}) == len(
            alike
        )
        if all(details) and is_distinct and (len(assessors) == 1 or len(set(details)) < len(alike)):
            return key
    return ""


def parted(group: Sequence[Assessment]) -> tuple[Assessment | None, list[Assessment]]:
    """Gives the consensus and the assessors' own records. Beside two named ones, an unnamed one is the consensus."""
    unnamed = [each for each in group if not assessor_of(each)] if len(group) > 2 else []
    final = next((each for each in group if is_consensus(each)), next(iter(unnamed), None))
    return final, [each for each in group if each is not final]


def settled(checked: Iterable[tuple[Assessment, Sequence[Finding]]]) -> Iterator[Settled]:
    findings, records = {}, []
    for record, found in checked:
        findings[id(record)] = found
        records.append(record)
    for name, (first, *others) in by_result(records):
        if others:
            record, disputed = merged(*parted([first, *others]))
            record.id = name
            # What is put together from several records may break rules that none of them does.
            result = assessment_checker(record.rules).check(record).result(record, OFFICIAL)
            yield Settled(record, result.findings, disputed)
        else:
            meta = first.meta | (
                {"group": "", "assessor": assessor_of(first)} if "group" in first.meta else {}
            )
            yield Settled(replace(first, id=name, meta=meta), findings[id(first)])
