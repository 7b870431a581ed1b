"""Every reader enters all that it meets in a ledger, with what it seems to be. No reader drops anything by itself."""

import re
from collections.abc import Iterable
from typing import Any, NamedTuple

from rulebound.readers.documents.grid import UNCOMPUTED
from rulebound.readers.names import slots
from rulebound.readers.names.slots import BORNE, FAINT, Slot
from rulebound.readers.names.vocabulary import Vocabulary
from rulebound.records import Batch, Cell, Item, Notice, Unread, Unreadable
from rulebound.records.places import Table
from rulebound.records.spellings import is_missing
from rulebound.records.values import as_text
from rulebound.rules.spelling import fold
from rulebound.rules.tree import ASSESSMENT
from rulebound.wording import excerpt

_NOTHING = frozenset(("", "na", "notapplicable", "-", "–", "—", "none", "false", "no", "0", "ok", "[]", "{}"))
_REPLY = re.compile(
    r"\{\s*[\"']?[^{}\n]{1,80}:|\|\s*:?-{3}|</\w+>"
    r"|(?:\b[Dd](?:omain)?[ _]?\d|(?<![\d.])\d\.\d|\b[Oo]verall[\w ]{0,30})[*\"' ]{0,3}[:=|]"
    r"|(?<![\d.])\d\.\d[*.]{0,3} [^\n]{0,200}?\b(?:P?[YN]|N[IA]|[Yy]es|[Nn]o)\b[^\n]{0,200}?[\n,;] ?\W{0,6}[SQ ]{0,3}\d\.\d"
)
_NUMBER = re.compile(r"[-+−]?[\d.,% ]+(?:e[-+]?\d+)?", re.IGNORECASE)


class Entry(NamedTuple):
    slot: Slot
    value: Any
    """It is a cell's text, or a leaf of an object."""
    cell: Cell | None = None
    place: str = ""
    """Messages call the entry by this, or else by its label."""
    is_copy: bool = False
    """It comes from a reply that is kept beside the record's own values."""

    @property
    def text(self) -> str | None:
        return as_text(self.value)

    def quoted(self) -> str:
        return f'"{excerpt(self.text, 40)}" at {excerpt(self.place or self.slot.label, 70) or "no label"}'


class Reply(NamedTuple):
    """A model's reply stands inside an object or a cell, and is still to be read."""

    parts: list[Any]
    """These are texts, and the arguments of tool calls."""
    failure: str = ""
    is_certain: bool = True
    """Its key or its envelope says that it is a reply, so it must not vanish if it holds no assessment."""
    is_turn: bool = False
    """It is one of the assistant's turns in a chat."""
    label: str = ""


