"""Each record of a review is made up from what is stored of it, of its file, and of the other results of its study."""

import json
from collections.abc import Iterator
from typing import NamedTuple

from msgspec.structs import replace

from rulebound.errors import InputError, PackError
from rulebound.readers.catalogue import Catalogue
from rulebound.readers.reviews.stored import digest, rename, restored, stored
from rulebound.records import BLANK, INVALID, Item, Notice, Record, Unreadable
from rulebound.records.assessment import AS_READ, BEFORE, as_assessment
from rulebound.records.merging import merged
from rulebound.records.naming import CONSENSUS, MODEL_CHECKED, SIGNED, UNNAMED_MODEL, assessor_of, result_id
from rulebound.review.file import PRESENT, ReviewFile
from rulebound.review.format import (
    INPUT,
    PACK,
    RECORD,
    REMOVED,
    REPORT,
    Marks,
    Signature,
    StoredFile,
    StoredRecord,
    Thing,
    decoded,
    encoded,
)
from rulebound.review.packs import kept_packs, pack_of
from rulebound.review.reports import Linked, Shelf
from rulebound.wording import named, plural


class Held(NamedTuple):
    """It is a record as it now stands, with what the review stores of it."""

    thing: Thing
    base: StoredRecord
    item: Record | Unreadable
    is_models: bool = False
    report: Thing | None = None

    @property
    def number(self) -> int:
        return self.thing.number

    @property
    def name(self) -> str:
        return self.item.id or self.item.where

    @property
    def label(self) -> str:
        """It tells the record from the others of its result."""
        if not isinstance(self.item, Record) or not assessor_of(self.item):
            return self.name
        return f"{result_id(self.item)} ({assessor_of(self.item)})"

    @property
    def is_unnamed(self) -> bool:
        return self.name == self.item.where and not self.item.meta.get("study")

    @property
    def signed(self) -> str:
        """It says who signed the record off and when, if it has not changed since."""
        return str(self.item.meta.get(SIGNED, "")) if self.thing.marks.signed else ""

    @property
    def rules_key(self) -> str:
        return self.thing.marks.rules or self.base.rules


