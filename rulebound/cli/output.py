"""A command's results go to standard output, or to a file."""

import os
import sys
from collections.abc import Iterable

from rulebound.errors import RuleboundError
from rulebound.reports.encoding import document as document
from rulebound.reports.encoding import json_lines as json_lines
from rulebound.reports.encoding import lines as lines
from rulebound.storage import whole

_DOCUMENTS = {".xlsx": "a workbook", ".docx": "a Word document", ".pdf": "a PDF"}


def write(
    chunks: Iterable[bytes], path: str | None = None, inputs: Iterable[str] = (), kind: str = ""
) -> None:
    """Writes to standard output, or to a file that appears whole or not at all, and is never an input."""
    if path is None or path == "-":
        sys.stdout.buffer.writelines(chunks)
        sys.stdout.buffer.flush()
        return
    check_target(path, inputs, kind)
    if os.path.exists(path) and not os.path.isfile(path):
        with open(path, "wb") as device:
            device.writelines(chunks)
        return
    try:
        with whole(os.path.realpath(path)) as partial, open(partial, "xb") as file:
            file.writelines(chunks)
    except OSError as error:
        raise RuleboundError(f"{path} cannot be written: {error.strerror}.") from None


def aside(chunks: Iterable[bytes]) -> None:
    """Writes to standard error."""
    sys.stderr.write(b"".join(chunks).decode())


def suffix_of(path: str | None) -> str:
    return os.path.splitext(path or "")[1].lower()


def check_target(path: str, inputs: Iterable[str], kind: str = "") -> None:
    """`kind` is the suffix of the document that will be written, if it is one."""
    if suffix_of(path) in _DOCUMENTS.keys() - {kind}:
        raise RuleboundError(
            f"{path} is the name of {_DOCUMENTS[suffix_of(path)]}, which this output is not. Choose another."
        )
    if os.path.isdir(path):
        raise RuleboundError(f"{path} is a folder. Name a file to write.")
    if not os.path.isdir(os.path.dirname(path) or "."):
        raise RuleboundError(f"{path} cannot be written: its folder does not exist.")
    if os.path.isfile(path) and any(_is_same(path, each) for each in inputs):
        raise RuleboundError(f"{path} is an input, and is not overwritten. Choose another name.")


def require_new_workbook(path: str) -> None:
    """People fill in a form or a meeting sheet, so one that exists may hold their work."""
    if suffix_of(path) != ".xlsx":
        raise RuleboundError(f"{path}: this is a workbook, so give it a name that ends in .xlsx.")
    if os.path.isfile(path):
        raise RuleboundError(
            f"{path} exists, and may have been filled in. Choose another name, or delete it."
        )


def _is_same(path: str, other: str) -> bool:
    try:
        return os.path.samestat(os.stat(path), os.fstat(0) if other == "-" else os.stat(other))
    except OSError:
        return False
