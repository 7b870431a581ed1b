"""The paths that a user gives are listed as files, and each file is opened and read."""

import os
import re
from collections.abc import Iterable, Iterator
from typing import BinaryIO, NamedTuple

from rulebound.errors import InputError
from rulebound.extras import MissingExtra
from rulebound.files.opening import Advance, ignore, unpacked
from rulebound.readers import locations
from rulebound.readers.catalogue import Catalogue
from rulebound.readers.formats import HEAD, PARQUET, read_stream
from rulebound.records import Batch, Notice, Record, Streamed, Unreadable
from rulebound.review.format import is_review

_SUFFIX = re.compile(
    r"\.(?:(?:jsonl?|ndjson|[ct]sv|tab|txt|md|ya?ml|html?)(?:\.gz)?|xls[xmb]?|ods|docx|rm5|eval|parquet)$",
    re.IGNORECASE,
)


class Input(NamedTuple):
    path: str
    named: bool
    """The user gave this file by itself, as against a folder that holds it."""
    name: str
    """Messages show the file by this name."""


def _input(path: str, named: bool) -> Input:
    return Input(path, named, "<stdin>" if path == "-" else shown(path))


class Inputs:
    """These are the files of one run. One that gives nothing is unreadable, and is noted in `failures`."""

    def __init__(self, paths: Iterable[str | os.PathLike[str]], remote: bool = True) -> None:
        self.files: list[Input] = []
        self.notices: list[Notice] = []
        self.failures: list[str] = []
        self.advance: Advance = ignore
        for path in [os.fspath(each) for each in paths]:
            if remote and locations.is_url(path):
                found, is_folder = locations.listed(path)
                if is_folder:
                    self._add_found(path, found, [])
                else:
                    self.files += [_input(each, True) for each in found]
            elif os.path.isdir(path):
                self._add_folder(path)
            elif path == "-" or os.path.exists(path):
                self.files.append(_input(path, True))
            else:
                raise InputError(f"{shown(path)}: there is no such file.")

    def _add_folder(self, folder: str) -> None:
        found, links = [], []

        def refuse(error: OSError) -> None:
            raise InputError(f"{shown(error.filename)}: {error.strerror}.")

        for root, folders, names in os.walk(folder, onerror=refuse):
            links += [name for name in folders if os.path.islink(os.path.join(root, name))]
            folders[:] = sorted(name for name in folders if not name.startswith("."))
            found += [os.path.join(root, name) for name in sorted(names)]
        self._add_found(folder, found, links)

    def _add_found(self, folder: str, paths: list[str], passed: list[str]) -> None:
        names = {path: locations.base_name(path) for path in paths}
        visible = [path for path in paths if not names[path].startswith((".", "~$"))]
        found = [_input(path, False) for path in visible if _SUFFIX.search(names[path])]
        passed = passed + [names[path] for path in visible if not _SUFFIX.search(names[path])]
        if not found:
            raise InputError(f"{shown(folder)}: the folder holds no JSON, table, workbook or text file.")
        self.files += found
        if passed:
            more = f" and {len(passed) - 10} more" if len(passed) > 10 else ""
            self.notices.append(Notice(shown(folder), f"Not read: {shown(', '.join(passed[:10]))}{more}."))

    def size(self) -> int | None:
        sizes = [locations.size(each.path) for each in self.files]
        return None if None in sizes else sum(filter(None, sizes))

    def read(self, catalogue: Catalogue) -> Iterator[Streamed]:
        yield from self.notices
        for each in self.files:
            yield from self.guarded(each, len(self.files) == 1, read_file(each, catalogue, self.advance))

    def guarded(self, given: Input, is_alone: bool, items: Iterator[Streamed]) -> Iterator[Streamed]:
        """Passes on a file's items. A fault in the file costs that file, and ends a run that has no other."""
        try:
            for item in items:
                if isinstance(item, Record | Unreadable | Batch):
                    item.file = given.name
                yield item
        except (InputError, MissingExtra, OSError) as error:
            cause = f"{error.strerror or error}." if isinstance(error, OSError) else str(error)
            if is_alone:
                raise InputError(f"{given.name}: {cause}") from None
            if given.named:
                self.failures.append(f"{given.name}: {cause}")
            yield Unreadable(given.name, cause, file=given.name)


def read_file(given: Input, catalogue: Catalogue, advance: Advance = ignore) -> Iterator[Streamed]:
    with locations.opened(given.path) as stream:
        yield from read_opened(stream, given.name, catalogue, advance, given.path)


def read_opened(
    stream: BinaryIO, name: str, catalogue: Catalogue, advance: Advance = ignore, path: str = ""
) -> Iterator[Streamed]:
    head = stream.read(HEAD)
    if head.startswith(PARQUET):
        from rulebound.readers.parquet import read_parquet

        advance(len(head))
        yield from read_parquet(stream, name)
    elif is_review(head) and os.path.isfile(path):
        # It may be open in a workspace, so SQLite must read it in its place.
        from rulebound.readers.reviews.reader import read_review
        from rulebound.review.file import ReviewFile

        yield from read_review(ReviewFile.open(path), catalogue)
    else:
        with unpacked(stream, advance, head) as content:
            yield from read_stream(content, name, catalogue)


def shown(path: str) -> str:
    """Makes a path safe to print, even if the file system holds a name that is not UTF-8."""
    return os.fsencode(path).decode(errors="replace")