class ReviewReader:
    def __init__(self, file: ReviewFile) -> None:
        self.file, self.shelf = file, Shelf(file)
        self._made: tuple[list[Thing], dict[int, Held]] = [], {}

    def held(self, number: int) -> Held:
        return self._in_context(self.alone(self.file.thing(number, RECORD)), self._has_reports())

    def all(self) -> list[Held]:
        """A record is made again only if it has changed, or a file or a pack has."""
        inputs = {each.number: each for each in self.file.things(INPUT)}
        setting, found = [*inputs.values(), *self.file.things(PACK), *self.file.things(REPORT)], {}
        made = self._made[1] if self._made[0] == setting else {}
        for each in self.file.things(RECORD):
            known = made.get(each.number)
            is_same = known and known.thing == each and not known.base.of
            found[each.number] = known if known and is_same else self.alone(each, inputs.get(each.input))
        self._made = setting, found
        has_reports = self._has_reports()
        return [self._in_context(each, has_reports, found) for each in found.values()]

    def alone(self, thing: Thing, input_: Thing | None = None) -> Held:
        """Gives the record without what other results of its study, or the reports, say of it."""
        base, marks = decoded(thing.body, StoredRecord), thing.marks
        input_ = input_ or (self.file.thing(thing.input, INPUT) if thing.input else None)
        file = input_.name if input_ else ""
        if not (marks.rules or base.rules):
            return Held(thing, base, Unreadable(base.where, base.cause or "?", base.id, base.meta, file))
        is_models = _is_models(base, input_)
        if base.of:
            base, is_models = self._agreed(base)
        item = restored(base, marks, pack_of(self.file, marks.rules or base.rules), file)
        item.file = file
        if isinstance(item, Record):
            _name_author(item, input_)
            rename(item, marks.detail)
            item.meta.pop(SIGNED, None)
            if marks.signed and self._holds(marks.signed, item, marks, marks.rules or base.rules):
                item.meta[SIGNED] = f"{marks.signed.who}, {marks.signed.at[:10]}"
            if input_ and not item.stated.keys().isdisjoint(marks.value):
                read = {id_: each.written for id_, each in base.values.items()}
                item.meta[AS_READ] = {
                    id_: item.rules.spellings.meaning(id_, read.get(id_)) for id_ in item.stated
                }
            if is_models:
                item.meta |= {
                    "model": item.meta.get("model") or UNNAMED_MODEL,
                    MODEL_CHECKED: SIGNED in item.meta,
                }
        return Held(thing, base, item, is_models)

    def notices(self) -> Iterator[Notice]:
        for each in self.file.things(INPUT):
            yield from (Notice(*notice) for notice in decoded(each.body, StoredFile).notices)

    def cautions(self, records: list[Held]) -> Iterator[Notice]:
        """Whoever gets a report or an export should know these."""
        removed = "SELECT name FROM things JOIN marks ON thing = number WHERE is_read AND field = 'gone' AND value = ?"
        for kind in (INPUT, RECORD):
            if names := [
                name for (name,) in self.file.rows(f"{removed} AND kind = ?", encoded(REMOVED), kind)
            ]:
                yield Notice(
                    named(names, len(names), 5), f"Removed from the review: {plural(len(names), kind)}."
                )
        if ids := [each.name for each in records if each.is_models and not each.signed]:
            yield Notice(
                named(ids, len(ids), 5), f"Made by a model, and not signed off: {plural(len(ids), 'record')}."
            )

        if ids := [each.name for each in records if isinstance(each.item, Record) and each.is_unnamed]:
            yield Notice(
                named(ids, len(ids), 5),
                f"With no name but its place in a file: {plural(len(ids), 'record')}.",
            )

    def refused(self) -> Iterator[Unreadable]:
        for each in self.file.things(INPUT):
            if refusal := decoded(each.body, StoredFile).refusal:
                yield Unreadable(each.name, refusal, file=each.name)

    def items(self, records: list[Held]) -> Iterator[Item]:
        """Yields all that an audit of the review takes."""
        yield from self.notices()
        yield from self.cautions(records)
        yield from (each.item for each in records)
        yield from self.refused()

    def _holds(self, signature: Signature, record: Record, marks: Marks, rules: str) -> bool:
        if signature.report and not (
            marks.report == signature.report and self.file.thing(signature.report).is_present
        ):
            return False
        return signature.digest == digest(record, rules)

    def _has_reports(self) -> bool:
        return bool(self.file.value(f"SELECT 1 FROM things WHERE kind = ? AND {PRESENT} LIMIT 1", REPORT))

    def _agreed(self, base: StoredRecord) -> tuple[StoredRecord, bool]:
        things = [self.file.thing(number, RECORD) for number in base.of]
        if any(decoded(each.body, StoredRecord).of for each in things):
            raise InputError("the review is damaged (a consensus rests on another).")
        sides = [self.alone(each) for each in things]
        own = [as_assessment(each.item) for each in sides if isinstance(each.item, Record)]
        if not own:
            return base, False
        record, _ = merged(None, own)
        is_models = all(each.is_models and not each.signed for each in sides)
        left_out = (AS_READ, BEFORE, SIGNED, MODEL_CHECKED, *(() if is_models else ("model",)))
        record.meta = {key: each for key, each in record.meta.items() if key not in left_out}
        # The judgements are those of the day on which it was begun, and the names are today's.
        before = dict(zip(map(assessor_of, own), base.meta.get(BEFORE, ()), strict=False))
        record.meta |= {"assessor": CONSENSUS, BEFORE: before}
        record.where, record.unread, record.unchecked, record.duplicate_of = base.where, [], {}, ""
        agreed = stored(record, next(each.rules_key for each in sides if _has_pack_of(each, record)))
        for value in agreed.values.values():
            value.cell = None
        agreed.of = base.of
        return agreed, is_models

    def _in_context(self, held: Held, has_reports: bool, known: dict[int, Held] | None = None) -> Held:
        record, number = held.item, held.thing.marks.report
        if not isinstance(record, Record):
            return held
        record = replace(record)
        if held.base.duplicate_of and not held.thing.marks.detail:
            twins = self.file.named(held.thing.input, held.base.duplicate_of)
            if any(not each.marks.detail for each in twins):
                as_assessment(record).duplicate_of = held.base.duplicate_of
        first = self.file.first_of_study(study) if (study := study_key(held)) else None
        if first is not None and first != held.number:
            earliest = (known or {}).get(first) or self.alone(self.file.thing(first))
            as_assessment(record).differs = _differences(record, earliest.item)
        report = self.file.thing(number, REPORT) if number else None
        report = report if report and report.is_present else None
        if has_reports:
            record.sources = Linked(self.shelf, report)
            record.meta = record.meta | ({"source": report.name} if report else {})
        return held._replace(item=record, report=report)


