"""A review's file is opened, and asked for the things that it holds."""

import os
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, Self

from rulebound.errors import InputError, RuleboundError
from rulebound.review import format
from rulebound.review.format import RECORD, Marks, Thing
from rulebound.storage import whole

_WAIT = 30
"""Another program may hold the file for this many seconds."""
PRESENT = "is_read AND NOT is_gone"


class NoSuchThing(RuleboundError):
    """A number names nothing in this review."""


class ReviewFile:
    """Threads may share it. Other processes may have the same file open."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection, self._lock = connection, threading.RLock()
        # A view or a trigger would be a stranger's program.
        if {sql for (sql,) in self.rows("SELECT sql FROM sqlite_master")} != set(format.SCHEMA):
            raise InputError("the review is damaged: its tables are not those of its format.")
        self.id: str = self.value("SELECT id FROM about") or ""
        self.path: str = self.rows("PRAGMA database_list")[0][2]

    @classmethod
    def open(cls, path: str) -> Self:
        """It asks to write even where it only reads, so that SQLite can roll back a save that was cut off."""
        with open(path, "rb") as file:
            format.require_readable(file.read(format.HEADER))
        return cls(_connect(f"{Path(path).absolute().as_uri()}?mode=rw"))

    @classmethod
    def of_bytes(cls, data: bytes) -> Self:
        format.require_readable(data)
        connection = _connect(":memory:")
        connection.deserialize(data)
        return cls(connection)

    @staticmethod
    def create(path: str) -> None:
        with closing(_connect(":memory:")) as new, whole(path) as partial:
            new.execute(f"PRAGMA application_id = {int.from_bytes(format.APPLICATION)}")
            new.execute(f"PRAGMA user_version = {format.VERSION}")
            for statement in format.SCHEMA:
                new.execute(statement)
            new.execute("INSERT INTO about VALUES (?)", [os.urandom(16).hex()])
            Path(partial).write_bytes(new.serialize())

    def close(self) -> None:
        with self._lock:
            self._connection.close()

    def rows(self, sql: str, *values: Any) -> list[Any]:
        storable = [each.encode(errors="replace").decode() if type(each) is str else each for each in values]
        with self._lock, _explained():
            return self._connection.execute(sql, storable).fetchall()

    def value(self, sql: str, *values: Any) -> Any:
        return next((row[0] for row in self.rows(sql, *values)), None)

    @contextmanager
    def transaction(self, writes: bool = False) -> Iterator[None]:
        """What is read in it belongs together. What is written is on the disk when it ends, whole or not at all."""
        with self._lock:
            self.rows("BEGIN IMMEDIATE" if writes else "BEGIN")
            try:
                yield
                self.rows("COMMIT")
            finally:
                self._connection.rollback()

    def require_whole(self) -> None:
        if (verdict := self.value("PRAGMA quick_check(1)")) != "ok":
            raise InputError(f"the review is damaged ({' '.join(verdict.split())}).")

    def copy(self) -> bytes:
        with self.transaction(), _explained():
            return self._connection.serialize()

    @property
    def last_step(self) -> int:
        return self.value("SELECT max(number) FROM steps") or 0

    def thing(self, number: int, *kinds: str) -> Thing:
        """Gives it even if it is gone."""
        found = self._things("number = ?", number)
        if not found or (kinds and found[0].kind not in kinds):
            raise NoSuchThing(f"This review has no {kinds[0] if kinds else 'part'} number {number}.")
        return found[0]

    def things(self, kind: str) -> list[Thing]:
        return self._things(f"kind = ? AND {PRESENT}", kind)

    def names(self, kind: str) -> dict[int, str]:
        sql = f"SELECT number, name FROM things WHERE kind = ? AND {PRESENT} ORDER BY name COLLATE NOCASE"
        return dict(self.rows(sql, kind))

    def records_of(self, input_: int) -> list[Thing]:
        """Gives every record that the input has ever given."""
        return self._things("input = ?", input_)

    def named(self, input_: int, name: str) -> list[Thing]:
        return self._things(f"input = ? AND name = ? AND {PRESENT}", input_, name)

    def first_of_study(self, study: str) -> int | None:
        sql = f"SELECT number FROM things WHERE study = ? AND {PRESENT} ORDER BY position LIMIT 1"
        first: int | None = self.value(sql, study)
        return first

    def neighbours(self, record: Thing) -> tuple[int | None, int | None]:
        before, after = (
            self.value(
                f"SELECT number FROM things WHERE kind = ? AND position {side} ? AND {PRESENT}"
                f" ORDER BY position {order} LIMIT 1",
                RECORD,
                record.position,
            )
            for side, order in (("<", "DESC"), (">", "ASC"))
        )
        return before, after

    def data(self, number: int) -> bytes:
        return bytes(self.value("SELECT data FROM files WHERE thing = ?", number) or b"")

    def _things(self, condition: str, *values: Any) -> list[Thing]:
        marks = "SELECT json_group_array(json_array(field, subject, value)) FROM marks WHERE thing = things.number"
        columns = f"number, kind, name, body, input, position, {PRESENT}, ({marks})"
        rows = self.rows(f"SELECT {columns} FROM things WHERE {condition} ORDER BY position", *values)
        return [Thing._make([*row[:-2], bool(row[-2]), _marks(row[-1])]) for row in rows]


def _marks(listed: str) -> Marks:
    fields: dict[str, Any] = {}
    for field, subject, text in format.decoded(listed, list[tuple[str, str, str]]):
        if subject:
            fields.setdefault(field, {})[subject] = format.decoded(text, object)
        else:
            fields[field] = format.decoded(text, object)
    return format.decoded(format.encoded(fields), Marks) if fields else Marks()


def _connect(uri: str) -> sqlite3.Connection:
    with _explained():
        connection = sqlite3.connect(uri, _WAIT, isolation_level=None, check_same_thread=False, uri=True)
        # A save is acknowledged only when even the removal of its journal is on the disk.
        connection.execute("PRAGMA synchronous = EXTRA")
        return connection


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except sqlite3.Error as error:
        code = getattr(error, "sqlite_errorname", "")
        if code == "SQLITE_READONLY_DBMOVED":
            raise InputError("the review's file was moved, replaced or deleted. Open it again.") from None
        if code.startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB")):
            raise InputError(f"the review is damaged ({error}).") from None
        raise InputError(f"the review's file cannot be used ({error}).") from None
