"""Plots and exports lay the stated judgements of many records out as one table."""

from collections.abc import Iterable
from typing import NamedTuple

from rulebound.records import BLANK, INVALID, LoadedPack, Record
from rulebound.rules.spelling import fold
from rulebound.rules.tree import NA, OVERALL, Pack, Subject
from rulebound.wording import spoken


class Columns(NamedTuple):
    pack: Pack
    subjects: dict[str, Subject]


def label(pack: Pack, subject: Subject, value: str, ending: str = "") -> str:
    """Writes a value as the pack first spells it, or as it spells it with this ending."""
    if value == NA:
        return "Not applicable"
    if value in (BLANK, INVALID):
        return "No information"
    texts = [
        text
        for each in pack.spellings
        if (each.enum, each.value) == (subject.enum, value)
        for text in each.texts
    ]
    if not texts:
        return spoken(value).capitalize()
    return next((text for text in texts if text.endswith(ending)), texts[0])


def long_heading(judged: Subject) -> str:
    return "Overall" if judged.id == OVERALL else f"{judged.id}: {judged.description}".removesuffix(": ")


def stated_label(record: Record, subject: Subject) -> str:
    """Writes what a record states. A gap stays empty, unless the assessor wrote that there is no information."""
    value = record.value(subject.id)
    if subject.id not in record.rules.pack.subjects:
        return label(record.rules.pack, subject, NA)
    if value.read in (BLANK, INVALID):
        return "No information" if fold(value.written or "") in ("ni", "noinformation") else ""
    return (
        label(record.rules.pack, subject, value.read)
        if subject.is_choice or value.read == NA
        else value.written or ""
    )


def tiers(subject: Subject) -> list[tuple[str, ...]]:
    """Gives a judgement's values from best to worst. A lack of information is no level of risk."""
    ranked = subject.ranks or [(each,) for each in subject.values]
    return [tier for tier in ranked if tier != ("no_information",)]


def columns(packs: Iterable[LoadedPack]) -> list[Columns]:
    """Gives, for each instrument among these packs, the domains of all its variants and then overall."""
    found: dict[str, Columns] = {}
    for pack in sorted((each.pack for each in dict.fromkeys(packs)), key=lambda pack: -len(pack.domains)):
        subjects = found.setdefault(pack.lineage[0], Columns(pack, {})).subjects
        subjects |= {id_: each for id_, each in pack.judged.items() if id_ not in subjects}
        if OVERALL in subjects:
            subjects[OVERALL] = subjects.pop(OVERALL)
    return list(found.values())
