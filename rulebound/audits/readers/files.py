"""Files and folders to records. What a file is, is told by its content."""

import codecs
import os
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import nullcontext
from typing import BinaryIO, NamedTuple

from rulebound.audits.readers.catalogue import Catalogue
from rulebound.audits.readers.json_lines import is_json_lines, read_blocks
from rulebound.audits.readers.reply import OBJECT, read_document, read_reply
from rulebound.audits.records import Item, Lines, Notice, Record, Unreadable
from rulebound.errors import InputError
from rulebound.rules.tree import ASSESSMENT

MAX_DOCUMENT = 256 << 20
_HEAD = 1 << 17
_SUFFIXES = (
    ".json",
    ".jsonl",
    ".ndjson",
    ".csv",
    ".tsv",
    ".tab",
    ".txt",
    ".md",
    ".xlsx",
    ".xlsm",
    ".xls",
    ".ods",
)
_SIGNATURES = {
    b"%PDF": "it is a PDF, not a set of assessments.",
    b"\xd0\xcf\x11\xe0": "it is an old .xls workbook, or one with a password. Save it as .xlsx, without one.",
    b"\x1f\x8b": "it is compressed. Unpack it first.",
}
_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}


class Input(NamedTuple):
    path: str
    named: bool
    """Given by itself, as against found in a folder."""


class Inputs:
    """The files of one run. A file that gives nothing is counted as unreadable, and noted in `failures`."""

    def __init__(self, paths: Iterable[str | os.PathLike[str]]) -> None:
        self.files: list[Input] = []
        self.notices: list[Notice] = []
        self.failures: list[str] = []
        self.advance: Callable[[int], object] = lambda _: None
        for path in [os.fspath(each) for each in paths]:
            if os.path.isdir(path):
                self._add_folder(path)
            elif path == "-" or os.path.exists(path):
                self.files.append(Input(path, True))
            else:
                raise InputError(f"{shown(path)}: there is no such file.")

    def _add_folder(self, folder: str) -> None:
        found, passed = [], []

        def refuse(error: OSError) -> None:
            raise InputError(f"{shown(error.filename)}: {error.strerror}.")

        for root, folders, names in os.walk(folder, onerror=refuse):
            passed += [name for name in folders if os.path.islink(os.path.join(root, name))]
            folders[:] = sorted(name for name in folders if not name.startswith("."))
            for name in sorted(name for name in names if not name.startswith((".", "~$"))):
                if name.lower().endswith(_SUFFIXES):
                    found.append(Input(os.path.join(root, name), False))
                else:
                    passed.append(name)
        if not found:
            raise InputError(f"{shown(folder)}: the folder holds no JSON, table, workbook or text file.")
        self.files += found
        if passed:
            more = f" and {len(passed) - 10} more" if passed[10:] else ""
            self.notices.append(Notice(shown(folder), f"Not read: {shown(', '.join(passed[:10]))}{more}."))

    def size(self) -> int | None:
        paths = [each.path for each in self.files]
        return sum(map(os.path.getsize, paths)) if all(map(os.path.isfile, paths)) else None

    def read(self, catalogue: Catalogue) -> Iterator[Item | Lines]:
        yield from self.notices
        for path, named in self.files:
            name = "<stdin>" if path == "-" else shown(path)
            try:
                with nullcontext(sys.stdin.buffer) if path == "-" else open(path, "rb") as stream:
                    for item in read_stream(stream, name, catalogue, self.advance):
                        if isinstance(item, Record | Unreadable):
                            item.file = name
                        yield item
            except (InputError, OSError) as error:
                cause = f"{error.strerror}." if isinstance(error, OSError) else str(error)
                if len(self.files) == 1:
                    raise InputError(f"{name}: {cause}") from None
                self.failures += [f"{name}: {cause}"] if named else []
                yield Unreadable(name, cause, file=name)


def shown(path: str) -> str:
    return os.fsencode(path).decode(errors="replace")


