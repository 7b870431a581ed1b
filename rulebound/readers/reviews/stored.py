"""A record is put into the form in which a review stores it, and is made again from that and its marks."""

import hashlib

from msgspec.structs import replace

from rulebound.readers.names.maps import FIELDS
from rulebound.readers.objects.reasoning import read_reasoning
from rulebound.records import Assessment, Cell, LoadedPack, Notice, Record, Unread, Unreadable, Value
from rulebound.records.assessment import as_assessment
from rulebound.records.naming import assessor_of, result_id, study_and_outcome
from rulebound.review.format import Marks, StoredRecord, StoredValue, encoded
from rulebound.review.packs import signed_rules
from rulebound.rules.tree import ASSESSMENT
from rulebound.wording import excerpt


def stored(item: Record | Unreadable, rules: str) -> StoredRecord:
    """`rules` is the key of the record's pack."""
    if isinstance(item, Unreadable):
        return StoredRecord(item.id, item.where, cause=item.cause, meta=item.meta)
    common = StoredRecord(item.id, item.where, rules, meta=item.meta, unread=item.unread)
    if item.rules.pack.kind != ASSESSMENT:
        return replace(common, written=item.as_read())
    record = as_assessment(item)
    # A table's meta repeats its support, and that copy would outlast a change.
    repeated = {
        *record.reasons.values(),
        *(line for each in record.reasons.values() for line in each.split("\n")),
    }
    return replace(
        common,
        meta={key: each for key, each in record.meta.items() if key in FIELDS or str(each) not in repeated},
        in_table=record.is_in_table,
        values={id_: _stored_value(each) for id_, each in record.values.items()},
        overrides=record.overrides,
        reasons=record.reasons,
        remarks=record.remarks,
        evidence=record.evidence,
        unchecked=record.unchecked,
        duplicate_of=record.duplicate_of,
    )


def _stored_value(value: Value) -> StoredValue:
    cell = value.cell
    return StoredValue(value.written, (cell.sheet, cell.row, cell.column) if cell else None)


def restored(base: StoredRecord, marks: Marks, rules: LoadedPack, file: str) -> Record | Unreadable:
    record = (_assessment if rules.pack.kind == ASSESSMENT else _argument)(base, marks, rules, file)
    if isinstance(record, Record) and marks.dismissed:
        record.unread = [each for each in record.unread if each.what not in marks.dismissed]
        record.meta["not_part_of_it"] = marks.dismissed
    return record


def _assessment(base: StoredRecord, marks: Marks, rules: LoadedPack, file: str) -> Record | Unreadable:
    record = Assessment(
        id=base.id or base.where,
        where=base.where,
        rules=rules,
        meta=dict(base.meta),
        unread=list(base.unread),
        unchecked=base.unchecked,
        remarks=base.remarks,
        was_in_table=base.in_table,
        reasons={id_: text for id_, text in (base.reasons | marks.reason).items() if text},
        overrides={id_: text for id_, text in (base.overrides | marks.override).items() if text},
        evidence={
            id_: each
            for id_, each in (base.evidence | marks.evidence).items()
            if each.quotes or each.sentences
        },
    )
    subjects = rules.pack.subjects
    for id_, text in ({id_: each.written for id_, each in base.values.items()} | marks.value).items():
        place = base.values[id_].cell if id_ in base.values else None
        if id_ in subjects:
            record.put(id_, text, Cell(file, *place) if place else None)
        elif text and text.upper() != "NA":
            # The record was given another pack after this was said.
            record.unread.append(Unread(f'"{excerpt(text)}" for {id_}, which {rules.pack.name} lacks'))
    return record


def _argument(base: StoredRecord, marks: Marks, rules: LoadedPack, file: str) -> Record | Unreadable:
    written = (base.written or {}) if marks.written is None else marks.written
    found = next(
        each for each in read_reasoning(written, rules, file, base.where) if not isinstance(each, Notice)
    )
    return replace(
        found,
        id=base.id or base.where,
        meta=dict(base.meta),
        **(
            {"unread": list(dict.fromkeys([*base.unread, *found.unread]))}
            if isinstance(found, Record)
            else {}
        ),
    )


def rename(record: Record, details: dict[str, str]) -> None:
    """Gives a record the study, outcome, assessor or weight that a person typed."""
    if details.keys() - {"weight"}:
        record.id, assessor = result_id(record), assessor_of(record)
        record.meta.pop("group", None)
        record.meta |= {"assessor": assessor} if assessor else {}
    if "study" in details or "outcome" in details:
        study, outcome = study_and_outcome(record)
        details = {"study": study, "outcome": outcome} | details
        record.id = "/".join(filter(None, (details["study"], details["outcome"]))) or record.where
        record.meta.pop("timepoint", None)
    record.meta = {
        key: value for key, value in (record.meta | details).items() if value or key not in details
    }


def digest(record: Record, rules: str) -> str:
    """Names all that a person signs for. Stored signatures rest on it, so it must never change."""
    kept = stored(record, rules)
    values = {id_: each.written for id_, each in kept.values.items() if each.written}
    cited = {id_: [each.quotes, each.sentences] for id_, each in kept.evidence.items()}
    parts = [sorted(each.items()) for each in (values, kept.overrides, kept.reasons, cited)]
    return hashlib.sha256(
        encoded([kept.id, signed_rules(rules, record.rules), kept.written, *parts]).encode()
    ).hexdigest()
