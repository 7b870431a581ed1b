"""Reference files (ontologies, corpora, data sets) as lines, JSON or table rows. A fault names its line."""

import codecs
import csv
import gzip
import io
import json
import re
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import chain, islice
from typing import IO, Any

from rulebound.errors import InputError

Advance = Callable[[int], object]
Row = dict[str, str]
_HEADER_WITHIN = 20


def ignore(_: int) -> None:
    """An `Advance` for work that shows no progress."""


class _Counted(io.FileIO):
    advance: Advance

    def readinto(self, buffer: Any) -> int | None:
        size = super().readinto(buffer)
        self.advance(size or 0)
        return size


@contextmanager
def opened(path: str, advance: Advance = ignore) -> Iterator[IO[bytes]]:
    """The file's bytes, unpacked if it is gzipped."""
    try:
        raw = _Counted(path)
        raw.advance = advance
        with io.BufferedReader(raw, 1 << 18) as file:
            unpacked: Any = gzip.GzipFile(fileobj=file) if file.peek(2).startswith(b"\x1f\x8b") else file
            yield unpacked
    except (EOFError, zlib.error, gzip.BadGzipFile):
        raise InputError(f"{path}: the compressed file is damaged or cut off.") from None
    except FileNotFoundError:
        raise InputError(f"{path}: there is no such file.") from None
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}.") from None


def encoding_of(head: bytes) -> str:
    return "utf-16" if head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) else "utf-8-sig"


def lines(path: str, advance: Advance = ignore) -> Iterator[tuple[int, str]]:
    """Each line with its number, from 1."""
    with opened(path, advance) as file:
        encoding = encoding_of(file.peek(2))  # type: ignore[attr-defined]
        text = io.TextIOWrapper(file, encoding, "replace" if encoding == "utf-16" else "surrogateescape")
        for number, line in enumerate(text, 1):
            if "\0" in line or (not line.isascii() and re.search("[\udc80-\udcff]", line)):
                raise InputError(f"{path}:{number}: this is not UTF-8 text. Save the file as UTF-8.")
            yield number, line


def first_text(path: str, size: int = 4000) -> str:
    """How the file starts, to tell its format by."""
    with opened(path) as file:
        head = file.read(size)
    return head.decode(encoding_of(head), "replace").lstrip()


def json_values(path: str, wrapper: str = "") -> Iterator[tuple[str, Any]]:
    """With its place: each line of JSON Lines, or each element of a list, which may stand under `wrapper`.

    A broken line comes as an InputError, so that it can cost itself alone.
    """
    numbered = [(number, line) for number, line in lines(path) if line.strip()]
    text = "".join(line for _, line in numbered)
    try:
        whole = _decoded(text)
    except json.JSONDecodeError as error:
        starts = [line.lstrip()[0] == "{" and line.rstrip()[-1] == "}" for _, line in numbered]
        if len(numbered) < 2 or numbered[0][1].strip() in "[{" or sum(starts) * 2 < len(starts):
            line = numbered[min(error.lineno, len(numbered)) - 1][0] if numbered else 1
            raise InputError(f"{path}:{line}: it is not valid JSON ({error.msg}).") from None
        for number, each in numbered:
            try:
                yield f"{path}:{number}", _decoded(each)
            except json.JSONDecodeError as fault:
                yield f"{path}:{number}", InputError(f"{path}:{number}: it is not valid JSON ({fault.msg}).")
        return
    whole = whole[wrapper] if isinstance(whole, dict) and isinstance(whole.get(wrapper), list) else whole
    if isinstance(whole, list):
        yield from ((f"{path}#[{index}]", each) for index, each in enumerate(whole))
    else:
        yield f"{path}:{numbered[0][0]}", whole


def _decoded(text: str) -> Any:
    try:
        value = json.loads(text, strict=False, parse_constant=lambda _: None)
        if re.search(r"\\u[dD][89a-fA-F]", text):
            value = json.loads(json.dumps(value, ensure_ascii=False).encode(errors="replace"))
    except json.JSONDecodeError:
        raise
    except (RecursionError, ValueError):
        raise json.JSONDecodeError("It nests too deeply, or holds too long a number", text, 0) from None
    return value


def column_name(cell: str) -> str:
    return "_".join(re.findall(r"[^\W_]+", cell.casefold()))


def table(
    path: str, is_header: Callable[[list[str]], object], advance: Advance = ignore
) -> tuple[list[str], Iterator[tuple[int, Row]]] | None:
    """A table's column names and its numbered rows. None if no early line is such a header."""
    numbered = lines(path, advance)
    head = list(islice(numbered, _HEADER_WITHIN))
    for index, (number, line) in enumerate(head):
        for delimiter in "\t,;|":
            header = [column_name(cell) for cell in line.split(delimiter)]
            if is_header(header):
                rest = (text for _, text in chain(head[index + 1 :], numbered))
                return header, _rows(path, rest, number, header, delimiter)
    return None


def _rows(
    path: str, texts: Iterator[str], start: int, header: list[str], delimiter: str
) -> Iterator[tuple[int, Row]]:
    reader = csv.reader(texts, delimiter=delimiter, strict=True, skipinitialspace=delimiter != "\t")
    number = start + 1
    try:
        for cells in reader:
            if any(cell.strip() for cell in cells[len(header) :]):
                raise InputError(
                    f"{path}:{number}: the row has {len(cells)} cells, and the header {len(header)}."
                )
            if any(cells := [cell.strip() for cell in cells]):
                yield number, dict(zip(header, cells, strict=False))
            number = start + reader.line_num + 1
    except csv.Error as error:
        raise InputError(
            f"{path}:{number}: the row cannot be read ({error}). Check its quotation marks."
        ) from None


def first_of(row: dict[str, Any], names: tuple[str, ...]) -> Any:
    """The value in the first of these columns that has one, else an empty string."""
    return next((row[name] for name in names if row.get(name) not in (None, "")), "")
