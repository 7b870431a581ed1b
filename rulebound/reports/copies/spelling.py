"""A repaired value is written as the file itself writes that value."""

from collections import Counter, defaultdict
from collections.abc import Iterable

from rulebound.records import BLANK, Assessment, Cell
from rulebound.records.spellings import split_reason
from rulebound.rules.tree import NA, Subject


class Habits:
    def __init__(self, records: Iterable[Assessment]) -> None:
        self._rows: dict[int, dict[int, list[str]]] = {}
        self._used: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
        """For a subject or for its type, and a value, it counts the ways in which the file writes that."""
        for record in records:
            subjects = record.rules.pack.subjects
            for id_, value in record.values.items():
                if value.is_valid and value.cell and (text := self._parts(record, id_)[0]):
                    for scope in (id_, f"type {subjects[id_].enum}"):
                        self._used[scope, value.read][text] += 1

    def text_in(self, record: Assessment, cell: Cell) -> str:
        """Gives the cell as it stands in the file, before any map has translated it."""
        table = record.table
        if table is None or table.sheet != cell.sheet:
            return next((each.written or "" for each in record.values.values() if each.cell == cell), "")
        if id(table) not in self._rows:
            self._rows[id(table)] = dict(zip(table.numbers, table.rows, strict=True))
        row = self._rows[id(table)].get(cell.row, [])
        return row[cell.column - 1] if cell.column <= len(row) else ""

    def rewritten(self, record: Assessment, id_: str, value: str) -> str:
        """Gives the cell's new text, in which a reason after the old value stays."""
        subject, (old, rest) = record.rules.pack.subjects[id_], self._parts(record, id_)
        if value == BLANK:
            return BLANK
        used = self._used[id_, value] or self._used[f"type {subject.enum}", value]
        if used:
            return used.most_common(1)[0][0] + rest
        if value == NA:
            return NA + rest if rest or subject.optional else BLANK
        others = (each for one in subject.values for each in self._used[f"type {subject.enum}", one])
        return _like(old or next(others, ""), record, subject, value) + rest

    def _parts(self, record: Assessment, id_: str) -> tuple[str, str]:
        cell = record.value(id_).cell
        text = self.text_in(record, cell) if cell else ""
        head = split_reason(text)[0] if record.rules.spellings.said(id_, text).reason else text
        return head, text[len(head) :]


def _like(model: str, record: Assessment, subject: Subject, value: str) -> str:
    """Of the pack's spellings of a value, takes the one that is most like another value's in the file."""
    spelled = {each.value: each.texts for each in record.rules.pack.spellings if each.enum == subject.enum}
    if not model or not subject.is_choice:
        return spelled.get(value, (value,))[0]

    def distance(text: str) -> tuple[bool, bool, bool, bool]:
        ending = (
            " risk" if model.lower().endswith(" risk") else " bias" if model.lower().endswith(" bias") else ""
        )
        return (
            text[0].isalnum() != model[0].isalnum(),
            (len(text) <= 2) != (len(model) <= 2),
            ("_" in text) > ("_" in model),
            not text.lower().endswith(ending),
        )

    text = min((*spelled.get(value, ()), value), key=distance)
    return text.lower() if model.islower() else text.upper() if model.isupper() else text
