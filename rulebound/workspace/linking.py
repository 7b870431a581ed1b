"""A record is linked to the trial report that is named like it."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable

from rulebound.evidence.files import names_for
from rulebound.evidence.folders import SUFFIXES
from rulebound.readers.reviews.reader import Held
from rulebound.records import Record
from rulebound.records.naming import study_and_outcome
from rulebound.review.format import REPORT, Thing
from rulebound.review.log import Said, Step
from rulebound.rules.spelling import fold


def link(step: Step, held: Held, report: Thing | None) -> None:
    before = step.file.thing(held.thing.marks.report).name if held.thing.marks.report else ""
    said = Said(held.label, "report", before, report.name if report else "")
    step.mark(held.number, "report", report.number if report else 0, said)


def link_by_name(step: Step, records: Iterable[Held]) -> None:
    """Leaves a record alone if it has a report, or if a person has said that it has none."""
    reports = sorted(step.file.things(REPORT), key=_roughness)
    numbers = {0, *(each.number for each in reports)}
    by_name: dict[str, Thing] = {}
    by_first_word: dict[str, dict[str, Thing]] = defaultdict(dict)
    for each in reports:
        by_name.setdefault(fold(_stem(each.name)), each)
        by_first_word[next(iter(_words(_stem(each.name))), "")].setdefault(_stem(each.name), each)
    for held in records if reports else ():
        if held.thing.marks.report in numbers or not isinstance(held.item, Record):
            continue
        named = (by_name.get(fold(_stem(name))) for name in names_for(held.item) if fold(name))
        # "Smith 2019" is also "Smith et al 2019 - A trial of walking.pdf", if no other file starts so.
        words = _words(study_and_outcome(held.item)[0])
        longer = by_first_word.get(words[0], {}) if words else {}
        alike = [each for stem, each in longer.items() if set(words) <= set(_words(stem)[: len(words) + 3])]
        if report := next(filter(None, named), alike[0] if len(alike) == 1 and _has_number(words) else None):
            link(step, held, report)


def _has_number(words: list[str]) -> bool:
    return any(word[0].isdigit() for word in words)


def _stem(name: str) -> str:
    stem, suffix = os.path.splitext(name)
    return stem if suffix.lower() in SUFFIXES else name


def _words(name: str) -> list[str]:
    return [fold(each) for each in re.findall(r"\d+[a-z]?(?![a-z])|\d+|[^\W\d_]+", name)]


def _roughness(report: Thing) -> int:
    suffix = os.path.splitext(report.name)[1].lower()
    return SUFFIXES.index(suffix) if suffix in SUFFIXES else len(SUFFIXES)
