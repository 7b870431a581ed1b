"""The format of an input is told by its content, and the input is handed to the reader for that format."""

from collections.abc import Iterator
from itertools import chain, islice
from typing import TYPE_CHECKING, BinaryIO

from rulebound.errors import InputError
from rulebound.files.opening import GZIP, Read, narrowed
from rulebound.files.text import decode
from rulebound.readers.catalogue import Catalogue
from rulebound.readers.json_lines import is_json_lines, read_blocks
from rulebound.records import Notice, Streamed
from rulebound.review.format import is_review

if TYPE_CHECKING:
    from rulebound.readers.ledger import Found

MAX_DOCUMENT = 256 << 20
HEAD = 1 << 17
"""A format is told by this many first bytes."""
PARQUET, _ZIP, _OFFICE = b"PAR1", b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_REVMAN = b"<COCHRANE_REVIEW"
_AS_CSV = "which is not read. Save its table as CSV or .xlsx."
_REFUSED = {
    b"%PDF": "it is a PDF, not a set of assessments.",
    GZIP: "it is compressed. Unpack it first.",
    b"{\\rtf": "it is an RTF document, which is not read. Save it as .docx.",
    b"$FL2": f"it is an SPSS file, {_AS_CSV}",
    b"$FL3": f"it is an SPSS file, {_AS_CSV}",
    b"<stata_dta>": f"it is a Stata file, {_AS_CSV}",
    b"\0" * 12 + b"\xc2\xea\x81\x60": f"it is a SAS file, {_AS_CSV}",
    b"RDX2\n": f"it is an R data file, {_AS_CSV}",
    b"RDX3\n": f"it is an R data file, {_AS_CSV}",
    b"X\n\0\0\0": f"it is an R data file, {_AS_CSV}",
    b"SQLite format 3": "it is an SQLite database, but no rulebound review. Save its table as CSV or .xlsx.",
    b"\0\1\0\0Standard ": f"it is an Access database, {_AS_CSV}",
    b"ARROW1": "it is an Arrow file, which is not read. Save it as Parquet or JSON Lines.",
    b"\x89PNG": "it is a PNG image, not a set of assessments.",
    b"\xff\xd8\xff": "it is a JPEG image, not a set of assessments.",
    b"7z\xbc\xaf": "it is a 7-Zip archive. Unpack it first.",
    b"Rar!\x1a": "it is a RAR archive. Unpack it first.",
    b"\xfd7zXZ": "it is compressed with xz. Unpack it first.",
    b"BZh91AY": "it is compressed with bzip2. Unpack it first.",
    b"\x28\xb5\x2f\xfd": "it is compressed with Zstandard. Unpack it first.",
}
_IN_OFFICE_FILE = {
    "EncryptedPackage": "it has a password. Save it without one.",
    "WordDocument": "it is an old Word document (.doc), which is not read. Save it as .docx.",
}


def read_stream(stream: BinaryIO, name: str, catalogue: Catalogue) -> Iterator[Streamed]:
    """Reads a stream that is not compressed. The name is shown in messages, and settles a close call."""
    raw = stream.read
    head = raw(HEAD)
    if is_review(head):
        from rulebound.readers.reviews.reader import read_review
        from rulebound.review.file import ReviewFile

        yield from read_review(ReviewFile.of_bytes(_whole(head, raw)), catalogue)
        return
    if cause := _refusal(head):
        raise InputError(cause)
    if head.startswith((_ZIP, _OFFICE)) or _is_revman(head):
        from rulebound.readers.reading import finished

        yield from finished(_found_in_container(_whole(head, raw), name, catalogue), catalogue)
        return
    head, read = narrowed(head, raw)
    if not head.strip():
        head = _whole(head, read)
    if not head.strip():
        raise InputError("the file is empty.")
    if holds_lines(head, name):
        yield from read_blocks(head, read, name)
    elif _is_binary(head):
        raise InputError("it is a binary file, not JSON, a table or a workbook.")
    else:
        notices: dict[Notice, None] = {}
        for item in _read_text(_stretches(head, read, name, notices), name, catalogue):
            if notices:
                yield notices.popitem()[0]
            yield item


