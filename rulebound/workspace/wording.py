"""The workspace names values as the pack spells them."""

from rulebound.records import BLANK, INVALID, Record
from rulebound.reports.judgements import label
from rulebound.rules.tree import NA, OVERALL, Subject


def title(subject: Subject) -> str:
    return "Overall" if subject.id == OVERALL else subject.id


def value_label(record: Record, id_: str, value: str) -> str:
    """`value` is one of the pack's. A number stays as it is."""
    pack = record.rules.pack
    subject = pack.subjects[id_]
    return label(pack, subject, value) if value == NA or value in subject.values else value


def shown(record: Record, id_: str) -> str:
    value = record.value(id_)
    if value.read == BLANK:
        return ""
    is_named = value.read == NA or (value.read != INVALID and record.rules.pack.subjects[id_].is_choice)
    return value_label(record, id_, value.read) if is_named else value.written or ""


def spelled(record: Record, id_: str, value: str) -> str:
    """A chosen value is stored as people write it in a table: PY, but Some concerns."""
    words = value_label(record, id_, value)
    return words if not value.isupper() and record.rules.spellings.meaning(id_, words) == value else value
