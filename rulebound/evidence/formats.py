"""A source is opened, its format is told by its content, and it is handed to the parser for that format."""

import os
import re
from functools import cache, lru_cache
from typing import BinaryIO

from rulebound.errors import InputError
from rulebound.evidence import markup, pages
from rulebound.evidence.document import Source
from rulebound.files.opening import unpacked
from rulebound.files.text import decode, preview

MAX_BYTES = 100 << 20
_HEAD = 1 << 17
_HTML = re.compile(r"<(?:!doctype html|html|h[1-3]|div)\b|^<(?:p|body)\b", re.IGNORECASE)
_BINARY = "it is not a PDF, XML, HTML or text file."


def read_source(path: str) -> Source:
    try:
        status = os.stat(path)
        found = _read(path, status.st_mtime_ns, status.st_size)
    except OSError as error:
        found = f"{error.strerror}."
    if isinstance(found, str):
        raise InputError(f"{path}: {found}")
    return found


@lru_cache(maxsize=64)
def _read(path: str, changed: int, size: int) -> Source | str:
    """Returns the source, or why there is none, so that even a damaged file is opened only once."""
    with open(path, "rb") as file:
        try:
            return source_in(file, path)
        except InputError as error:
            return str(error)


def source_in(stream: BinaryIO, name: str) -> Source:
    with unpacked(stream) as content:
        data = content.read(MAX_BYTES + 1)
    if len(data) > MAX_BYTES:
        raise InputError(f"it is larger than {MAX_BYTES >> 20} MiB.")
    return parse_source(data, name)


@lru_cache(maxsize=8)
def source_from_text(text: str) -> Source:
    return parse_source(text.encode(errors="replace"), "the source")


def parse_source(data: bytes, name: str) -> Source:
    if b"%PDF-" in data[:1024] or name.lower().endswith(".pdf"):
        return Source(name, pages.read_pdf(data))
    start = preview(data[:_HEAD])[:2000]
    if "\0" in start:
        raise InputError(_BINARY)
    is_html = start.startswith("<") and _HTML.search(start)
    if not is_html and re.match(r"<[?!\w]", start):
        # XML declares its own encoding, which its parser obeys.
        source = Source(name, markup.read_xml(data.lstrip()))
        source.as_released = cache(lambda: Source(name, markup.read_xml(data.lstrip(), as_released=True)))
    else:
        decoded = decode(data)
        if "\0" in decoded.text:
            raise InputError(_BINARY)
        blocks = markup.read_html(decoded.text) if is_html else pages.read_text(decoded.text)
        source = Source(name, blocks, decoded.notice)
    if not source.text:
        raise InputError("it holds no text.")
    return source
