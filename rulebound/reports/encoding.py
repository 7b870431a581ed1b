"""Lines of text, and JSON, become the bytes that are written."""

import json
from collections.abc import Iterable, Iterator
from typing import Any

import msgspec


def lines(texts: Iterable[str]) -> Iterator[bytes]:
    return (f"{text}\n".encode(errors="replace") for text in texts)


def json_lines(values: Iterable[Any]) -> Iterable[bytes]:
    return (msgspec.json.encode(each) + b"\n" for each in values)


def document(value: Any) -> Iterable[bytes]:
    return lines([json.dumps(value, indent=2, ensure_ascii=False)])
