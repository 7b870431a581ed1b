"""A layout says how a file is read: what each column or key stands for. Saved, it is a map to correct."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import islice
from typing import Any, NamedTuple

from rulebound.errors import InputError
from rulebound.readers.catalogue import Catalogue
from rulebound.readers.documents.grid import Grid
from rulebound.readers.json_lines import decoded
from rulebound.readers.ledger import Entry, Ledger
from rulebound.readers.names import slots
from rulebound.readers.names.maps import MAP_VERSION, Map
from rulebound.readers.names.slots import BORNE, MAPPED, Slot
from rulebound.records import INVALID, Notice, Record, Streamed
from rulebound.wording import excerpt

MAX_ITEMS = 2000
"""A layout is shown from this many first records."""
_EXAMPLES, _MOST_CODES, _MOST_FIELDS = 3, 12, 2000
_TARGETS = {
    slots.ASIDE: "ignore",
    slots.DETAIL: "detail",
    slots.SELECTOR: "which pack",
    slots.TOOL: "instrument",
    slots.SHARED: "several answers",
}


class Field(NamedTuple):
    source: str
    """It is the file, or the sheet."""
    label: str
    means: str | None
    """None says that it is not understood."""
    examples: list[str]
    is_fixed: bool
    """It means this wherever it stands, so a map can say so."""


class Layout(NamedTuple):
    records: dict[str, int]
    """It counts the records by their pack."""
    unreadable: list[str]
    refusal: str
    fields: list[Field]
    values: dict[str, str | None]
    """It gives what each written value means, or None for one that the pack does not know."""

    def as_map(self, given: Map) -> dict[str, Any]:
        """What the user's own map says is kept. A null leaves the rest to be detected."""
        meanings: dict[str, set[str | None]] = defaultdict(set)
        for each in self.fields:
            if each.is_fixed or each.means is None:
                meanings[each.label].add(each.means)
        fields = {label: each.pop() if len(each) == 1 else None for label, each in meanings.items()}
        values = {text: None for text, means in self.values.items() if means is None}
        own = given.stored()
        rules = given.rules or (next(iter(self.records)) if len(self.records) == 1 else None)
        filled = {"fields": fields | own["fields"], "values": values | own["values"]}
        return {"map_version": MAP_VERSION, "rules": rules} | own | filled


class _Observer:
    def __init__(self) -> None:
        self.slots: dict[tuple[str, str], dict[Slot, None]] = defaultdict(dict)
        self.examples: dict[tuple[str, str], dict[str, None]] = defaultdict(dict)
        self.values: dict[str, str | None] = {}

    def see(self, seen: Ledger | Grid) -> None:
        if isinstance(seen, Grid):
            self._see_grid(seen)
            return
        for entry in seen.entries:
            self._note(seen.file, entry.slot, entry.text)
            self._note_value(seen, entry)

    def _note(self, source: str, slot: Slot, text: str | None) -> None:
        key = source, slot.written or slot.label
        if key in self.slots or len(self.slots) < _MOST_FIELDS:
            self.slots[key][slot] = None
            if text and len(self.examples[key]) < _EXAMPLES:
                self.examples[key][excerpt(text, 24)] = None

    def _note_value(self, ledger: Ledger, entry: Entry) -> None:
        slot, text = entry.slot, entry.text
        if slot.states and slot.strength >= BORNE and text and len(text) < 40 and len(self.values) < 200:
            meant = ledger.vocabulary.meaning(slot.subject, text)
            self.values[text] = self.values.get(text) or (None if meant == INVALID else meant)

    def _see_grid(self, grid: Grid) -> None:
        """With no layout to go by, the header is taken to be the first row that is about as full as any."""
        rows = grid.rows[:200]
        if not rows or any(source == grid.name for source, _ in self.slots):
            return
        fullest = max(sum(map(bool, row)) for row in rows)
        header = next(n for n, row in enumerate(rows) if sum(map(bool, row)) * 4 >= fullest * 3)
        if (
            sum(
                any(cell == each for row in rows[header + 1 :] for each in row[n : n + 1])
                for n, cell in enumerate(rows[header])
                if cell
            )
            > 2
        ):
            # Its cells come again further down, so it is a row of values, and there is no header.
            header = -1
        columns: Counter[str] = Counter()
        for n in range(max(map(len, rows))):
            texts = dict.fromkeys(filter(None, (grid.text(row, n) for row in range(header + 1, len(rows)))))
            for text in list(texts)[:_EXAMPLES] or [""]:
                self._note(
                    grid.name,
                    Slot(slots.UNKNOWN, (header >= 0 and grid.text(header, n)) or grid.position(n)),
                    text,
                )
            columns.update(list(texts) if len(texts) <= _MOST_CODES else [])
        self.values |= {text: None for text, times in columns.most_common(_MOST_CODES) if times > 1}

    def fields(self) -> list[Field]:
        labels = Counter(
            (source, subject)
            for (source, _), found in self.slots.items()
            for subject in {s.subject for s in found if s.states}
        )
        fields = []
        for (source, label), found in self.slots.items():
            meanings = list(dict.fromkeys(filter(None, map(_meaning, found))))
            slot = next(iter(found))
            has_rival = slot.states and labels[source, slot.subject] > 1
            is_said = slot.role not in (slots.SELECTOR, slots.TOOL, slots.FAILURE, slots.SHARED) and (
                slot.subject or slot.role in _TARGETS
            )
            is_fixed = len(meanings) == 1 and bool(is_said) and not (has_rival or slot.written)
            means = (
                meanings[0] if len(meanings) == 1 else f"{meanings[0]} … {meanings[-1]}" if meanings else None
            )
            fields.append(Field(source, label, means, list(self.examples[source, label]), is_fixed))
        return fields


def _meaning(slot: Slot) -> str | None:
    if slot.role in (slots.UNKNOWN, slots.STRAY) or (slot.role == slots.VALUE and slot.strength < BORNE):
        return None
    if slot.role in (slots.VALUE, slots.FIELD):
        return slot.subject or None
    if slot.role == slots.REPLY and slot.strength < MAPPED:
        return None
    return _TARGETS.get(slot.role) or f"{slot.subject} {slot.role}".strip()


def layout_of(items: Iterator[Streamed], catalogue: Catalogue) -> Layout:
    """`items` is a reading with this catalogue that has not begun."""
    observer, refusal = _Observer(), ""
    catalogue.observer = observer.see
    records: Counter[str] = Counter()
    unreadable = []
    try:
        for item in islice(decoded(items, catalogue), MAX_ITEMS):
            if isinstance(item, Record):
                records[item.rules.reference] += 1
            elif not isinstance(item, Notice):
                unreadable.append(f"{item.where}: {item.cause}")
    except InputError as error:
        if not observer.slots:
            raise
        refusal = str(error)
    return Layout(dict(records), unreadable, refusal, observer.fields(), observer.values)
