"""A wide table has one assessment in each row. A table with studies in columns is flipped first."""

import re
from collections.abc import Callable, Generator, Iterator
from functools import cached_property
from itertools import repeat, takewhile
from operator import itemgetter

from rulebound.readers.catalogue import Catalogue
from rulebound.readers.choice import variant
from rulebound.readers.closing import closed
from rulebound.readers.documents.grid import Grid
from rulebound.readers.ledger import Found, Ledger, Reply, is_number, may_be_reply
from rulebound.readers.names import slots
from rulebound.readers.names.slots import BORNE, Slot
from rulebound.readers.names.vocabulary import Vocabulary
from rulebound.readers.runs import LONGEST, Run
from rulebound.readers.tables.columns import Columns
from rulebound.readers.tables.duplicates import Duplicates, telling_apart
from rulebound.readers.tables.header import SAMPLE, is_header, labels_of, title_of
from rulebound.readers.tables.studies import Results, of_study
from rulebound.readers.tuned.rows import RowShortcut, picker
from rulebound.records import Batch, Item, Notice, Unreadable
from rulebound.wording import excerpt

_REMARK = re.compile(
    r"^(?:[*#†]|(?:notes?|source|legend|key|total|abbreviations?)\b)|[:=] |.{100}", re.IGNORECASE
)
_TOTAL = re.compile(r"%|(?:total|sum|count|percent\w*|n|mean|median|average|sd)\b", re.IGNORECASE)
Row = tuple[Grid, int, list[str]]
"""A row is its grid, its index there, and its cells with the study filled in."""


