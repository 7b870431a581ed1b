"""A ledger is closed into a record. Each entry is used, or is known to be something else, or is unread."""

import re
from collections.abc import Iterator

from rulebound.readers.amounts import settle_amounts
from rulebound.readers.documents.grid import UNCOMPUTED
from rulebound.readers.ledger import Entry, Ledger, is_not_applicable, is_stray_value, says_nothing
from rulebound.readers.names import slots
from rulebound.readers.names.slots import BORNE, FAINT, WEAK, Slot
from rulebound.readers.names.tools import other_tool_under
from rulebound.readers.shared_cells import settle_shared_cells
from rulebound.records import BLANK, INVALID, Assessment, Evidence, Item, Notice, Unread, Unreadable
from rulebound.records.assessment import DEPARTURE
from rulebound.records.spellings import is_reason
from rulebound.rules.tree import DATE, NA, NUMBER
from rulebound.wording import excerpt

_MOST_FIGURES = 20
_HAS_MARKS = re.compile(r'["“]|^quot', re.IGNORECASE)


class _Refused(Exception):
    pass


def closed(ledger: Ledger) -> Iterator[Item]:
    """Gives the ledger's notices and its record, or else the cause for which there is none."""
    closing = _Closing(ledger)
    try:
        closing.settle()
    except _Refused as refusal:
        yield Unreadable(ledger.where, str(refusal), ledger.name, closing.record.meta)
        return
    yield from closing.notices()
    yield closing.record