def read_stream(
    stream: BinaryIO, name: str, catalogue: Catalogue, advance: Callable[[int], object] = lambda _: None
) -> Iterator[Item | Lines]:
    def raw(size: int) -> bytes:
        data = stream.read(size)
        advance(len(data))
        return data

    head = raw(_HEAD)
    if head.startswith(b"PK\x03\x04"):
        _require_assessments(catalogue)
        from rulebound.audits.readers.tables import read_sheets
        from rulebound.audits.readers.workbook import read_workbook

        yield from read_sheets(read_workbook(_whole(head, raw), name), name, catalogue)
        return
    for signature, cause in _SIGNATURES.items():
        if head.startswith(signature):
            raise InputError(cause)
    head, read = _as_utf8(head, raw)
    if not head.strip():
        head = _whole(head, read)
    if not head.strip():
        raise InputError("the file is empty.")
    if is_json_lines(head, name.lower().endswith((".jsonl", ".ndjson"))) or _is_one_long_line(head, name):
        yield from read_blocks(head, read, name)
    elif b"\0" in head or sum(byte < 9 or 13 < byte < 26 for byte in head[:1024]) > 8:
        raise InputError("it is a binary file, not JSON, a table or a workbook.")
    else:
        yield from _read_text(_whole(head, read), name, catalogue)


def _require_assessments(catalogue: Catalogue) -> None:
    if (kind := catalogue.named(catalogue.default).pack.kind) != ASSESSMENT:
        raise InputError(f"it holds no {kind} in JSON. Tables and workbooks are read for assessments only.")


def _is_one_long_line(head: bytes, name: str) -> bool:
    return (
        len(head) >= _HEAD - 3
        and b"\n" not in head
        and head.startswith(b"{")
        and not name.lower().endswith(".json")
    )


def _whole(head: bytes, read: Callable[[int], bytes]) -> bytes:
    blocks, size = [head], len(head)
    while block := read(1 << 22):
        blocks.append(block)
        if (size := size + len(block)) > MAX_DOCUMENT:
            raise InputError(
                f"it is larger than {MAX_DOCUMENT >> 20} MiB. Only JSON Lines may be of any size."
            )
    return b"".join(blocks)


def _as_utf8(head: bytes, read: Callable[[int], bytes]) -> tuple[bytes, Callable[[int], bytes]]:
    """Turns UTF-16 and UTF-32 into UTF-8 on the way in, and drops a byte order mark."""
    encoding = next((encoding for mark, encoding in _MARKS.items() if head.startswith(mark)), None)
    sample = head[:256]
    for guess, zeros, letters in (
        ("utf-16-le", sample[1::2], sample[::2]),
        ("utf-16-be", sample[::2], sample[1::2]),
    ):
        if not encoding and zeros.count(0) > 0.8 * len(zeros) > 0 and all(byte >= 9 for byte in letters):
            encoding = guess
    if not encoding:
        return head.removeprefix(codecs.BOM_UTF8), read
    decoder = codecs.getincrementaldecoder(encoding)(errors="replace")
    return decoder.decode(head).encode(), lambda size: decoder.decode(read(size)).encode()


def _read_text(data: bytes, name: str, catalogue: Catalogue) -> Iterator[Item]:
    try:
        text = data.decode()
    except UnicodeDecodeError:
        text = data.decode("cp1252", errors="replace")
        yield Notice(name, "The file is not UTF-8, and was read as Windows-1252. Names may be garbled.")
    document = read_document(text, name, catalogue)
    if document is not None:
        items = list(document)
        if not items:
            raise InputError("it is a list with no record in it.")
        yield from items
        return
    reply = list(read_reply(text, name, None, catalogue))
    if any(isinstance(item, Record) for item in reply) or text.lstrip().startswith(("{", "<think")):
        yield from reply
        return
    _require_assessments(catalogue)
    from rulebound.audits.readers.tables import NO_TABLE, read_text_table

    holds_json = OBJECT.search(text)
    table = (
        None
        if holds_json and _stands_alone(text, holds_json.start())
        else read_text_table(text, name, catalogue)
    )
    if table is None and not holds_json:
        raise InputError(f"it holds no JSON, and {NO_TABLE}")
    if table is not None and all(isinstance(item, Notice) for item in table):
        raise InputError("the table has a header, but no assessment.")
    yield from reply if table is None else table


def _stands_alone(text: str, offset: int) -> bool:
    """JSON that starts a line, or spans several, is a reply's. Any other may sit in a table's cell."""
    return (
        not text[text.rfind("\n", 0, offset) + 1 : offset].strip() or text[offset + 1 : offset + 2] in "\r\n"
    )
