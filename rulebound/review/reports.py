"""A review keeps its trial reports, and each record's quotes are checked against the one that is linked to it."""

import io
import os
from functools import lru_cache

from rulebound.errors import InputError
from rulebound.evidence.corpus import is_collection
from rulebound.evidence.document import Source
from rulebound.evidence.files import Sources, file_name
from rulebound.evidence.formats import source_in
from rulebound.records import Record
from rulebound.review.file import ReviewFile
from rulebound.review.format import REPORT, Thing
from rulebound.rules.spelling import fold
from rulebound.wording import excerpt

_REMEMBERED = 64


def report_in(data: bytes, name: str) -> Source:
    if is_collection(name):
        raise InputError(
            "it is a corpus or a table, not a report. A report is a PDF, XML, HTML or text file."
        )
    return source_in(io.BytesIO(data), name)


class Shelf:
    """It opens a report once. What a number holds never changes."""

    def __init__(self, file: ReviewFile) -> None:
        self.file = file
        self._opened = lru_cache(_REMEMBERED)(lambda number, name: report_in(file.data(number), name))

    def source(self, report: Thing) -> Source:
        return self._opened(report.number, report.name)

    def named(self, name: str) -> Thing | None:
        wanted = {fold(name), fold(os.path.splitext(name)[0])}
        alike = [each for each in self.file.things(REPORT) if fold(os.path.splitext(each.name)[0]) in wanted]
        return next((each for each in alike if each.name == name), next(iter(alike), None))


class Linked(Sources):
    """These are the sources of one record."""

    def __init__(self, shelf: Shelf, report: Thing | None) -> None:
        self.shelf, self.report = shelf, report

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Linked) and (other.shelf, other.report) == (self.shelf, self.report)

    def of(self, record: Record) -> Source:
        if self.report is None:
            raise InputError("none of the review's reports is linked to this record.")
        return self.shelf.source(self.report)

    def document(self, name: str, record: Record) -> Source:
        found = self.shelf.named(file_name(name.partition("#")[0]))
        return self.shelf.source(found) if found else self.of(record)

    def supplements(self, record: Record, source: Source) -> list[Source]:
        names = record.meta.get("supplements")
        found = []
        for name in names if isinstance(names, list) else ():
            if not (report := self.shelf.named(file_name(str(name)))):
                raise InputError(f'the supplement "{excerpt(str(name))}" is not among the review\'s reports.')
            found.append(self.shelf.source(report))
        return found

    def snippets(self, question: str) -> list[dict[str, str]]:
        return []
