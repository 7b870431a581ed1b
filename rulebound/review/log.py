"""Nothing in a review changes but by a step, which says who changed what, when, and from what to what."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from copy import deepcopy
from datetime import UTC, datetime
from typing import Any, NamedTuple

from rulebound.errors import RuleboundError
from rulebound.review.file import NoSuchThing, ReviewFile
from rulebound.review.format import INPUT, UNMADE, encoded
from rulebound.wording import excerpt

POSITIONS = 1 << 24
"""The records of an input stand in this many places after the input's own."""


class Conflict(RuleboundError):
    """A change would overwrite one that its author has not seen."""


class Author(NamedTuple):
    who: str
    tab: str = ""
    """It tells one open page from another."""
    seen: int | None = None
    """This was the last step when the page was drawn."""


class Said(NamedTuple):
    """A change is shown to people in these words. One with no `part` only keeps the books, and is not shown."""

    name: str
    part: str = ""
    was: str = ""
    now: str = ""


class Entry(NamedTuple):
    number: int
    who: str
    at: str
    what: str
    undoes: int | None
    undone_by: int | None


class Step:
    def __init__(self, file: ReviewFile, author: Author) -> None:
        self.file, self.author, self.number = file, author, file.last_step + 1
        self.at = datetime.now(UTC).isoformat(timespec="seconds")
        self.what = ""
        self.touched: dict[int, set[str]] = {}
        """It gives the fields that have changed, by thing."""
        self.undoes: int | None = None

    def require_seen(self, thing: int) -> None:
        if self.author.seen is None:
            return
        unseen = self.file.rows(
            "SELECT who, what FROM changes JOIN steps ON number = step WHERE thing = ? AND step > ? AND tab != ?"
            " ORDER BY step DESC LIMIT 1",
            *(thing, self.author.seen, self.author.tab),
        )
        for who, what in unseen:
            raise Conflict(
                f"{who} changed this in another tab ({excerpt(what, 200)}). The page now shows that change."
            )

    @contextmanager
    def attempt(self) -> Iterator[None]:
        """If the block fails, the step goes on without what it did."""
        touched = deepcopy(self.touched)
        self.file.rows("SAVEPOINT attempt")
        try:
            yield
        except RuleboundError:
            self.file.rows("ROLLBACK TO attempt")
            self.touched = touched
            raise
        self.file.rows("RELEASE attempt")

    def add(self, kind: str, name: str, body: Any, shown: str = "", data: bytes | None = None) -> int:
        number = insert(self.file, kind, name, body)
        if data is not None:
            self.file.rows("INSERT INTO files VALUES (?, ?)", number, data)
        self._write(number, "gone", "", encoded(UNMADE))
        self.mark(number, "gone", None, Said(shown or name, f"the {kind}", "", "added"))
        return number

    def mark(self, thing: int, field: str, value: Any, said: Said, subject: str = "") -> None:
        """None takes the mark away, so that what was read counts again."""
        before, after = self._read(thing, field, subject), None if value is None else encoded(value)
        if before != after:
            self._write(thing, field, subject, after)
            row = (self.number, thing, field, subject, before, after, *said)
            self.file.rows("INSERT INTO changes VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", *row)
            self.touched.setdefault(thing, set()).add(field)

    def undo(self, number: int) -> None:
        """Undoing is a step too, so it can be undone. It never takes a later change with it."""
        found = entries(self.file, "number = ?", number)
        if not found:
            raise NoSuchThing(f"This review has no change number {number}.")
        if found[0].undone_by:
            raise RuleboundError("That change has been undone already.")
        sql = "SELECT thing, field, subject, before, after, name, part, was, now FROM changes WHERE step = ?"
        for thing, field, subject, before, after, name, part, was, now in reversed(
            self.file.rows(sql, number)
        ):
            self.require_seen(thing)
            if self._read(thing, field, subject) != after:
                raise RuleboundError(
                    f"{excerpt(name)}: {part or subject or 'it'} has been changed again since. Undo the later change first."
                )
            self.mark(thing, field, before and json.loads(before), Said(name, part, now, was), subject)
        self.undoes, self.what = number, _reversed(found[0].what)
        self._note_undone(number, self.number)

    def _note_undone(self, number: int | None, by: int | None) -> None:
        """To undo an undoing brings its step back, which may in turn be an undoing."""
        while number:
            self.file.rows("UPDATE steps SET undone_by = ? WHERE number = ?", by, number)
            number, by = (
                self.file.value("SELECT undoes FROM steps WHERE number = ?", number),
                None if by else number,
            )

    def _read(self, *key: Any) -> str | None:
        text: str | None = self.file.value(
            "SELECT value FROM marks WHERE thing = ? AND field = ? AND subject = ?", *key
        )
        return text

    def _write(self, thing: int, field: str, subject: str, text: str | None) -> None:
        if text is None:
            self.file.rows(
                "DELETE FROM marks WHERE thing = ? AND field = ? AND subject = ?", thing, field, subject
            )
        else:
            self.file.rows("REPLACE INTO marks VALUES (?, ?, ?, ?)", thing, field, subject, text)
        if field == "gone":
            self.file.rows("UPDATE things SET is_gone = ? WHERE number = ?", text is not None, thing)


