"""Where the reading of a file is unsure, a person is asked what a column or a code means."""

from copy import deepcopy
from functools import cache
from typing import Any, NamedTuple

from rulebound.errors import InputError
from rulebound.extras import MissingExtra
from rulebound.readers.catalogue import record_packs
from rulebound.readers.layout import Layout, layout_of
from rulebound.readers.names.maps import FIELDS, MAP_VERSION
from rulebound.records import Record
from rulebound.reports.form import in_order
from rulebound.reports.judgements import label
from rulebound.review.file import ReviewFile
from rulebound.review.format import Thing
from rulebound.review.packs import OWN, kept_packs, pack_of
from rulebound.rules.sources import shipped
from rulebound.rules.tree import NA, Pack, Subject
from rulebound.solver.cache import outline
from rulebound.wording import excerpt
from rulebound.workspace.rereading import catalogue_for, reading

Options = dict[str, str]
"""It gives the words for each value that can be chosen."""
BLANK_CODE = "(blank)"
_MOST_SCALES, _MOST_ASKED = 3, 300
_OTHER_MEANINGS = {
    "detail": "A detail of the result, to keep",
    "ignore": "Nothing to check",
    "reply": "A model's whole reply",
    "item": "Names the question of each row",
    "value": "The answer of each row",
    "reason": "Support",
    "quote": "A quote",
    "override": "The reason for a departure",
}


class Column(NamedTuple):
    label: str
    examples: list[str]
    detected: str
    chosen: str


class Code(NamedTuple):
    text: str
    chosen: dict[str, str]
    """It goes by scale."""


class Scale(NamedTuple):
    """The same code may mean one thing in a question and another in a judgement."""

    name: str
    subjects: list[str]
    """With none, it is the scale of every subject that has no other."""
    options: Options


class Questions(NamedTuple):
    layout: Layout
    pack: Pack
    open_columns: list[Column]
    other_columns: list[Column]
    meanings: dict[str, Options]
    codes: list[Code]
    scales: dict[str, Scale]


def pack_choices(file: ReviewFile, record: Record | None = None) -> Options:
    """For a record, it gives only the variants of its instrument."""
    root = record.rules.pack.lineage[0] if record else None
    own = [key for key in kept_packs(file) if root in (None, pack_of(file, key).pack.lineage[0])]
    names = [each for each in _shipped() if root in (None, outline(each).lineage[0])]
    return {key: key.removeprefix(OWN) for key in (*own, *names)}


def form_choices(file: ReviewFile) -> Options:
    """Only assessments have a workbook to fill in."""
    packs = {key: outline(key) if key in shipped() else pack_of(file, key).pack for key in pack_choices(file)}
    return {key: each.name for key, each in packs.items() if each.judged}


@cache
def _shipped() -> list[str]:
    return [each for each in record_packs() if each in shipped()]


def layout(file: ReviewFile, input_: Thing) -> Layout:
    catalogue = catalogue_for(file, input_)
    try:
        return layout_of(reading(file, input_, catalogue), catalogue)
    except (InputError, MissingExtra) as error:
        return Layout({}, [], str(error), [], {})


def has_columns(file: ReviewFile, input_: Thing) -> bool:
    return len(layout(file, input_).fields) > 1


def questions(file: ReviewFile, input_: Thing) -> Questions:
    found, given = layout(file, input_), map_of(input_)
    pack, columns = pack_in_use(file, input_), dict[str, Column]()
    for each in found.fields:
        if each.label not in columns or each.means is None:
            chosen = given["fields"].get(each.label) or ""
            columns[each.label] = Column(each.label, each.examples, each.means or "", chosen)
    columns |= {
        key: Column(key, [], "", each) for key, each in given["fields"].items() if each and key not in columns
    }
    asked = [each for each in columns.values() if each.chosen or not each.detected]
    scales = scales_of(pack)
    texts = [text for text, means in found.values.items() if means is None] + [
        text for key, each in given["values"].items() for text in (each if isinstance(each, dict) else [key])
    ]
    codes = [
        Code(text, {key: meaning_of(given, text, each) for key, each in scales.items()})
        for text in sorted(set(texts))
    ]
    others = [each for each in columns.values() if each.detected and not each.chosen]
    return Questions(found, pack, asked[:_MOST_ASKED], others[:_MOST_ASKED], _meanings(pack), codes, scales)


def map_of(input_: Thing) -> dict[str, Any]:
    return {"map_version": MAP_VERSION, "fields": {}, "values": {}} | deepcopy(input_.marks.map or {})


def pack_in_use(file: ReviewFile, input_: Thing) -> Pack:
    commonest = (
        "SELECT json_extract(body, '$.rules') AS key FROM things WHERE input = ? AND is_read AND key != ''"
        " GROUP BY key ORDER BY count(*) DESC"
    )
    key = input_.marks.rules or file.value(commonest, input_.number)
    return pack_of(file, key).pack if key else catalogue_for(file, input_).default.pack


def _meanings(pack: Pack) -> dict[str, Options]:
    subjects = list(in_order(pack))

    def titled(each: Subject) -> str:
        return f"{each.id}: {excerpt(each.description, 70)}".removesuffix(": ")

    return {
        "About the result": {each: each.capitalize() for each in FIELDS},
        "Something else": _OTHER_MEANINGS,
        "A judgement": {each.id: titled(each) for each in subjects if not each.domain},
        "An answer": {each.id: titled(each) for each in subjects if each.domain},
        "Support": {f"{each.id} reason": f"Support for {each.id}" for each in subjects},
        "A quote": {f"{each.id} quote": f"A quote for {each.id}" for each in subjects},
        "A departure": {f"{id_} override": f"The reason for departing in {id_}" for id_ in pack.derived},
        "A unit": {f"{each.id} unit": f"The unit of {each.id}" for each in subjects if each.number},
    }


def scales_of(pack: Pack) -> dict[str, Scale]:
    judged = [each for each in pack.judged.values() if each.values]
    asked = [each for each in pack.questions.values() if each.values]

    def options(subjects: list[Subject]) -> Options:
        values = {value: label(pack, each, value) for each in subjects for value in each.values}
        return values | {NA: "Not applicable", BLANK_CODE: "A blank"}

    if not (judged and asked) or len({each.enum for each in asked}) > _MOST_SCALES:
        return {"all": Scale("any column", [], options([*judged, *asked]))}
    return {
        "judgements": Scale("a judgement", [], options(judged)),
        "answers": Scale("an answer", [each.id for each in asked], options(asked)),
    }


def meaning_of(map_: dict[str, Any], text: str, scale: Scale) -> str:
    codes = map_["values"].get(scale.subjects[0]) if scale.subjects else map_["values"]
    meant = codes.get(text) if isinstance(codes, dict) else None
    return (meant or BLANK_CODE) if isinstance(meant, str) else ""