def _has_pack_of(held: Held, record: Record) -> bool:
    return isinstance(held.item, Record) and held.item.rules is record.rules


def study_key(held: Held) -> str:
    """Results with one key must agree on what belongs to the study. As in an audit, only a table's are compared."""
    record = held.item
    if not isinstance(record, Record) or not record.rules.pack.questions or not record.meta.get("study"):
        return ""
    if held.thing.input and not held.base.in_table:
        return ""
    whose = [str(record.meta.get(key) or "") for key in ("study", "year", "model")] + [assessor_of(record)]
    return json.dumps([held.thing.input, *(each.casefold() for each in whose)])


def _differences(record: Record, earliest: Record | Unreadable) -> tuple[tuple[str, str, str], ...]:
    if not isinstance(earliest, Record):
        return ()
    return tuple(
        (id_, theirs, earliest.where)
        for id_, question in record.rules.pack.questions.items()
        if question.is_of_study
        and record.value(id_).is_valid
        and (theirs := earliest.value(id_).read) not in (BLANK, INVALID, record.value(id_).read)
    )


def _is_models(base: StoredRecord, input_: Thing | None) -> bool:
    """Unless a person says otherwise, a record that stands in no table and names no assessor is taken for a model's."""
    if input_ is None or not base.rules:
        return False
    if input_.marks.by_model is not None:
        return input_.marks.by_model
    return bool(base.meta.get("model")) or not (base.in_table or base.meta.get("assessor"))


def _name_author(record: Record, input_: Thing | None) -> None:
    """Assessments of one result are paired by their assessors, so a model counts as one."""
    given = input_.marks.assessor if input_ else ""
    if given and input_ and input_.marks.by_model:
        record.meta.setdefault("model", given)
    name = given or record.meta.get("model")
    if name and name != UNNAMED_MODEL and not assessor_of(record):
        record.meta["assessor"] = str(name)


def read_review(file: ReviewFile, catalogue: Catalogue) -> Iterator[Item]:
    if not catalogue.reads_packs and kept_packs(file):
        raise InputError("the review has a pack of its own, which is not served. Use rulebound audit.")
    reader = ReviewReader(file)
    try:
        with file.transaction():
            records = reader.all()
            items = list(reader.items(records))
    except PackError as error:
        raise InputError(str(error)) from None
    if all(isinstance(each, Notice) for each in items):
        raise InputError("the review holds no record.")
    used = {each.rules for each in items if isinstance(each, Record)}
    wanted = catalogue.default
    if catalogue.is_forced and used and not any(wanted.pack.name == each.pack.name for each in used):
        raise InputError(
            f"a review keeps its own rules, and none of its records has {wanted.pack.name}."
            " Leave --rules out, or give it to rulebound open."
        )
    yield from items