class WideTable:
    def __init__(self, grid: Grid, header: int, vocabulary: Vocabulary, catalogue: Catalogue) -> None:
        self.grid, self.header, self.vocabulary, self.catalogue = grid, header, vocabulary, catalogue
        self.labels, self.first = labels_of(vocabulary, grid, header)
        rows = range(self.first, min(self.first + SAMPLE, len(grid.rows)))
        own = takewhile(lambda row: not self.starts_another(grid.rows[row]), rows)
        self._sampled = [row for row in own if not self._is_legend(grid.rows[row])]
        self._sample = [grid.rows[row] for row in self._sampled if grid.rows[row] != grid.rows[header]]
        self._columns: dict[Vocabulary, Columns] = {}
        self._study = ""
        self.takes_shortcuts = catalogue.takes_shortcuts

    def columns(self, vocabulary: Vocabulary) -> Columns:
        if vocabulary not in self._columns:
            self._columns[vocabulary] = Columns(vocabulary, self.grid, self.labels, self._sample)
        return self._columns[vocabulary]

    @cached_property
    def slots(self) -> list[Slot]:
        return self.columns(self.vocabulary).slots

    @cached_property
    def title(self) -> str:
        return title_of(
            self.grid.unflipped or self.grid,
            self.grid.across[0] if self.grid.across else self.grid.numbers[self.header],
        )

    @cached_property
    def _aim(self) -> str:
        """Gives the title, if that points to a variant of the pack and not to the pack itself."""
        if not self.title or self.catalogue.is_forced or self.vocabulary.selects([self.title]) is not False:
            return ""
        return (
            self.title
            if any(each.selects([self.title]) for each in self.catalogue.variants(self.vocabulary))
            else ""
        )

    def starts_another(self, cells: list[str]) -> bool:
        header = self.grid.rows[self.header]
        if cells == header:
            return False
        is_headed_alike = (
            cells[0] == header[0] != "" and sum(map(bool, cells)) > 2 and not self._count_values(cells)
        )
        return is_headed_alike or is_header(self.vocabulary, cells)

    def sample(self) -> list[Ledger]:
        rows = [(self.grid, row, self.grid.rows[row]) for row in self._sampled]
        groups = self.columns(self.vocabulary).groups
        return [
            self._ledger(self.vocabulary, row, group)
            for row in rows
            if row[2] != self.grid.rows[self.header]
            for group in groups
        ]

    def above(self) -> Iterator[Found]:
        """Accounts for the rows above the header, and for the columns."""
        grid = self.grid
        for row in range(self.header):
            if self._count_values(grid.rows[row]) > 3 or self._states_something(grid.rows[row]):
                yield Unreadable(
                    grid.where(row), "it has answers or judgements, but stands above the table's header."
                )
            elif any(map(self.vocabulary.tells, grid.rows[row])):
                yield Notice(grid.where(row), "This is above the header, and was not audited.")
        pack = self.vocabulary.pack
        later = (
            [each.name for each in self.catalogue.roots if each.name.startswith(f"{pack.name}-v")]
            if pack.format > 1
            else []
        )
        if later and not any(slot.subject in pack.questions for slot in self.slots):
            yield Notice(grid.name, f"Read as {pack.name} ({pack.version}). For {later[0]}, give --rules.")
        columns = self.columns(self.vocabulary)
        unknown = [n for n, slot in enumerate(columns.slots) if slot.role == slots.UNKNOWN]
        has_more = any(self.vocabulary.is_judgement(text) for n in unknown for text in columns.texts(n)[:20])
        yield from columns.notices(
            [*map(self.columns, self.catalogue.variants(self.vocabulary))] if has_more else []
        )

    def read_rows(self, grid: Grid, start: int, duplicates: Duplicates) -> Generator[Found, None, int]:
        """Reads rows until another table starts, and returns the index of the row at which it stopped."""
        for first in range(start, len(grid.rows), LONGEST):
            rows = range(first, min(first + LONGEST, len(grid.rows)))
            if batch := self._as_batch(grid, rows, duplicates):
                yield batch
            elif (end := (yield from self._one_by_one(grid, rows, duplicates))) < rows.stop:
                return end
        return len(grid.rows)

    def _as_batch(self, grid: Grid, indices: range, duplicates: Duplicates) -> Batch | None:
        """Takes these rows all at once, if each is whole, named, plain and no duplicate."""
        rows, study = grid.rows[indices.start : indices.stop], self._fields.get("study")
        if not self._shortcut or grid.broken or study is None or set(map(len, rows)) != {len(self.labels)}:
            return None
        if not all(map(itemgetter(study), rows)) or not (members := self._shortcut.all_plain(rows)):
            return None
        places = list(map(grid.where, indices))
        keys = zip([each.id.casefold() for each in members], repeat(self._scope), map(self._key_of, rows))
        if self._of_study and not duplicates.studies.agree(self._of_study(rows), places):
            return None
        if not duplicates.add_if_new(keys, places):
            return None
        self._study = rows[-1][study]
        return Batch(
            self.vocabulary.rules,
            members,
            places,
            lambda n: self._closed((grid, indices[n], rows[n])),
            has_cells=True,
        )

    def _closed(self, row: Row) -> Iterator[Item]:
        return closed(self._ledger(self.vocabulary, row, ""))

    def _one_by_one(self, grid: Grid, indices: range, duplicates: Duplicates) -> Generator[Found, None, int]:
        shortcut, width, key_of = self._shortcut, len(self.labels), self._key_of
        run = Run(self.vocabulary, self._closed)
        for index in indices:
            cells = self._completed(grid.rows[index])
            is_sound = shortcut and len(cells) == width and grid.numbers[index] not in grid.broken
            if is_sound and shortcut and (plain := shortcut.plain(cells)):
                where = grid.where(index)
                key = (plain.id.casefold(), self._scope, key_of(cells))
                agrees = not self._of_study or duplicates.studies.agree(self._of_study([cells]), [where])
                if agrees and not (plain.id and duplicates.earlier(key, where)):
                    run.add(plain, where, (grid, index, cells))
                    continue
            yield from run.take()
            if self.starts_another(grid.rows[index]):
                return index
            if grid.rows[index] != self.grid.rows[self.header]:
                yield from self._read_row((grid, index, cells), duplicates)
        yield from run.take()
        return indices.stop

    @cached_property
    def _shortcut(self) -> RowShortcut | None:
        groups = self.columns(self.vocabulary).groups
        if not self.takes_shortcuts or self._aim or list(groups) != [""] or len(self._sample) < 8:
            return None
        shortcut = RowShortcut(self.vocabulary, groups[""])
        return shortcut if shortcut.is_usable else None

    @cached_property
    def _of_study(self) -> Callable[[list[list[str]]], Results] | None:
        return of_study(self.vocabulary, self.columns(self.vocabulary).groups[""])

    @cached_property
    def _fields(self) -> dict[str, int]:
        return {slot.subject: n for n, slot in enumerate(self.slots) if slot.role == slots.FIELD}

    @cached_property
    def _scope(self) -> str:
        """Where no column names the outcome, each sheet is taken to be about another one."""
        return "" if "outcome" in self._fields else self.grid.sheet

    @cached_property
    def _key_of(self) -> Callable[[list[str]], tuple[str, ...]]:
        return picker(telling_apart(self.slots, self._sample))

    def _completed(self, cells: list[str]) -> list[str]:
        """Pads a row, and gives an outcome with no study the study from above."""
        if len(cells) < len(self.labels):
            cells = cells + [""] * (len(self.labels) - len(cells))
        if (study := self._fields.get("study")) is not None:
            if not cells[study] and cells[self._fields.get("outcome", study)]:
                cells = [*cells[:study], self._study, *cells[study + 1 :]]
            self._study = cells[study]
        return cells

    def _read_row(self, row: Row, duplicates: Duplicates) -> Iterator[Found]:
        grid, index, cells = row
        groups = self.columns(self.vocabulary).groups
        ledgers = {group: self._variant(row, group) for group in groups}
        filled = {group: each for group, each in ledgers.items() if _is_filled(each)}
        first = next(iter(ledgers.values()))
        first.fault = grid.broken.get(grid.numbers[index], "") or self._why_shifted(grid, cells)
        if first.fault:
            yield first
        elif not filled and (causes := first.texts(slots.UNREAD)):
            yield Unreadable(first.where, "; ".join(causes[0].splitlines()), first.name)
        elif self._is_legend(cells):
            yield Notice(first.where, f'Read as a legend or a total: "{excerpt(cells[0])}"')
        elif not filled and (tool := self._other_tool(cells)):
            yield Unreadable(
                first.where, f"it is assessed with {tool}, and there is no pack for that.", first.name
            )
        elif not filled and self._is_remark(row, first):
            text = excerpt(" ".join(filter(None, cells)))
            if self._states_something(cells):
                yield Unreadable(first.where, f'it says "{text}" outside the columns of the table.')
            else:
                yield Notice(first.where, f'No answer or judgement, so read as a remark: "{text}"')
        else:
            if len(cells) > len(self.labels):
                yield Notice(
                    grid.name, f"Not checked, because it has no header: {grid.position(len(cells) - 1)}."
                )
            for ledger in filled.values() or [first]:
                if ledger.name:
                    key = (ledger.name.casefold(), self._scope, self._key_of(cells))
                    ledger.duplicate_of = duplicates.earlier(key, ledger.where)
                    duplicates.studies.compare(ledger)
                yield ledger

    def _is_legend(self, cells: list[str]) -> bool:
        """Tells whether a row is like "D1, Randomisation process", "L, Low risk" or "Total low, 3, 4"."""
        texts, vocabulary = list(filter(None, cells)), self.vocabulary
        if len(texts) > 2 and _TOTAL.match(texts[0]) and all(map(is_number, texts[1:])):
            return True
        if len(texts) != 2:
            return False
        is_spelled_out = (
            vocabulary.is_any_value(texts[0]) and len(texts[0]) < len(texts[1]) and texts[0] == cells[0]
        )
        return is_spelled_out or (
            texts[0] == cells[0] in vocabulary.subjects and not vocabulary.is_any_value(texts[1])
        )

    def _other_tool(self, cells: list[str]) -> str:
        return next((tool for n, tool in self.columns(self.vocabulary).other_tools.items() if cells[n]), "")

    def _variant(self, row: Row, group: str) -> Ledger:
        return variant(
            self._ledger(self.vocabulary, row, group),
            lambda each: self._ledger(each, row, group),
            self.catalogue,
        )

    def _ledger(self, vocabulary: Vocabulary, row: Row, group: str) -> Ledger:
        grid, index, cells = row
        groups = self.columns(vocabulary).groups
        columns = groups.get(group) or next(iter(groups.values()))
        ledger = Ledger(vocabulary, grid.where(index) + (f"#{group}" if group else ""), grid.name)
        ledger.table = grid.unflipped or grid
        if aim := self._aim:
            ledger.enter(Slot(slots.SELECTOR, "title"), aim)
        if vocabulary.has_amounts and self.title:
            ledger.enter(Slot(slots.UNIT, "title"), self.title)
        for n, slot in enumerate(columns):
            text = cells[n] if n < len(cells) else ""
            if slot.role == slots.REPLY or (slot.role == slots.UNKNOWN and may_be_reply(text)):
                ledger.replies.append(Reply([text], is_certain=slot.role == slots.REPLY, label=slot.label))
            elif slot.label and (text or slot.states):
                ledger.enter(slot, text, grid.cell(index, n))
        for n in range(len(columns), len(cells)):
            if cells[n]:
                ledger.enter(Slot(slots.UNKNOWN, grid.position(n)), cells[n], grid.cell(index, n))
        if (outcome := group.removeprefix(slots.OF_OUTCOME)) != group:
            ledger.enter(Slot(slots.FIELD, "outcome", "outcome"), outcome)
        elif group:
            ledger.id, ledger.meta = ledger.name and f"{ledger.name}/{group}", {"group": group}
        return ledger

    def _is_remark(self, row: Row, ledger: Ledger) -> bool:
        grid, index, cells = row
        if self._count_values(cells) > 3:
            return False
        heads_next = index + 1 < len(grid.rows) and is_header(self.vocabulary, grid.rows[index + 1])
        is_named = not ledger.identity.keys().isdisjoint(("study", "id"))
        return heads_next or bool(_REMARK.search(" ".join(filter(None, cells)))) or not is_named

    def _count_values(self, cells: list[str]) -> int:
        return sum(bool(cell) and self.vocabulary.is_any_value(cell) for cell in cells)

    def _states_something(self, cells: list[str]) -> bool:
        """Tells whether a title or a note says something like "Overall: high", or holds a whole reply."""
        text = ": ".join(filter(None, cells))
        label, _, value = text.partition(":")
        slot = self.vocabulary.subject_slot(label.strip())
        return bool(slot and self.vocabulary.is_valid(slot.subject, value)) or '":' in text

    def _why_shifted(self, grid: Grid, cells: list[str]) -> str:
        """A row that is too long may have its values out of place, or only a remark at its end."""
        if len(cells) <= len(self.labels) or grid.sheet or grid.across is not None:
            return ""
        each = self.vocabulary
        values = {
            n: slot.subject for n, slot in enumerate(self.slots) if slot.states and slot.strength >= BORNE
        }
        spills = bool(values) and any(
            each.is_valid(values[max(values)], cell) for cell in cells[len(self.labels) :]
        )
        if spills or any(
            each.is_filled(s, cells[n]) and not each.is_valid(s, cells[n]) for n, s in values.items()
        ):
            return f"the row has {len(cells)} cells, but the header has {len(self.labels)}. Is a separator unquoted?"
        return ""


def _is_filled(ledger: Ledger) -> bool:
    said = (entry.value for entry in ledger.entries if entry.slot.states or entry.slot.role == slots.STRAY)
    return any(said) or any(reply.parts[0] for reply in ledger.replies)