class _Closing:
    def __init__(self, ledger: Ledger) -> None:
        self.ledger, self.vocabulary, self.pack = ledger, ledger.vocabulary, ledger.vocabulary.pack
        self.in_table = ledger.table is not None
        settle_shared_cells(ledger)
        self.aside = [] if self.pack.is_tabular else settle_amounts(ledger)
        self.statements = ledger.statements()
        self.unknown: dict[str, None] = {}
        self.record = Assessment(
            id=ledger.name or ledger.where,
            where=ledger.where,
            rules=self.vocabulary.rules,
            unread=list(ledger.unread),
            duplicate_of=ledger.duplicate_of,
            differs=ledger.differs,
            table=ledger.table,
        )

    def settle(self) -> None:
        ledger, record = self.ledger, self.record
        stated = {id(each) for entries in self.statements.values() for each in entries}
        for each in ledger.entries:
            if id(each) not in stated:
                self.place(each)
        record.meta |= ledger.meta
        if ledger.fault:
            raise _Refused(ledger.fault)
        for each in ledger.entries:
            if each.slot.role == slots.TOOL and (
                tool := other_tool_under(each.slot, each.text or "", self.pack)
            ):
                raise _Refused(
                    f"it says that it is {tool}, and {self.pack.name} is not for that. Give --rules."
                )
        for subject, entries in self.statements.items():
            self.state(subject, entries)
        for each in self.aside:
            subject = each.slot.subject
            if record.value(subject).is_valid:
                self.add_reason(subject, f"{each.slot.label}: {each.text}")
            else:
                self.leave(f"{each.quoted()}, which may not be the value of {subject}", each)
        if any(each.number and id_ not in self.statements for id_, each in self.pack.judged.items()):
            for text in ledger.figures[:_MOST_FIGURES]:
                self.leave(f'"{excerpt(text)}", in which a judgement may stand')
        if self.in_table:
            self.read_gaps_of_a_table()
        self.require_domains_of_the_design()
        filled = [each for each in record.values.values() if each.read not in (BLANK, NA)]
        if len(filled) > 2 and not ledger.is_own and all(each.read == INVALID for each in filled):
            raise _Refused(
                f'{self.pack.name} knows none of its values, such as "{excerpt(filled[0].written, 30)}".'
                " Name the pack with --rules, or say what the values mean with --map."
            )
        for subject, text in ledger.expected.items():
            if subject not in record.values:
                self.leave(f'"{excerpt(text)}", where no value of {subject} was found')

    def notices(self) -> Iterator[Notice]:
        ledger, record, pack = self.ledger, self.record, self.pack
        # A table lists its unknown columns once, and not for each row.
        if self.unknown and not self.in_table:
            keys = ", ".join(map(excerpt, self.unknown))
            yield Notice(ledger.file, f"Fields not understood, and so not checked: {keys}.")
        if record.unchecked:
            keys = ", ".join(map(excerpt, record.unchecked))
            yield Notice(
                ledger.file, f"Not checked, because {pack.name} has no such question or domain: {keys}."
            )
        if pack.selector and self.vocabulary.selects(ledger.texts(slots.SELECTOR)) is False:
            field = " or ".join(f'"{name}"' for name in pack.selector.fields)
            place = ledger.where if self.in_table else ledger.file
            yield Notice(place, f"Audited with {pack.name}, though {field} does not point to that pack.")

    def leave(self, what: str, entry: Entry | None = None, could_judge: bool = False) -> None:
        self.record.unread.append(Unread(what, entry.cell.where if entry and entry.cell else "", could_judge))

    def place(self, entry: Entry) -> None:
        """Puts an entry that states no subject where it belongs."""
        slot, text, record = entry.slot, entry.text, self.record
        role, subject = slot.role, slot.subject
        is_empty_quote = text == "" and role == slots.QUOTE and subject
        if is_empty_quote:
            self.quote(entry)
        if not text or text == UNCOMPUTED:
            return
        if role == slots.STRAY and subject.endswith("?") and is_stray_value(text):
            self.leave(f"{entry.quoted()}, a question without its id", entry, self.ledger.could_judge(text))
        elif role == slots.STRAY and is_stray_value(text):
            record.unchecked[subject] = entry.value
            self.leave(
                f"{entry.quoted()}, which {self.pack.name} lacks", entry, self.ledger.could_judge(text)
            )
        elif role == slots.OVERRIDE and subject in self.pack.judged:
            if isinstance(entry.value, str) and is_reason(text):
                record.overrides[subject] = text
        elif role == slots.QUOTE and subject:
            if subject not in self.statements and len(text) < 20 and self.vocabulary.tells(text):
                self.leave(f"{entry.quoted()}, which may be the value of {subject}, and no quote", entry)
            self.quote(entry)
        elif role == slots.UNIT:
            return
        elif role == slots.UNREAD:
            where = entry.cell.where if entry.cell else ""
            record.unread += [self.ledger.still_unread(each, where) for each in text.splitlines() if each]
        elif role == slots.FAILURE and not says_nothing(text):
            self.leave(f"the failure {entry.quoted()}", entry)
        elif role in (slots.REASON, slots.OVERRIDE) and subject:
            reason, _, departure = text.partition(DEPARTURE) if self.in_table else (text, "", "")
            self.add_reason(subject, reason.strip() if departure else text)
            if subject in self.pack.judged and is_reason(departure.strip()):
                record.overrides[subject] = departure.strip()
            if self.in_table:
                record.meta[slot.label] = text
        else:
            self.keep(entry, text)

    def keep(self, entry: Entry, text: str) -> None:
        slot = entry.slot
        if slot.role in (slots.UNKNOWN, slots.VALUE, slots.STRAY, slots.REPLY) or (
            slot.label.lower() == "result" and self.could_be_lacking(text)
        ):
            self.unknown[slot.label] = None
            if self.vocabulary.tells(text) or self.is_only_word_on(slot, text) or self.could_be_lacking(text):
                self.leave(
                    f"{entry.quoted()}, which names no question or domain",
                    entry,
                    self.ledger.could_judge(text),
                )
        elif slot.role == slots.OVERRIDE and is_reason(text):
            self.unknown[entry.place or slot.label] = None
        elif slot.role == slots.QUOTE and not self.in_table:
            self.unknown[entry.place or slot.label] = None
            headers = self.vocabulary.headers
            # A key such as "eligibility_evidence" says that its quote is for something else.
            is_ours = not headers.core(headers.words(slot.label)) or "/" in entry.place
            if is_ours and isinstance(entry.value, str) and not says_nothing(text):
                self.leave(f"the quote {entry.quoted()}, which is for no question or domain", entry)
        if slot.role == slots.REASON or (slot.role == slots.QUOTE and self.in_table):
            is_quote = "quot" in slot.label.casefold() and not _HAS_MARKS.search(text)
            self.record.remarks.append(f"Quote: {text}" if is_quote else text)
        is_kept = self.in_table or not (
            slot.role == slots.ASIDE or (slot.role, slot.subject) == (slots.FIELD, "id")
        )
        if is_kept:
            self.record.meta.setdefault(slot.subject if slot.role == slots.FIELD else slot.label, entry.value)

    def could_be_lacking(self, text: str) -> bool:
        """Tells whether a text could be a number or a date that the record has under no known name."""
        if not self.vocabulary.has_amounts:
            return False
        lacking = (each for id_, each in self.vocabulary.subjects.items() if id_ not in self.statements)
        return any(
            each.sort in (NUMBER, DATE)
            and not self.pack.asking(each.id)
            and self.vocabulary.is_valid(each.id, text)
            for each in lacking
        )

    def is_only_word_on(self, slot: Slot, text: str) -> bool:
        """Tells whether an odd text under a doubtful label is all that the record says of that subject."""
        if not slot.states or slot.strength < WEAK or slot.subject in self.statements:
            return False
        headers = self.vocabulary.headers
        is_likely = not headers.value_words.isdisjoint(headers.words(slot.label)) or not slot.qualifier
        return (is_likely or slot.subject in self.pack.questions) and is_stray_value(text)

    def quote(self, entry: Entry) -> None:
        value = entry.value
        if isinstance(value, bool) or not isinstance(value, str | int):
            return
        evidence = self.record.evidence.setdefault(entry.slot.subject, Evidence())
        is_numeral = isinstance(value, str) and value.isdecimal() and len(value) < 9
        if isinstance(value, int) or (is_numeral and "sentences" in entry.place):
            evidence.sentences.append(int(value))
        elif not (entry.is_copy and value in evidence.quotes):
            evidence.quotes.append(value)

    def add_reason(self, subject: str, text: str) -> None:
        before = self.record.reasons.get(subject, "")
        if text not in before and not says_nothing(text) and len(before) < 100_000:
            self.record.reasons[subject] = f"{before}\n{text}" if before else text

    def state(self, subject: str, entries: list[Entry]) -> None:
        """The best-founded statements must agree. A lesser one that differs is unread."""
        meaning = self.vocabulary.meaning
        if uncomputed := next((each for each in entries if each.value == UNCOMPUTED and each.cell), None):
            place = uncomputed.cell.where if uncomputed.cell else ""
            raise _Refused(
                f"the cell {place} has an error, or a formula with no stored value. Open the workbook, and mend or save it."
            )
        chosen = entries[0]
        if len(entries) > 1:
            entries = self.without_better_halves(subject, entries)
            top = max(map(self.rank, entries))
            chosen, *rivals = [each for each in entries if self.rank(each) == top]
            meant = meaning(subject, chosen.text)
            clash = next((each for each in rivals if meaning(subject, each.text) != meant), None)
            if clash and chosen.slot.strength > FAINT:
                raise _Refused(f"it gives {subject} two values: {chosen.quoted()} and {clash.quoted()}.")
            for each in entries:
                if meaning(subject, each.text) not in (meant, BLANK):
                    self.differs(each, chosen)
            if clash:
                return
        text = chosen.text and self.vocabulary.translated(subject, chosen.text)
        self.record.put(subject, text, chosen.cell)
        if text and (reason := self.vocabulary.reason_in(subject, text)):
            self.add_reason(subject, reason)

    def rank(self, entry: Entry) -> tuple[bool, bool, bool, bool, bool]:
        slot, meant = entry.slot, self.vocabulary.meaning(entry.slot.subject, entry.text)
        is_sure = slot.strength >= BORNE
        return meant != BLANK, not entry.is_copy, meant != INVALID, slot.strength > FAINT, is_sure

    def differs(self, entry: Entry, chosen: Entry) -> None:
        slot, text = entry.slot, entry.text or ""
        is_value = self.vocabulary.is_valid(slot.subject, text) or self.vocabulary.tells(text)
        # Under "randomization" or "D1", a text that is no value may well describe the trial.
        if (
            is_value
            or self.vocabulary.is_torn(slot.subject, text)
            or (len(text.split()) < 3 and not slot.is_worded)
        ):
            self.leave(f"{entry.quoted()}, which differs from {chosen.quoted()}", entry)
        else:
            self.add_reason(slot.subject, text)

    def without_better_halves(self, subject: str, entries: list[Entry]) -> list[Entry]:
        """Of an item that is rated in halves, the worst half that applies counts."""
        vocabulary = self.vocabulary
        halves = [each for each in entries if vocabulary.is_part(each.slot)]
        if len(halves) < 2 or len({each.slot.qualifier for each in halves}) < len(halves):
            return entries
        order = {value: n for n, value in enumerate((*vocabulary.subjects[subject].values, INVALID))}

        def badness(entry: Entry) -> int:
            meant = vocabulary.meaning(subject, entry.text)
            if meant == BLANK:
                return -3
            if meant == vocabulary.meaning(subject, NA) and (meant != INVALID or says_nothing(entry.text)):
                return -2 if meant == INVALID else -1
            return order[meant]

        return [max(halves, key=badness), *(each for each in entries if each not in halves)]

    def read_gaps_of_a_table(self) -> None:
        """A table has a cell for everything, so NA there also marks what was not assessed."""
        record = self.record
        values = record.values
        is_na = {id_ for id_, each in values.items() if each.written and is_not_applicable(each.written)}
        is_unassessed = all(id_ in is_na or each.read == BLANK for id_, each in values.items())
        written = [each for each in values.values() if each.read != BLANK]
        if (
            len(written) == 1
            and written[0].read == INVALID
            and " " in (text := written[0].written or "")
            and not self.vocabulary.tells(text)
        ):
            # "Awaiting full text" is a remark on a study that was not assessed.
            self.leave(f'"{excerpt(text)}", which is all that the row says')
            is_na, is_unassessed = set(values), True
        for id_, each in values.items():
            if id_ in is_na and (is_unassessed or (id_ in self.pack.judged and each.read == INVALID)):
                record.put(id_, "", each.cell)
            elif not each.written and self.is_not_applicable(id_):
                record.put(id_, NA, each.cell)

    def require_domains_of_the_design(self) -> None:
        """NA marks a trial of another design, so in one that says it has this design the domain is missing."""
        if self.vocabulary.has_design(self.ledger.designs):
            for id_, each in self.record.values.items():
                if id_ in self.pack.domains and each.read == NA:
                    self.record.put(id_, "", each.cell)

    def is_not_applicable(self, subject: str) -> bool:
        """A blank in an optional domain marks a row of another design, unless the row says that it has this one."""
        domain = self.pack.domains.get(subject)
        if not (domain and domain.optional and domain.values) or self.vocabulary.has_design(
            self.ledger.designs
        ):
            return False
        return not any(
            self.record.value(each.id).read not in (BLANK, NA) for each in self.pack.inputs(subject)
        )