class Ledger:
    def __init__(self, vocabulary: Vocabulary, where: str, file: str = "") -> None:
        self.vocabulary, self.where, self.file = vocabulary, where, file
        self.entries: list[Entry] = []
        self.replies: list[Reply] = []
        self.unread: list[Unread] = []
        self.expected: dict[str, str] = {}
        """These subjects were announced, by this text. Each is unread unless it gets a value."""
        self.figures: list[str] = []
        """These lines of prose have numbers. They are unread if the record lacks a judgement that is one."""
        self.fault = ""
        """If there is one, the entries cannot be trusted, and give no record."""
        self.is_own = False
        """It is in rulebound's own layout, so nothing about it had to be guessed."""
        self.is_pinned = False
        """Its pack was named, so the replies in it are read with that pack too."""
        self.id = ""
        self.meta: dict[str, Any] = {}
        self.table: Table | None = None
        self.duplicate_of = ""
        self.differs: tuple[tuple[str, str, str], ...] = ()

    def enter(self, slot: Slot, value: Any, cell: Cell | None = None, place: str = "") -> None:
        self.entries.append(Entry(slot, value, cell, place))

    def still_unread(self, part: str, where: str = "") -> Unread:
        """A record that rulebound wrote lists what was unread of its original. Such a part opens with its text."""
        text = part[1:].partition('"')[0] if part.startswith('"') else ""
        return Unread(part, where, self.could_judge(text))

    def could_judge(self, text: str) -> bool:
        vocabulary = self.vocabulary
        return vocabulary.tells(text) and not any(
            vocabulary.is_valid(question, text) for question in list(vocabulary.pack.questions)[:1]
        )

    def texts(self, role: str) -> list[str]:
        return [text for each in self.entries if each.slot.role == role and (text := each.text)]

    @property
    def designs(self) -> list[str]:
        return [text for each in self.entries if each.slot.role == slots.DESIGN and (text := each.text)]

    @property
    def identity(self) -> dict[str, str]:
        fields = [each for each in reversed(self.entries) if each.slot.role == slots.FIELD]
        return {each.slot.subject: text for each in fields if (text := each.text) and text != UNCOMPUTED}

    @property
    def name(self) -> str:
        """This is the record's id, or nothing if it has to go by its place."""
        identity = self.identity
        return self.id or (identity.get("id") if self.table is None else "") or record_id(identity)

    def statements(self) -> dict[str, list[Entry]]:
        """Gives the entries that state each subject. One with a doubtful label counts only with a valid value."""
        found: dict[str, list[Entry]] = {}
        for each in self.entries:
            slot = each.slot
            if slot.states and (slot.strength >= BORNE or self.vocabulary.is_valid(slot.subject, each.text)):
                found.setdefault(slot.subject, []).append(each)
        return found

    def stated(self) -> set[str]:
        """Lists the subjects that have a valid value under a label that does more than hint at them."""
        is_valid = self.vocabulary.is_valid
        return {
            slot.subject
            for each in self.entries
            if (slot := each.slot).states and slot.strength > FAINT and is_valid(slot.subject, each.text)
        }

    def leftovers(self) -> list[Entry]:
        """Lists the entries that look like answers or judgements, but that this pack has no sure place for."""
        return [each for each in self.entries if self._is_left_over(each.slot, each.text or "")]

    def _is_left_over(self, slot: Slot, text: str) -> bool:
        if slot.role == slots.STRAY:
            return is_stray_value(text)
        is_open = slot.role == slots.UNKNOWN or (
            slot.role == slots.VALUE and (slot.strength < BORNE or not slot.subject)
        )
        return is_open and self.vocabulary.tells(text)

    def absorb(self, other: "Ledger", is_copy: bool = False) -> None:
        """Takes over all that another ledger holds. Whether the two agree is settled when this one is closed."""
        for each in other.entries:
            slot = each.slot
            if slot.subject in other.vocabulary.subjects and slot.subject not in self.vocabulary.subjects:
                slot = slot._replace(role=slots.STRAY if slot.states else slots.DETAIL)
            self.entries.append(each._replace(slot=slot, is_copy=is_copy or each.is_copy))
        self.replies += other.replies
        self.unread += other.unread
        self.figures += other.figures
        self.expected |= other.expected
        self.fault, self.id, self.meta = (
            self.fault or other.fault,
            self.id or other.id,
            other.meta | self.meta,
        )

    @property
    def says_something(self) -> bool:
        if self.vocabulary.pack.kind != ASSESSMENT:
            return False
        return bool(self.statements()) or any(
            each.slot.role == slots.STRAY or (each.slot.role == slots.QUOTE and each.slot.subject)
            for each in self.entries
        )


Found = Ledger | Item | Batch
"""Readers of tables and objects yield these. A ledger is still open, since it may hold replies."""


def holds_nothing(found: Iterable[Found]) -> bool:
    return all(
        isinstance(each, Notice) or (isinstance(each, Unreadable) and each.holds_nothing) for each in found
    )


def record_id(fields: dict[str, str]) -> str:
    """Joins the study, outcome and time point, as far as they are given. With no study, it is the input's own id."""
    study = fields.get("study")
    if not study:
        return fields.get("id", "")
    if "\n" in study:
        study = " ".join(study.split())
    if (year := fields.get("year", "")) not in study:
        study = f"{study} {year}"
    return "/".join(filter(None, (study, fields.get("outcome"), fields.get("timepoint"))))


def says_nothing(text: str | None) -> bool:
    return not text or is_missing(text) or (len(text) < 20 and fold(text) in _NOTHING)


def is_not_applicable(text: str) -> bool:
    return len(text) < 20 and fold(text) in (
        "na",
        "notapplicable",
        "notassessed",
        "notreported",
        "notrated",
        "tbc",
        "tbd",
        "pending",
    )


def may_be_reply(text: str) -> bool:
    """Tells whether a text under an unknown label is worth reading as a reply."""
    return len(text) > 6 and bool(_REPLY.search(text))


def is_like_a_reply(text: str) -> bool:
    """Under a header such as "Response", a few lines are enough to tell a reply from a single answer."""
    return text.count("\n") > 3 or may_be_reply(text)


def is_number(text: str) -> bool:
    return bool(_NUMBER.fullmatch(text))


def is_stray_value(text: str | None) -> bool:
    """Tells whether a text under an id that the pack lacks could be an answer or a judgement."""
    return bool(text and not is_number(text) and (not says_nothing(text) or fold(text) in ("no", "false")))
