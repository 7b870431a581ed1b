"""A reader yields records, and with them whatever it could not read or had to assume."""

import math
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from msgspec import Struct

from rulebound.records.loaded_pack import LoadedPack
from rulebound.records.values import NO_VALUE, Value
from rulebound.rules.tree import Fact

SnippetFinder = Callable[[str], list[dict[str, str]]]
"""It takes a record's id, and gives the snippets that a source has for it."""


class Evidence(Struct, forbid_unknown_fields=True, omit_defaults=True):
    quotes: list[str] = []
    sentences: list[int] = []


class Step(NamedTuple):
    """A report shows a premise or a hop in this form."""

    id: str
    text: str
    triple: tuple[str, ...]
    marks: list[str]


class Outline(NamedTuple):
    """A report shows a claim or a question with its steps, and the conclusion that was stated."""

    about: str | None
    steps: list[Step]
    conclusion: str | None


class Unread(NamedTuple):
    """This part of an input could be an answer, a judgement, a quote or another record, and was not used."""

    what: str
    """It quotes the part, and says why it was not used."""
    where: str = ""
    could_judge: bool = False
    """The part could be the judgement of a domain, on which the overall one may then rest."""


class Record(Struct, kw_only=True):
    """Assessments, claims and answers have this much in common."""

    id: str
    where: str
    rules: LoadedPack
    evidence: dict[str, Evidence] = {}
    cites: dict[str, str] = {}
    """It names, for each part of the record that says so, the document that the part's quotes are from."""
    meta: dict[str, Any] = {}
    unchecked: dict[str, Any] = {}
    """It holds what stood under keys that the pack has no place for."""
    unread: list[Unread] = []
    file: str = ""
    observed: tuple[Fact, ...] = ()
    """These facts are not the record's own word. Its sources show them, or a reader of meaning gave them."""
    sources: Any = None
    """A record of a review brings the `Sources` that its quotes are checked against, unless others are given."""

    @property
    def notes(self) -> Iterable[tuple[str, str]]:
        """Gives what the assessor wrote in their own words on each part, which may hold quotes."""
        return ()

    @property
    def values(self) -> dict[str, Value]:
        """Gives what the record says for the pack's questions and domains, if the pack has any."""
        return {}

    def value(self, subject: str) -> Value:
        return NO_VALUE

    @property
    def stated(self) -> dict[str, str]:
        """Gives the judgement of each domain, and the overall one. One that is not stated is BLANK."""
        return {id_: self.value(id_).read for id_ in self.rules.pack.judged}

    def place_of(self, subject: str | None) -> str:
        cell = self.value(subject or "").cell
        return cell.where if cell else self.where

    @property
    def weight(self) -> float | None:
        """A result may carry its weight in a meta-analysis, which the plots then use."""
        text = str(self.meta.get("weight")).rstrip("% ")
        if re.fullmatch(r"[1-9]\d{0,2},\d{3}", text):
            # That is 1.2 in some countries, and 1200 in others.
            return None
        grouping = "." if text.rfind(",") > text.rfind(".") and text.count(",") == 1 else ","
        try:
            weight = float(text.replace(grouping, "").replace(",", "."))
        except ValueError:
            return None
        return weight if math.isfinite(weight) and weight >= 0 else None

    def with_snippets(self, find: SnippetFinder) -> "Record":
        """A record that is checked against snippets, and has none of its own, takes them from the source."""
        return self

    def with_claim(self, text: str) -> "Record":
        """A record that says which claim it verifies takes this one in its place."""
        return self

    def outline(self) -> Outline | None:
        return None

    def as_written(self) -> dict[str, Any]:
        """Gives the record in the layout that readers take back, with its values in the user's spelling."""
        raise NotImplementedError

    def as_read(self) -> dict[str, Any]:
        """Gives the record as the pack's JSON Schema describes it."""
        raise NotImplementedError


class Unreadable(Struct):
    """It stands in the place of a line, a row or a reply that gave no record."""

    where: str
    cause: str
    id: str = ""
    meta: dict[str, Any] = {}
    file: str = ""
    holds_nothing: bool = False
    """Nothing in it looked like a record, so it may only be a wrapper around one."""


class Notice(Struct, frozen=True):
    """It tells of something in an input that was not used, or was assumed."""

    where: str
    message: str


class Lines(Struct):
    """It holds consecutive lines of a JSON Lines file that are not parsed yet."""

    file: str
    first: int
    lines: list[bytes]

    def part(self, start: int, end: int) -> "Lines":
        return Lines(self.file, self.first + start, self.lines[start:end])


Item = Record | Unreadable | Notice


class Plain(NamedTuple):
    """An assessment that needs no finding on its input comes down to this."""

    id: str
    """It is empty if the record goes by its place."""
    texts: Sequence[str | None]
    """These are what was written for each of the pack's subjects, in order. None is one that was left out."""
    model: str


class Batch(Struct):
    """It holds consecutive assessments that a reader has looked over, but has not made into records yet."""

    rules: LoadedPack
    members: list[Plain]
    places: list[str]
    read: Callable[[int], Iterable[Item]]
    """It reads the member with this index in the usual way."""
    has_cells: bool
    """Its members are rows of a table, so a finding has to name its cell."""
    file: str = ""

    def one(self, index: int) -> Iterator[Item]:
        for item in self.read(index):
            if not isinstance(item, Notice):
                item.file = self.file
            yield item


Streamed = Item | Lines | Batch