def _found_in_container(data: bytes, name: str, catalogue: Catalogue) -> Iterator["Found"]:
    from rulebound.readers.archives import found_in_archive
    from rulebound.readers.documents import revman
    from rulebound.readers.documents.workbook import read_workbook
    from rulebound.readers.tables.duplicates import Duplicates
    from rulebound.readers.tables.find import find_table
    from rulebound.readers.tables.sheets import read_sheets, read_table, require_assessments
    from rulebound.readers.tables.wide import WideTable

    if data.startswith(_ZIP):
        return found_in_archive(data, name, catalogue)
    require_assessments(catalogue)
    if not data.startswith(_OFFICE):
        grid = revman.revman_grid(data, name)
        table = find_table(grid, catalogue)
        if table is None:
            # A review may have kept a single item, and RevMan's own items are those of one instrument.
            catalogue = catalogue if catalogue.is_forced else catalogue.fixed(catalogue.named(revman.PACK))
            table = WideTable(grid, 0, catalogue.default, catalogue)
        return read_table(table, Duplicates(name))
    for stream, cause in _IN_OFFICE_FILE.items():
        if stream.encode("utf-16-le") in data and "Workbook".encode("utf-16-le") not in data:
            raise InputError(cause)
    return read_sheets(read_workbook(data, name), name, catalogue)


def _is_revman(head: bytes) -> bool:
    return head.lstrip(b"\xef\xbb\xbf \r\n").startswith(b"<") and _REVMAN in head[:4096]


def _refusal(head: bytes) -> str | None:
    return next((cause for signature, cause in _REFUSED.items() if head.startswith(signature)), None)


def _is_binary(head: bytes) -> bool:
    controls = sum(byte < 9 or 13 < byte < 26 for byte in head[:1024])
    return b"\0" in head or controls > 8


def holds_lines(head: bytes, name: str) -> bool:
    """Tells whether a file that starts like this is to be read as JSON Lines."""
    if head.startswith((_ZIP, _OFFICE)) or _refusal(head):
        return False
    name = name.lower().removesuffix(".gz")
    return is_json_lines(head, name.endswith((".jsonl", ".ndjson"))) or _is_one_long_line(head, name)


def _is_one_long_line(head: bytes, name: str) -> bool:
    return (
        len(head) >= HEAD - 3
        and b"\n" not in head
        and head.startswith(b"{")
        and not name.lower().endswith(".json")
    )


def _require_room(size: int) -> None:
    if size > MAX_DOCUMENT:
        raise InputError(
            f"it is larger than {MAX_DOCUMENT >> 20} MiB. Only JSON Lines and CSV may be of any size."
        )


def _whole(head: bytes, read: Read) -> bytes:
    blocks, size = [head], len(head)
    while block := read(1 << 22):
        blocks.append(block)
        _require_room(size := size + len(block))
    return b"".join(blocks)


def _stretches(head: bytes, read: Read, name: str, notices: dict[Notice, None]) -> Iterator[str]:
    """Yields the text in stretches that end with a line."""
    from rulebound.readers.documents.delimited import STRETCH

    pieces, size, is_last = [head], len(head), False
    while not is_last:
        block = read(STRETCH)
        is_last = not block
        end = (block.rfind(b"\n") + 1 or block.rfind(b"\r", 0, -1) + 1) if len(block) == STRETCH else 0
        pieces.append(block[:end] if end else block)
        _require_room(size := size + len(block))
        if end or is_last:
            text, notice = decode(b"".join(pieces))
            if notice:
                notices[Notice(name, notice)] = None
            pieces, size = [block[end:]], 0
            yield text


def _read_text(stretches: Iterator[str], name: str, catalogue: Catalogue) -> Iterator[Streamed]:
    from rulebound.readers.json_documents import read_document
    from rulebound.readers.ledger import holds_nothing
    from rulebound.readers.reading import finished
    from rulebound.readers.tables.sheets import NO_TABLE, require_assessments
    from rulebound.readers.text import found_in_table, found_in_text, looks_like_a_reply

    head = list(islice(stretches, 2))
    is_streamed = (
        len(head) > 1 and not head[0].lstrip().startswith(("{", "[")) and not looks_like_a_reply(head[0])
    )
    if is_streamed and (table := found_in_table(chain(head, stretches), name, "", catalogue)):
        yield from finished(table, catalogue)
        return
    size = sum(map(len, head))
    for each in stretches:
        head.append(each)
        _require_room(size := size + len(each))
    text = "".join(head)
    head.clear()
    if document := read_document(text, name, catalogue):
        yield from document
        return
    found = found_in_text(text, name, None, catalogue, was_no_table=is_streamed)
    if holds_nothing(found) and "{" not in text:
        require_assessments(catalogue)
        raise InputError(f"it holds no JSON, and {NO_TABLE}")
    yield from finished(found, catalogue)
