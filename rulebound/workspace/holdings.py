"""These functions say what files a review holds, and what is still in doubt about each."""

from collections import Counter
from itertools import islice
from typing import NamedTuple

from msgspec.structs import replace

from rulebound.audits.summary import summary_of
from rulebound.readers.reviews.reader import Held
from rulebound.records import INVALID, Notice, Record
from rulebound.review.format import INPUT, REPORT, StoredFile, Thing, decoded
from rulebound.wording import excerpt, named, plural
from rulebound.workspace.consensus import pairs, repeated
from rulebound.workspace.space import Workspace


class Input(NamedTuple):
    thing: Thing
    records: int
    of_models: int
    notices: list[tuple[str, str]]
    refusal: str
    doubt: str
    """It says why a person should look at how the file is read."""


def inputs(space: Workspace) -> list[Input]:
    counts = Counter[tuple[int, str]]()
    for held in space.records():
        states = {"all": True, "models": held.is_models, "odd": _not_understood(held)}
        counts.update((held.thing.input, name) for name, holds in states.items() if holds)
    found = []
    for thing in space.file.things(INPUT):
        stored, number = decoded(thing.body, StoredFile), thing.number
        odd = counts[number, "odd"]
        doubt = f"Something was not understood in {plural(odd, 'record')}." if odd else ""
        doubt = "It could not be read yet." if stored.refusal else doubt
        found.append(
            Input(
                thing, counts[number, "all"], counts[number, "models"], stored.notices, stored.refusal, doubt
            )
        )
    return found


def doubts(space: Workspace, input_: int, most: int = 5) -> list[tuple[Held, str]]:
    """Gives the first records of a file in which something was not understood, each with what that is."""
    found = ((each, _not_understood(each)) for each in space.records() if each.thing.input == input_)
    return list(islice((each for each in found if each[1]), most))


def _not_understood(held: Held) -> str:
    item = held.item
    if not isinstance(item, Record):
        return item.cause
    odd = (
        f'"{excerpt(each.written)}" for {id_}' for id_, each in item.values.items() if each.read == INVALID
    )
    return "; ".join([*(each.what for each in item.unread), *odd])


def reports(space: Workspace) -> list[tuple[Thing, int]]:
    """Gives each report with the number of records that are linked to it."""
    linked = Counter(each.report.number for each in space.records() if each.report)
    return [(each, linked[each.number]) for each in space.file.things(REPORT)]


def advice(space: Workspace) -> list[str]:
    """Many faults may all come from one overall rule of the review's own, which is then named."""
    faulty = (space.checked(each) for each in space.records())
    audit = space.verifier.new_audit()
    for held, result in faulty:
        if isinstance(held.item, Record) and any(
            each.code.startswith("overall-too") for each in result.findings
        ):
            audit.check(replace(held.item, sources=None))
    return [
        each["message"].replace("give --rules", "choose under Files the rules")
        for each in summary_of(audit)["notices"]
    ]


def cautions(space: Workspace) -> list[Notice]:
    """Whoever takes a download should know these."""
    records = space.records()
    found, (paired, alone) = list(space.reader.cautions(records)), pairs(records)
    again = repeated(alone)
    if names := [each.label for each in again]:
        said = "An assessor has this result more than once, so each of its rows counts. Remove or rename one."
        found.append(Notice(named(names, len(names), 5), said))
    twice = {each.name for each in again}
    if paired and (names := [each.name for each in alone if each.name not in twice]):
        said = f"With one assessor only, and so each a result of its own: {plural(len(names), 'assessment')}."
        found.append(Notice(named(names, len(names), 5), said))
    return found
