"""This is the stored format of a review. Every later release must open what is written by it."""

import json
from typing import Any, NamedTuple, TypeVar

import msgspec
from msgspec import Struct

from rulebound.errors import InputError
from rulebound.records import Evidence, Unread

VERSION = 1
APPLICATION = b"RBND"
"""An SQLite file's header has a place for these four bytes, and one for the version."""
SUFFIX = ".review"
HEADER = 100

INPUT, REPORT, RECORD, PACK = "input", "report", "record", "pack"
"""These are the kinds of thing that a review holds."""
REMOVED, UNMADE = "removed", "unmade"
"""A thing is gone because a person removed it, or because its adding was undone."""

SCHEMA = (
    "CREATE TABLE about (id TEXT NOT NULL)",
    "CREATE TABLE things (number INTEGER PRIMARY KEY, kind TEXT NOT NULL, name TEXT NOT NULL, body TEXT NOT NULL,"
    " input INTEGER NOT NULL, position INTEGER NOT NULL, study TEXT NOT NULL, is_read INTEGER NOT NULL,"
    " is_gone INTEGER NOT NULL)",
    "CREATE INDEX in_order ON things (kind, position)",
    "CREATE INDEX by_study ON things (study, position)",
    "CREATE INDEX by_name ON things (input, name)",
    "CREATE TABLE files (thing INTEGER PRIMARY KEY, data BLOB NOT NULL)",
    "CREATE TABLE marks (thing INTEGER, field TEXT, subject TEXT, value TEXT NOT NULL,"
    " PRIMARY KEY (thing, field, subject)) WITHOUT ROWID",
    "CREATE TABLE steps (number INTEGER PRIMARY KEY, who TEXT NOT NULL, at TEXT NOT NULL, tab TEXT NOT NULL,"
    " what TEXT NOT NULL, undoes INTEGER, undone_by INTEGER)",
    "CREATE TABLE changes (step INTEGER NOT NULL, thing INTEGER NOT NULL, field TEXT NOT NULL, subject TEXT NOT NULL,"
    " before TEXT, after TEXT, name TEXT NOT NULL, part TEXT NOT NULL, was TEXT NOT NULL, now TEXT NOT NULL)",
    "CREATE INDEX by_step ON changes (step)",
    "CREATE INDEX by_thing ON changes (thing, step)",
)

T = TypeVar("T")


class StoredValue(Struct, array_like=True):
    written: str | None
    cell: tuple[str, int, int] | None = None
    """It is the sheet, the row and the column."""


class StoredRecord(Struct):
    """It is a record as it was read. With no `rules`, it is one that was unreadable."""

    id: str
    where: str
    rules: str = ""
    cause: str = ""
    meta: dict[str, Any] = {}
    unread: list[Unread] = []
    in_table: bool = False
    values: dict[str, StoredValue] = {}
    overrides: dict[str, str] = {}
    reasons: dict[str, str] = {}
    remarks: list[str] = []
    evidence: dict[str, Evidence] = {}
    unchecked: dict[str, Any] = {}
    duplicate_of: str = ""
    written: dict[str, Any] | None = None
    """A claim, an answer or a document has this in place of values."""
    of: list[int] = []
    """A consensus has no values of its own. It starts from what these records agree on."""


class StoredFile(Struct):
    digest: str
    refusal: str = ""
    """It says why an input gives no records."""
    notices: list[tuple[str, str]] = []
    reads_packs: bool = False
    """The input was named on the command line, so its records may name the files of their packs."""


class StoredPack(Struct):
    reference: str
    files: list[tuple[str, str]]
    """These are the name and the text of each file that is not shipped, the pack's own last."""


class Signature(Struct):
    who: str
    at: str
    report: int
    """Its quotes were checked against this report. It is 0 if it had no quotes, or no report."""
    digest: str
    """It names what the record said then. The signature holds only while the record says the same."""


class Marks(Struct):
    """It holds all that people have said of one thing. A dictionary goes by question, domain or place."""

    gone: str = ""
    # An input, or a pack.
    map: dict[str, Any] | None = None
    assessor: str = ""
    by_model: bool | None = None
    pack: StoredPack | None = None
    # An input or a record.
    rules: str = ""
    # A record.
    value: dict[str, str] = {}
    aside: dict[str, tuple[str | None]] = {}
    """A question that fell away keeps the mark that it had, for when it is asked again."""
    reason: dict[str, str] = {}
    override: dict[str, str] = {}
    evidence: dict[str, Evidence] = {}
    confirmed: dict[str, str] = {}
    """It gives the value, of a model's, that a person confirmed."""
    rejected: dict[str, str] = {}
    """It gives the value that a repair proposed, and a person turned down."""
    detail: dict[str, str] = {}
    written: dict[str, Any] | None = None
    dismissed: list[str] = []
    """A person has said that these unread parts do not belong to the record."""
    report: int | None = None
    """It is 0 where a person has said that the record has no report."""
    consensus: int | None = None
    """This consensus was begun from the record."""
    signed: Signature | None = None


class Thing(NamedTuple):
    number: int
    kind: str
    name: str
    """It is a file's name, or the place of a record in its file."""
    body: str
    input: int
    """It is 0 for all but a record that was read from a file."""
    position: int
    is_present: bool
    marks: Marks


def encoded(value: Any) -> str:
    """The standard library's encoder takes any text that Python can hold, even half a character."""
    return json.dumps(value, default=_plain, skipkeys=True)


def _plain(value: Any) -> Any:
    if isinstance(value, StoredValue):
        return msgspec.structs.astuple(value)
    if isinstance(value, Struct):
        return msgspec.structs.asdict(value)
    return str(value)


def decoded(text: str, kind: type[T]) -> T:
    try:
        return msgspec.convert(json.loads(text), kind)
    except (ValueError, TypeError, RecursionError, msgspec.ValidationError) as error:
        raise InputError(f"the review is damaged ({error}).") from None


def is_review(head: bytes) -> bool:
    return head.startswith(b"SQLite format 3\0") and head[68:72] == APPLICATION


def require_readable(head: bytes) -> None:
    """The header is enough to refuse a file, so SQLite never touches one that is not ours."""
    if not is_review(head):
        raise InputError("it is not a rulebound review.")
    if (version := int.from_bytes(head[60:64])) > VERSION:
        raise InputError(
            f"it is a review of format {version}, from a later release. This one reads up to {VERSION}."
        )


def number_in(text: str | None) -> int:
    """Reads the number of a thing, a step or a page from a request. Any other text gives 0, which none has."""
    return int(text) if text and text.isascii() and text.isdecimal() and len(text) < 10 else 0
