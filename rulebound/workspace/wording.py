"""The workspace names values as the pack spells them."""

from rulebound.records import BLANK, INVALID, Record
from rulebound.reports.judgements import label
from rulebound.rules.tree import NA, OVERALL, Subject
from rulebound.wording import spoken


def title(subject: Subject) -> str:
    return "Overall" if subject.id == OVERALL else spoken(subject.id)


def value_label(record: Record, id_: str, value: str) -> str:
    """`value` is one of the pack's. A number stays as it is."""
    pack = record.rules.pack
    subject = pack.subjects[id_]
    if value != NA and value not in subject.values:
        return value
    words = label(pack, subject, value)
    # A pack's first spelling may be a table's code, such as -1 or true.
    is_code = not any(map(str.isalpha, words)) or words in ("true", "false")
    words = spoken(value) if is_code else words
    return words[:1].upper() + words[1:]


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
