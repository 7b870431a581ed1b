"""Among the sources that a user gives, the one that a record is about is found here."""

import os
import re
from functools import cached_property

from rulebound.errors import InputError
from rulebound.evidence.corpus import is_collection, read_passages
from rulebound.evidence.document import Block, Source
from rulebound.evidence.folders import SUFFIXES, best_kind, files_by_study, reports_at
from rulebound.evidence.formats import read_source, source_from_text
from rulebound.records import Record
from rulebound.rules.spelling import fold

__all__ = ["Sources", "file_name", "names_for", "read_source", "source_from_text"]

_META_KEYS = ("source", "pdf_path", "pdf", "file", "paper", "pmcid")


class Sources:
    """A user gives one source for every record, a folder with one for each, or a corpus of passages."""

    def __init__(self, given: str | os.PathLike[str] | Source) -> None:
        self.given = given if isinstance(given, Source) else os.fspath(given)
        if isinstance(self.given, str) and not os.path.exists(self.given):
            if not isinstance(given, str) or _looks_like_a_path(given):
                raise InputError(f"{self.given}: there is no such file.")
            self.given = source_from_text(given)
        self.paths = files_by_study(self.given) if isinstance(self.given, str) else {}
        self._corpus_notice = ""

    def files(self) -> list[str]:
        """Lists every path that may be read."""
        if isinstance(self.given, Source):
            return []
        return [self.given, *(path for found in self.paths.values() for path in found)]

    def reports(self) -> list[str]:
        """Lists the file itself, or the best kind of file for each study in the folder."""
        return reports_at(self.given) if isinstance(self.given, str) else []

    def supplements(self, record: Record, source: Source) -> list[Source]:
        """Opens the files that the record's meta names. They are looked for only beside its source."""
        names = record.meta.get("supplements")
        if isinstance(self.given, Source) or not isinstance(names, list):
            return []
        folder = os.path.dirname(source.name)
        return [read_source(os.path.join(folder, os.path.basename(str(name)))) for name in names]

    @cached_property
    def _passages(self) -> dict[str, str]:
        """This holds the text of each passage by its id. It is empty unless the source is a corpus."""
        if isinstance(self.given, Source) or not is_collection(self.given) or not os.path.isfile(self.given):
            return {}

        def keep(path: str, notice: str) -> None:
            self._corpus_notice = notice

        return {each.id: each.text for each in read_passages(self.given, keep)}

    def snippets(self, question: str) -> list[dict[str, str]]:
        """Returns a question's snippets, where the source is a BioASQ batch."""
        found: list[dict[str, str]] = []
        while text := self._passages.get(f"{question}/s{len(found) + 1}"):
            found.append({"id": f"s{len(found) + 1}", "text": text})
        return found

    def document(self, name: str, record: Record) -> Source:
        """Finds what a premise cites: a passage of a corpus, a file of a folder, or the only source."""
        if not self._passages:
            return self._named([file_name(name.partition("#")[0]), name, name.split("/")[0]])
        if name not in self._passages:
            raise InputError(f'{self.given} has no passage "{name}".')
        return Source(f"passage {name}", [Block(self._passages[name], "")], self._corpus_notice)

    def of(self, record: Record) -> Source:
        return self._named(names_for(record))

    def _named(self, names: list[str]) -> Source:
        """Opens the only source, or the folder's file for the first of these names that has one."""
        if isinstance(self.given, Source):
            return self.given
        if not os.path.isdir(self.given):
            return read_source(self.given)
        for name in filter(None, names):
            stem, suffix = os.path.splitext(name)
            found = self.paths.get(fold(stem if suffix.lower() in SUFFIXES else name), [])
            found = [path for path in found if os.path.basename(path) == name] or found
            best = best_kind(found)
            if len(best) > 1:
                raise InputError(f"both {best[0]} and {best[1]} match this record.")
            if best:
                return read_source(best[0])
        raise InputError(
            f'no file in {self.given} is named like the record\'s id, its study or its meta "source".'
        )


def names_for(record: Record) -> list[str]:
    """A record's source goes by what its meta names, its id, its study, or its own file."""
    names = [file_name(text) for key in _META_KEYS if isinstance(text := record.meta.get(key), str)]
    names += [record.id, record.id.split("/")[0], str(record.meta.get("study", ""))]
    if record.id == record.where:
        own_file = os.path.basename(re.split(r"[:!]", record.where)[0])
        names.append(os.path.splitext(own_file)[0])
    return names


def _looks_like_a_path(text: str) -> bool:
    """Tells a mistyped path from the text of a source, which a caller may give in its place."""
    return not re.search(r"\s", text) or (len(text) < 300 and text.lower().endswith(SUFFIXES))


def file_name(path: str) -> str:
    """Drops the folders from a path that may have been written on another system."""
    return re.split(r"[\\/]", path)[-1]
