"""What each column of a wide table holds is told by its header and its values together."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator

from rulebound.errors import InputError
from rulebound.readers.documents.grid import Grid
from rulebound.readers.ledger import is_like_a_reply, is_not_applicable, is_number
from rulebound.readers.names import slots
from rulebound.readers.names.slots import BORNE, EXACT, FAINT, MAPPED, WEAK, Slot
from rulebound.readers.names.tools import is_a_tool, other_tool
from rulebound.readers.names.vocabulary import Vocabulary
from rulebound.readers.tables.header import is_reply_column
from rulebound.records import Notice
from rulebound.records.dates import order_shown_by
from rulebound.rules.spelling import fold
from rulebound.rules.tree import DATE, OVERALL
from rulebound.wording import excerpt

_ABOUT_A_SUBJECT = (slots.REASON, slots.QUOTE, slots.OVERRIDE)
_LIKE_A_QUESTION = re.compile(r"\?$|^(?:s?q|item|question)?[ _]?\d[\d-]*[a-z]?$", re.IGNORECASE)
_ELSEWHERE = Slot(slots.ASIDE, "")
"""This stands for a column that belongs to another assessment of the same row."""


class Columns:
    def __init__(
        self, vocabulary: Vocabulary, grid: Grid, labels: list[str], sample: list[list[str]]
    ) -> None:
        self.vocabulary, self._grid, self._sample = vocabulary, grid, sample
        named = tuple(label or grid.position(n) for n, label in enumerate(labels))
        found = [self._found(slot, n, labels) for n, slot in enumerate(vocabulary.slots(tuple(labels)))]
        self.slots = [self._weighed(slot._replace(label=named[n]), n) for n, slot in enumerate(found)]
        self.other_tools = self._set_other_tools_aside()
        """It names, for each column of another instrument, that instrument."""
        self._set_namesakes_aside()
        self._mark_unnamed_questions()
        self._attach_remarks()
        self._settle_dates()
        self._find_study()
        self.groups = self._groups()
        """A row may hold several assessments, such as one by each reviewer. Each has a slot for every column."""

    def texts(self, column: int) -> list[str]:
        return [row[column] for row in self._sample if column < len(row) and row[column]]

    def _found(self, slot: Slot, column: int, labels: list[str]) -> Slot:
        vocabulary = self.vocabulary
        if mapped := vocabulary.map.slot(self._grid.position(column), vocabulary.pack):
            return mapped
        if fold(labels[column]) == fold(slots.NOT_READ):
            return Slot(slots.UNREAD, labels[column])
        # pandas calls a second D1 "D1.1".
        first, _, copy = labels[column].rpartition(".")
        if not (copy.isdigit() and first in labels):
            return slot
        same = vocabulary.slot(first)
        if same.states and any(vocabulary.is_valid(same.subject, text) for text in self.texts(column)):
            return same._replace(qualifier=f"{same.qualifier} {copy}".strip(), strength=BORNE)
        return slot

    def _mark_unnamed_questions(self) -> None:
        """Columns of yes and no are answers if their headers are questions, or are numbered like them."""

        def is_like_one(column: int) -> bool:
            slot, texts = self.slots[column], self.texts(column)
            if slot.role not in (slots.UNKNOWN, slots.VALUE) or slot.strength == MAPPED or not texts:
                return False
            # "Q1" may stand for the first domain, but not if it holds only answers.
            if slot.states and (slot.strength >= EXACT or self._has_values(column)):
                return False
            return bool(_LIKE_A_QUESTION.search(slot.label)) and all(map(self.vocabulary.is_any_value, texts))

        found = [n for n in range(len(self.slots)) if is_like_one(n)]
        for n in found if len(found) > 2 and self.vocabulary.pack.questions else ():
            self.slots[n] = Slot(slots.STRAY, self.slots[n].label, excerpt(self.slots[n].label))

    def _weighed(self, slot: Slot, column: int) -> Slot:
        if slot.strength == MAPPED:
            return slot
        texts, vocabulary = self.texts(column), self.vocabulary
        if is_reply_column(slot, texts):
            return Slot(slots.REPLY, slot.label)
        if slot.role == slots.TOOL:
            return slot._replace(is_worded=any(map(is_a_tool, texts)))
        if slot.role == slots.REPLY and not any(map(is_like_a_reply, texts)):
            return Slot(slots.UNKNOWN, slot.label)
        if (
            slot.role == slots.STRAY
            and slot.qualifier
            and not any(vocabulary.is_any_value(text) or vocabulary.tells(text) for text in texts)
        ):
            return Slot(slots.UNKNOWN, slot.label) if texts else slot
        if not slot.states or slot.setting or slot.giving != slots.ANSWER:
            return slot
        texts = [
            text for text in texts if vocabulary.is_filled(slot.subject, text) and not is_not_applicable(text)
        ]
        valid = sum(vocabulary.is_valid(slot.subject, text) for text in texts)
        if slot.strength < BORNE:
            is_borne = valid * 2 >= len(texts) and valid
            return slot if is_borne or not texts else Slot(slots.UNKNOWN, slot.label)
        # A column such as "Randomization" may describe the trial.
        is_prose = (
            not valid
            and slot.is_worded
            and not any(is_number(text) or vocabulary.tells(text) for text in texts)
        )
        return slot._replace(role=slots.REASON) if is_prose and len(set(texts)) > 3 else slot

    def _set_other_tools_aside(self) -> dict[int, str]:
        """A form may have the columns of several instruments side by side, each with its name as a prefix."""
        named = [
            n for n, slot in enumerate(self.slots) if slot.strength < MAPPED and slot.role != slots.FIELD
        ]
        others = {
            n: tool
            for n in named
            if (tool := other_tool(self.slots[n].label[:20], self.vocabulary.pack, False))
        }
        ours = [
            n for n, slot in enumerate(self.slots) if slot.states and n not in others and self._has_values(n)
        ]
        if len(ours) < 3:
            return {}
        for n in others:
            self.slots[n] = Slot(slots.ASIDE, self.slots[n].label)
        return others

    def _has_values(self, column: int) -> bool:
        return any(self.vocabulary.is_valid(self.slots[column].subject, text) for text in self.texts(column))

    def _set_namesakes_aside(self) -> None:
        """A form's tick boxes and switches carry an item's name too, but never one of its values."""
        valued = [slot for n, slot in enumerate(self.slots) if slot.states and self._has_values(n)]
        subjects, qualifiers = {slot.subject for slot in valued}, {slot.qualifier for slot in valued}
        for n, slot in enumerate(self.slots):
            is_lesser = slot.states and slot.strength < EXACT and slot.qualifier not in qualifiers
            if (
                is_lesser
                and slot.qualifier
                and (slot.subject in subjects or len(qualifiers) < len(subjects) / 3)
            ):
                texts = self.texts(n)
                if texts and not any(is_number(text) or self.vocabulary.tells(text) for text in texts):
                    self.slots[n] = Slot(slots.UNKNOWN, slot.label)

    def _attach_remarks(self) -> None:
        """A header such as "Support" that comes again and again is about the column before it."""
        times, subject = Counter(self.vocabulary.headers.words(slot.label)[:1] for slot in self.slots), ""
        for n, slot in enumerate(self.slots):
            if slot.role == slots.UNIT and not slot.subject:
                self.slots[n] = slot._replace(subject=subject)
            elif slot.role in _ABOUT_A_SUBJECT and not slot.subject:
                if subject and times[self.vocabulary.headers.words(slot.label)[:1]] > 1:
                    self.slots[n] = slot.about(subject)
            else:
                subject = slot.subject if slot.states else ""

    def _settle_dates(self) -> None:
        """One date such as 25/03/2024 shows the order of day and month for the whole table."""
        subjects = self.vocabulary.subjects
        dated = [
            n for n, slot in enumerate(self.slots) if slot.states and subjects[slot.subject].sort == DATE
        ]
        order = order_shown_by([text for n in dated for text in self.texts(n)])
        for n in dated:
            self.slots[n] = self.slots[n]._replace(setting=self.slots[n].setting or order)

    def _find_study(self) -> None:
        seen = set()
        for n, slot in sorted(enumerate(self.slots), key=lambda pair: -pair[1].strength):
            if slot.role == slots.FIELD and self.texts(n):
                self.slots[n] = Slot(slots.DETAIL, slot.label) if slot.subject in seen else slot
                seen.add(slot.subject)
        for n, slot in enumerate(self.slots):
            if slot.role == slots.FIELD and slot.subject in seen and not self.texts(n):
                self.slots[n] = Slot(slots.DETAIL, slot.label)
        if seen.isdisjoint(("study", "id")):
            first = next(
                (n for n, slot in enumerate(self.slots) if slot.states or slot.role == slots.REPLY), 0
            )
            leading = [n for n in range(first) if self.may_name_studies(n)]
            worded = [n for n in leading if not all(map(str.isdigit, self.texts(n)))]
            # After an outcome's name, a number is more likely a count of studies than the number of one.
            numbered = [] if self.slots[0].subject == "outcome" else leading
            for n in (worded or numbered)[:1]:
                self.slots[n] = Slot(slots.FIELD, self.slots[n].label, "study", WEAK)

    def may_name_studies(self, column: int) -> bool:
        slot, texts = self.slots[column], self.texts(column)
        is_open = slot.role in (slots.UNKNOWN, slots.DETAIL) and slot.strength < MAPPED
        return is_open and bool(texts) and not any(map(self.vocabulary.tells, texts))

    def _groups(self) -> dict[str, list[Slot]]:
        subjects: dict[str, set[str]] = defaultdict(set)
        for n, slot in enumerate(self.slots):
            if slot.states and (self.texts(n) or slot.qualifier.startswith(slots.OF_OUTCOME)):
                subjects[slot.qualifier].add(slot.subject)
        large = {name: each for name, each in subjects.items() if len(each) > 2}
        times = Counter(subject for each in large.values() for subject in each)
        names = [
            name
            for name, each in large.items()
            if sum(times[subject] > 1 for subject in each) * 2 > len(each)
        ]
        if len(names) < 2:
            return {"": self._settled(self.slots)}

        def is_elsewhere(slot: Slot, name: str) -> bool:
            return (
                bool(slot.subject)
                and slot.role != slots.FIELD
                and slot.qualifier in names
                and slot.qualifier != name
            )

        return {
            name: self._settled([_ELSEWHERE if is_elsewhere(s, name) else s for s in self.slots])
            for name in names
        }

    def _settled(self, columns: list[Slot]) -> list[Slot]:
        """The best column for a subject is borne out, so that an odd value in it counts as one."""
        rivals: dict[str, list[int]] = defaultdict(list)
        for n, slot in enumerate(columns):
            if slot.states and slot.giving == slots.ANSWER:
                rivals[slot.subject].append(n)
        columns = list(columns)
        for subject, found in rivals.items():
            valid = [
                n for n in found if any(self.vocabulary.is_valid(subject, text) for text in self.texts(n))
            ]
            halves = [n for n in found if self.vocabulary.is_part(columns[n])]
            top = max((columns[n].strength for n in valid), default=EXACT)
            best = [n for n in valid if columns[n].strength == top]
            for n in found:
                if (n in halves and len(halves) > 1) or (n in best and (top > FAINT or len(best) == 1)):
                    columns[n] = columns[n]._replace(strength=max(BORNE, columns[n].strength))
                elif valid and n not in valid and columns[n].strength < MAPPED:
                    columns[n] = columns[n]._replace(strength=min(WEAK, columns[n].strength))
            if top >= EXACT:
                self._require_agreement(subject, [n for n in best if n not in halves], columns)
        return columns

    def _require_agreement(self, subject: str, rivals: list[int], columns: list[Slot]) -> None:
        meaning = self.vocabulary.meaning
        for other in rivals[1:]:
            pairs = ((row[rivals[0]], row[other]) for row in self._sample if other < len(row))
            if any(a and b and meaning(subject, a) != meaning(subject, b) for a, b in pairs):
                both = " and ".join(
                    f'"{excerpt(columns[n].label)}" ({self._grid.position(n)})' for n in (rivals[0], other)
                )
                raise InputError(
                    f'{both} both give {subject}, and they differ. Keep one, or set one to "ignore" with --map.'
                )

    def notices(self, variants: list["Columns"]) -> Iterator[Notice]:
        """A column that one of the `variants` has a place for is understood."""
        for tool in dict.fromkeys(self.other_tools.values()):
            yield Notice(
                self._grid.name, f"The columns of {tool} were not audited, since there is no pack for it."
            )
        unknown = [
            slot.label
            if slot.label == self._grid.position(n)
            else f'"{excerpt(slot.label)}" ({self._grid.position(n)})'
            for n, slot in enumerate(self.slots)
            if (
                slot.role == slots.UNKNOWN
                or (slot.role in (slots.QUOTE, slots.OVERRIDE) and not slot.subject)
            )
            and self.texts(n)
            and not any(each.slots[n].states for each in variants)
        ]
        if unknown:
            more = f" and {len(unknown) - 50:,} more" if len(unknown) > 50 else ""
            yield Notice(
                self._grid.name, f"Not understood, and so not checked: {', '.join(unknown[:50])}{more}."
            )
        for slot in next(iter(self.groups.values())):
            if (
                (slot.role, slot.subject) == (slots.VALUE, OVERALL)
                and slot.strength == BORNE
                and not slot.qualifier
            ):
                yield Notice(self._grid.name, f'"{excerpt(slot.label)}" was read as the overall judgement.')
