"""An assessment gives answers to a pack's questions, and judgements of its domains."""

from collections.abc import Iterable
from typing import Any

import msgspec

from rulebound.errors import PackError
from rulebound.records.places import Cell, Table
from rulebound.records.record import Record
from rulebound.records.typed_values import as_given, json_of
from rulebound.records.values import NO_VALUE, Value
from rulebound.rules.tree import ASSESSMENT, OVERALL, Pack
from rulebound.storage import SCHEMA_VERSION

DEPARTURE = "Departure from the algorithm:"
"""In a table that has only a cell for support, the reason for an override follows these words, at its end."""
BEFORE = "before_consensus"
"""Under this key of `meta`, a consensus has each assessor's name with their own judgements."""
AS_READ = "judgements_as_read"
"""Under this one, a record whose judgements were changed in a review has those of its file."""


class Assessment(Record, kw_only=True):
    answers: dict[str, Value] = {}
    judgements: dict[str, Value] = {}
    overrides: dict[str, str] = {}
    """It gives, for a domain or the overall judgement, the reason for departing from the algorithm."""
    reasons: dict[str, str] = {}
    """It gives the assessor's support for an answer or a judgement. Only the quotes in it are checked."""
    remarks: list[str] = []
    """These notes are on no one question or domain. `meta` keeps them too."""
    duplicate_of: str = ""
    differs: tuple[tuple[str, str, str], ...] = ()
    """It has each question on which another result of the study differs, with that result's answer and place."""
    table: Table | None = None
    was_in_table: bool = False
    """A review keeps its records without their tables."""

    @property
    def is_in_table(self) -> bool:
        """A table, like a form, has a place for each value, so one that is empty was not left out."""
        return self.table is not None or self.was_in_table

    def put(self, subject: str, text: str | None, cell: Cell | None = None) -> None:
        """Reads an answer or a judgement, and keeps it."""
        group = self.answers if subject in self.rules.pack.questions else self.judgements
        group[subject] = self.rules.spellings.value(subject, text, cell)

    @property
    def values(self) -> dict[str, Value]:
        return self.answers | self.judgements

    @property
    def notes(self) -> Iterable[tuple[str, str]]:
        return *self.reasons.items(), *self.overrides.items(), *((OVERALL, each) for each in self.remarks)

    def value(self, subject: str) -> Value:
        return self.answers.get(subject) or self.judgements.get(subject, NO_VALUE)

    @property
    def cells(self) -> dict[str, Cell]:
        return {subject: value.cell for subject, value in self.values.items() if value.cell}

    def as_written(self) -> dict[str, Any]:
        fields = {
            "id": self.id,
            "rules": self.rules.reference,
            "answers": self._written(self.answers) | self.unchecked,
            "judgements": self._written(self.judgements),
            "overrides": self.overrides,
            "reasons": self.reasons,
            "unread": [each.what for each in self.unread],
            "evidence": msgspec.to_builtins(self.evidence),
            "meta": self.meta,
        }
        return {key: value for key, value in fields.items() if value} | {"schema_version": SCHEMA_VERSION}

    def as_read(self) -> dict[str, Any]:
        fields = {key: value for key, value in self.as_written().items() if key not in ("reasons", "unread")}
        return fields | {"answers": self._read(self.answers), "judgements": self._read(self.judgements)}

    def _written(self, values: dict[str, Value]) -> dict[str, Any]:
        subjects = self.rules.pack.subjects
        return {
            id_: each.written if subjects[id_].is_choice else as_given(each.written)
            for id_, each in values.items()
        }

    def _read(self, values: dict[str, Value]) -> dict[str, Any]:
        subjects = self.rules.pack.subjects
        return {
            id_: json_of(each.read, subjects[id_]) if each.is_valid else each.read or None
            for id_, each in values.items()
        }


def require_assessments(pack: Pack) -> None:
    if pack.kind != ASSESSMENT:
        raise PackError(
            f'This takes assessments with questions and domains, and the pack "{pack.name}" is for {pack.kind}s.'
        )


def as_assessment(record: Record) -> Assessment:
    """Work that has a meaning only for questions and domains refuses any other record through this."""
    require_assessments(record.rules.pack)
    assert isinstance(record, Assessment), "a pack for assessments reads nothing else"
    return record
