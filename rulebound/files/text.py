"""Bytes become text here, so that a file reads the same by whichever route it comes."""

import codecs
import json
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import lru_cache
from typing import NamedTuple

from rulebound.errors import InputError

NOT_UTF8 = "The file is not UTF-8, and was read as Windows-1252. Names may be garbled."
NOT_TEXT = "it is not text in UTF-8, UTF-16 or Windows-1252. Save it as UTF-8."

_WIDE = ("utf-16", "utf-16-le", "utf-16-be", "utf-32")
_BINARY_WITHIN = 8000
"""A zero among this many first characters marks a binary file, as it does for git."""
_gathered = ContextVar[dict[str, None] | None]("notices", default=None)


class Decoded(NamedTuple):
    text: str
    notice: str = ""
    """This is empty, unless the user should be told how the bytes were read."""


def decode(data: bytes) -> Decoded:
    """Returns the text without its byte order mark. Raises InputError if the bytes are not text."""
    from charset_normalizer import from_bytes

    # With no sample to look at, the library cannot find a text too odd to be true. It takes the Unicode
    # encoding if all the bytes are valid in it.
    match = from_bytes(
        data.removeprefix(codecs.BOM_UTF8),
        cp_isolation=[wide_encoding(data) or "utf-8", "cp1252"],
        steps=1,
        chunk_size=0,
        preemptive_behaviour=False,
    ).best()
    if match is None or "\0" in str(match)[:_BINARY_WITHIN]:
        raise InputError(NOT_TEXT)
    return Decoded(str(match), NOT_UTF8 if match.encoding == "cp1252" else "")


def log_notice(where: str, notice: str) -> None:
    """Gives a notice once, where there is no report to hold it. The log is standard error unless a program says otherwise."""
    if (gathered := _gathered.get()) is None:
        log_once(where, notice)
    else:
        gathered[f"{where}: {notice}"] = None


@contextmanager
def gathering_notices() -> Iterator[dict[str, None]]:
    """In this block the notices are kept for the caller to show, and are not logged."""
    gathered: dict[str, None] = {}
    token = _gathered.set(gathered)
    try:
        yield gathered
    finally:
        _gathered.reset(token)


@lru_cache(maxsize=256)
def log_once(where: str, notice: str) -> None:
    import logging

    logging.getLogger("rulebound").warning("%s: %s", where, notice)


def wide_encoding(start: bytes) -> str | None:
    """Names the UTF-16 or UTF-32 that a stream starts in. Any other can be split into lines as it is."""
    encoding = json.detect_encoding(start)
    # Binary files often start with a zero and a control character, which looks like UTF-16.
    return encoding if encoding in _WIDE and max(start[:4]) >= ord("\t") else None


def preview(start: bytes) -> str:
    """Shows the start of a file well enough to tell its format. Characters beyond ASCII may be lost."""
    return start.decode(wide_encoding(start) or "utf-8-sig", "replace").lstrip()