def _reversed(what: str) -> str:
    if what.startswith("Undid: "):
        return f"Redid: {what.removeprefix('Undid: ')}"
    return f"Undid: {what.removeprefix('Redid: ')}"


@contextmanager
def step(file: ReviewFile, author: Author) -> Iterator[Step]:
    """A step that changes nothing is not logged."""
    with file.transaction(writes=True):
        yield (taken := Step(file, author))
        if taken.touched:
            row = (taken.number, author.who, taken.at, author.tab, taken.what, taken.undoes)
            file.rows("INSERT INTO steps VALUES (?, ?, ?, ?, ?, ?, NULL)", *row)


def insert(file: ReviewFile, kind: str, name: str, body: Any, input_: int = 0) -> int:
    number: int = (file.value("SELECT max(number) FROM things") or 0) + 1
    row = (number, kind, name, encoded(body), input_, number * POSITIONS)
    file.rows("INSERT INTO things VALUES (?, ?, ?, ?, ?, ?, '', 1, 0)", *row)
    return number


def entries(file: ReviewFile, condition: str = "1", *values: Any, most: int = -1) -> list[Entry]:
    """Gives the steps, the latest first."""
    sql = f"SELECT {', '.join(Entry._fields)} FROM steps WHERE {condition} ORDER BY number DESC LIMIT ?"
    return list(map(Entry._make, file.rows(sql, *values, most)))


def history(file: ReviewFile, thing: int = 0, before: int = 0, most: int = -1) -> list[Entry]:
    condition, values = _about(thing)
    return entries(file, f"{condition} AND number < ?", *values, before or file.last_step + 1, most=most)


def to_undo(file: ReviewFile, thing: int = 0) -> Entry | None:
    """Gives the latest step that stands, so that undoing again and again walks back through the log.

    The walk stops at a step that added an input, or this very thing. One press too many should not take that away.
    """
    condition, values = _about(thing)
    found = entries(file, f"{condition} AND undoes IS NULL AND undone_by IS NULL", *values, most=1)
    adds = "SELECT 1 FROM changes JOIN things ON number = thing WHERE step = ? AND before = ? AND (kind = ? OR thing = ?)"
    return None if not found or file.value(adds, found[0].number, encoded(UNMADE), INPUT, thing) else found[0]


def _about(thing: int) -> tuple[str, list[int]]:
    return (
        ("number IN (SELECT step FROM changes WHERE thing = ? AND part != '')", [thing])
        if thing
        else ("1", [])
    )


def changes(file: ReviewFile, number: int, thing: int = 0, most: int = -1) -> list[Said]:
    about = f"AND thing = {thing:d}" if thing else ""
    sql = f"SELECT name, part, was, now FROM changes WHERE step = ? AND part != '' {about} ORDER BY rowid LIMIT ?"
    return list(map(Said._make, file.rows(sql, number, most)))
